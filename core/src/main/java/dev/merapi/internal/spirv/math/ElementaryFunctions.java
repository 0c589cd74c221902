package dev.merapi.internal.spirv.math;

/**
 * Device code: the elementary functions of OpenCL.std, found by their names there. Each keeps OpenCL's error bound for
 * doubles, and C's results for zeros, infinities and NaN.
 */
final class ElementaryFunctions {
    private static final double LN_2 = 0.6931471805599453;
    /** Beyond this, adding 1 to a square changes nothing. */
    private static final double LARGE = 0x1p28;

    private ElementaryFunctions() {}

    static double acos(double x) {
        return Math.acos(x);
    }

    static double asin(double x) {
        return Math.asin(x);
    }

    static double atan(double x) {
        return Math.atan(x);
    }

    static double cbrt(double x) {
        return Math.cbrt(x);
    }

    static double cos(double x) {
        return Math.cos(x);
    }

    static double cosh(double x) {
        return Math.cosh(x);
    }

    static double exp(double x) {
        return Math.exp(x);
    }

    static double expm1(double x) {
        return Math.expm1(x);
    }

    static double log(double x) {
        return Math.log(x);
    }

    static double log10(double x) {
        return Math.log10(x);
    }

    static double log1p(double x) {
        return Math.log1p(x);
    }

    static double sin(double x) {
        return Math.sin(x);
    }

    static double sinh(double x) {
        return Math.sinh(x);
    }

    static double tan(double x) {
        return Math.tan(x);
    }

    static double tanh(double x) {
        return Math.tanh(x);
    }

    static double atan2(double y, double x) {
        return Math.atan2(y, x);
    }

    static double hypot(double x, double y) {
        return Math.hypot(x, y);
    }

    static double acosh(double x) {
        if (x > LARGE) return Math.log(x) + LN_2;
        double t = x - 1;
        return t < 0 ? Double.NaN : Math.log1p(t + Math.sqrt(t * (t + 2)));
    }

    static double asinh(double x) {
        double a = Math.abs(x);
        return Math.copySign(a > LARGE ? Math.log(a) + LN_2 : Math.log1p(a + a * a / (1 + Math.sqrt(1 + a * a))), x);
    }

    static double atanh(double x) {
        double a = Math.abs(x);
        return a > 1 ? Double.NaN : Math.copySign(0.5 * Math.log1p(2 * a / (1 - a)), x);
    }

    static double acospi(double x) {
        return Math.acos(x) / Math.PI;
    }

    static double asinpi(double x) {
        return Math.asin(x) / Math.PI;
    }

    static double atanpi(double x) {
        return Math.atan(x) / Math.PI;
    }

    static double atan2pi(double y, double x) {
        return Math.atan2(y, x) / Math.PI;
    }

    /** The distance from the nearest even integer, which is exact. */
    private static double fromEven(double x) {
        return x - 2 * Math.rint(x / 2);
    }

    static double sinpi(double x) {
        double r = fromEven(x);
        double a = Math.min(Math.abs(r), 1 - Math.abs(r));
        if (a == 0) return Math.copySign(0, x);
        return Math.copySign(a <= 0.25 ? Math.sin(Math.PI * a) : Math.cos(Math.PI * (0.5 - a)), r);
    }

    static double cospi(double x) {
        double a = Math.abs(fromEven(x));
        if (a <= 0.25) return Math.cos(Math.PI * a);
        return a < 0.75 ? Math.sin(Math.PI * (0.5 - a)) : -Math.cos(Math.PI * (1 - a));
    }

    static double tanpi(double x) {
        return sinpi(x) / cospi(x);
    }

    static double exp2(double x) {
        return Math.pow(2, x);
    }

    static double exp10(double x) {
        return Math.pow(10, x);
    }

    static double log2(double x) {
        if (!(x > 0 && x < Double.POSITIVE_INFINITY)) return Math.log(x);
        int whole = ilogb(x);
        if (Math.scalb(x, -whole) > Math.sqrt(2)) whole++;
        return whole + Math.log(Math.scalb(x, -whole)) / LN_2;
    }

    /** Java gives NaN for these powers of 1 and -1. */
    static double pow(double x, double y) {
        return x == 1 || (x == -1 && Double.isInfinite(y)) ? 1 : Math.pow(x, y);
    }

    static double pown(double x, int n) {
        return Math.pow(x, n);
    }

    static double powr(double x, double y) {
        boolean indefinite = y == 0 && !(x > 0 && x < Double.POSITIVE_INFINITY);
        return x < 0 || indefinite ? Double.NaN : Math.pow(Math.abs(x), y);
    }

    static double rootn(double x, int n) {
        boolean odd = (n & 1) != 0;
        if (n == 0 || (x < 0 && !odd)) return Double.NaN;
        double a = Math.abs(x);
        double power = 1.0 / n;
        double root = Math.pow(a, power);
        // The error of the rounded exponent is magnified by the logarithm, so it is put back.
        if (root > 0 && root < Double.POSITIVE_INFINITY) root += root * (Math.fma(-power, n, 1) / n * Math.log(a));
        return odd ? Math.copySign(root, x) : root;
    }

    static double fmod(double x, double y) {
        return x % y;
    }

    static double remainder(double x, double y) {
        return Math.IEEEremainder(x, y);
    }

    /** The sign and the low seven bits of the quotient that goes with {@link #remainder}. */
    static int quotient(double x, double y) {
        double divisor = Math.abs(y);
        double low = Math.abs(x) % (128 * divisor);
        int quotient = (int) Math.rint(low / divisor - Math.IEEEremainder(low, divisor) / divisor) & 127;
        return (x < 0) == (y < 0) ? quotient : -quotient;
    }

    static double ldexp(double x, int n) {
        return Math.scalb(x, n);
    }

    static int ilogb(double x) {
        if (x == 0) return Integer.MIN_VALUE;
        if (!Double.isFinite(x)) return Integer.MAX_VALUE;
        return Math.abs(x) < Double.MIN_NORMAL ? Math.getExponent(x * 0x1p54) - 54 : Math.getExponent(x);
    }

    static double logb(double x) {
        return x == 0 ? Double.NEGATIVE_INFINITY : Double.isFinite(x) ? ilogb(x) : Math.abs(x);
    }

    /** With {@link #significand}, the two results of frexp. */
    static int exponent(double x) {
        return x == 0 || !Double.isFinite(x) ? 0 : ilogb(x) + 1;
    }

    static double significand(double x) {
        return Math.scalb(x, -exponent(x));
    }
}

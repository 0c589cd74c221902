package dev.merapi.internal.spirv.math;

import dev.merapi.kernel.KernelMath;

/** Device code: the error and gamma functions of OpenCL.std, within its bound of 16 ulp. */
final class SpecialFunctions {
    private static final double ROOT_TWO_PI = 2.5066282746310007;
    private static final double LN_ROOT_TWO_PI = 0.9189385332046728;
    /** From here on, eight terms of Stirling's series reach full precision. */
    private static final double STIRLING = 10;

    private SpecialFunctions() {}

    static double erf(double x) {
        return KernelMath.erf(x);
    }

    static double erfc(double x) {
        return KernelMath.erfc(x);
    }

    private static boolean isPole(double x) {
        return x <= 0 && x == Math.floor(x);
    }

    /** What the logarithm of the gamma function has beyond Stirling's formula. The factors are B(2k) / (2k (2k - 1)). */
    private static double stirlingRest(double x) {
        double w = 1 / (x * x);
        double sum = 1.0 / 1188 + w * (-691.0 / 360360 + w * (1.0 / 156 - w * (3617.0 / 122400)));
        return (1.0 / 12 + w * (-1.0 / 360 + w * (1.0 / 1260 + w * (-1.0 / 1680 + w * sum)))) / x;
    }

    static double tgamma(double x) {
        if (isPole(x)) return x == 0 ? 1 / x : Double.NaN;
        if (x > 172) return Double.POSITIVE_INFINITY;
        if (x < -200) return Math.copySign(0, gammaSign(x));
        if (x == Math.floor(x) && x < 24) {
            double factorial = 1;
            for (int n = 2; n < x; n++) factorial *= n;
            return factorial;
        }
        boolean reflected = x <= -STIRLING;
        double z = reflected ? -x : x;
        double product = 1;
        int steps = 0;
        while (z < STIRLING) {
            if (steps > 0) product *= z;
            z = x + ++steps;
        }
        // The power is applied in two halves, since the whole overflows where the result does not.
        double half = Math.pow(z, 0.5 * z - 0.25);
        double rest = ROOT_TWO_PI * Math.exp(-z) * half;
        double lost = steps == 0 ? 0 : x - (z - steps);
        rest = Math.fma(rest, Math.expm1(stirlingRest(z) + lost * Math.log(z - 0.5)), rest);
        if (reflected) return Math.PI / (ElementaryFunctions.sinpi(x) * z * rest) / half;
        return steps == 0 ? rest * half : rest * half / product / x;
    }

    /** Near its zeros this is accurate only in absolute terms; OpenCL sets no bound for it. */
    static double lgamma(double x) {
        if (isPole(x) || Double.isInfinite(x)) return Double.POSITIVE_INFINITY;
        double a = Math.abs(x);
        if (a < 0x1p-60) return -Math.log(a);
        if (a < STIRLING) return Math.log(Math.abs(tgamma(x)));
        double positive = (a - 0.5) * (Math.log(a) - 1) + (LN_ROOT_TWO_PI - 0.5 + stirlingRest(a));
        return x > 0 ? positive : Math.log(Math.PI / Math.abs(a * ElementaryFunctions.sinpi(x))) - positive;
    }

    static int gammaSign(double x) {
        if (isPole(x) || Double.isNaN(x)) return 0;
        return x > 0 || Math.floor(x / 2) * 2 == Math.floor(x) ? 1 : -1;
    }
}

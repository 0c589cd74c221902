package dev.merapi.kernel;

/**
 * The hardware's approximations of common functions, for kernels that can give up accuracy for speed. Results differ
 * between devices, and subnormal arguments and results may count as zero. On the host these call {@link Math}, and
 * the device {@code cpu} evaluates short polynomials.
 *
 * <p>Expect a relative error of about 2<sup>-21</sup>, unless a method says otherwise.
 */
public final class FastMath {
    private static final float LOG2_E = 1.442695f;
    private static final float LN_2 = 0.6931472f;

    private FastMath() {}

    /** {@return the sine of {@code x}} The error is absolute, and grows outside -π to π. */
    public static float sin(float x) {
        return (float) Math.sin(x);
    }

    /** {@return the cosine of {@code x}} The error is absolute, and grows outside -π to π. */
    public static float cos(float x) {
        return (float) Math.cos(x);
    }

    /** {@return the hyperbolic tangent of {@code x}} The error may reach 2<sup>-11</sup>. */
    public static float tanh(float x) {
        return (float) Math.tanh(x);
    }

    /** {@return 2 to the power of {@code x}} */
    public static float exp2(float x) {
        return (float) Math.pow(2, x);
    }

    /** {@return e to the power of {@code x}} The error grows with the size of {@code x}. */
    public static float exp(float x) {
        return exp2(x * LOG2_E);
    }

    /** {@return the logarithm of {@code x} to base 2} Near 1 the error is absolute. */
    public static float log2(float x) {
        return (float) (Math.log(x) / Math.log(2));
    }

    /** {@return the natural logarithm of {@code x}} Near 1 the error is absolute. */
    public static float log(float x) {
        return log2(x) * LN_2;
    }

    /** {@return a positive {@code x} to the power of {@code y}} The error grows with the result's exponent. */
    public static float pow(float x, float y) {
        return exp2(y * log2(x));
    }

    /** {@return the square root of {@code x}} */
    public static float sqrt(float x) {
        return (float) Math.sqrt(x);
    }

    /** {@return 1 divided by the square root of {@code x}} */
    public static float reciprocalSqrt(float x) {
        return (float) (1 / Math.sqrt(x));
    }

    /** {@return 1 divided by {@code x}} */
    public static float reciprocal(float x) {
        return 1 / x;
    }
}

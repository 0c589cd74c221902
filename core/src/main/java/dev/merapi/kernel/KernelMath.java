package dev.merapi.kernel;

import dev.merapi.internal.kernel.math.DoubleErrorFunctions;
import dev.merapi.internal.kernel.math.Exponentials;
import dev.merapi.internal.kernel.math.Logarithms;
import dev.merapi.internal.kernel.math.Sigmoids;
import dev.merapi.internal.kernel.math.Sines;

/**
 * Common functions of {@code float} that never compute in {@code double}, and the error functions. They give the same
 * bits on the host and on every device, but for the payload of a NaN, and never throw.
 *
 * {@snippet :
 * float gelu = 0.5f * x * (1 + KernelMath.erf(x * 0.70710678f));
 * }
 *
 * <p>Each method states a bound on its distance from the exact result, in {@linkplain Math#ulp(float) ulps} of that
 * result. It holds for all arguments, and for subnormal results too. NaN, infinities and signed zeros are treated as by
 * the method of the same name in {@link Math}. Unlike those, these methods need not be monotonic in the last bit.
 *
 * @see FastMath
 * @since 0.2.0
 */
public final class KernelMath {
    private KernelMath() {}

    /** {@return e to the power of {@code x}, within 1 ulp} */
    public static float exp(float x) {
        return Exponentials.exp(x);
    }

    /** {@return the natural logarithm of {@code x}, within 1 ulp} */
    public static float log(float x) {
        return Logarithms.log(x);
    }

    /**
     * {@return {@code x} to the power of {@code y}, within 2 ulp} The special cases are those of {@link Math#pow}. The
     * result is exact if {@code y} is 0 or 1, and for the integer powers of 2 that a float holds, but need not be for
     * other integers.
     */
    public static float pow(float x, float y) {
        return Logarithms.pow(x, y);
    }

    /** {@return the sine of {@code x} radians, within 2 ulp} From 65,536 on, an argument takes longer. */
    public static float sin(float x) {
        return Sines.sin(x);
    }

    /** {@return the cosine of {@code x} radians, within 2 ulp} From 65,536 on, an argument takes longer. */
    public static float cos(float x) {
        return Sines.cos(x);
    }

    /** {@return the hyperbolic tangent of {@code x}, within 2 ulp} It never leaves -1 to 1. */
    public static float tanh(float x) {
        return Sigmoids.tanh(x);
    }

    /** {@return the error function of {@code x}, within 2 ulp} It has the sign of {@code x}, and never leaves -1 to 1. */
    public static float erf(float x) {
        return Sigmoids.erf(x);
    }

    /** {@return 1 - erf({@code x}), within 4 ulp} Unlike that difference, it stays accurate for a large {@code x}. */
    public static float erfc(float x) {
        return Sigmoids.erfc(x);
    }

    /** {@return the error function of {@code x}, within 2 ulp} It has the sign of {@code x}, and never leaves -1 to 1. */
    public static double erf(double x) {
        return DoubleErrorFunctions.erf(x);
    }

    /** {@return 1 - erf({@code x}), within 4 ulp} Unlike that difference, it stays accurate for a large {@code x}. */
    public static double erfc(double x) {
        return DoubleErrorFunctions.erfc(x);
    }
}

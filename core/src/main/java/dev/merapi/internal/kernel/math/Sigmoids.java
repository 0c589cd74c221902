package dev.merapi.internal.kernel.math;

/**
 * The hyperbolic tangent and the error functions of floats.
 *
 * <p>Away from zero, tanh and erf are 1 - p<sup>4</sup> for a polynomial p. The fourth root of a tail falls slowly
 * enough to be fitted, so they need neither an exponential nor a division.
 */
public final class Sigmoids {
    private Sigmoids() {}

    public static float tanh(float x) {
        float a = Math.abs(x);
        float z = a * a;
        // (tanh(a) / a - 1) / z
        float q = 0x1.e79f3ep-15f;
        q = Math.fma(q, z, -0x1.1f43dap-11f);
        q = Math.fma(q, z, 0x1.4a89bap-9f);
        q = Math.fma(q, z, -0x1.07791cp-7f);
        q = Math.fma(q, z, 0x1.5fe4a4p-6f);
        q = Math.fma(q, z, -0x1.b93b9p-5f);
        q = Math.fma(q, z, 0x1.110982p-3f);
        q = Math.fma(q, z, -0x1.555528p-2f);
        float near = Math.fma(q * z, a, a);

        float d = Math.min(a, 9.125f) - 1.25f;
        // The fourth root of 1 - tanh(a)
        float p = -0x1.29dc02p-31f;
        p = Math.fma(p, d, -0x1.8ecb9p-26f);
        p = Math.fma(p, d, 0x1.491798p-20f);
        p = Math.fma(p, d, -0x1.623c4p-16f);
        p = Math.fma(p, d, 0x1.9eef3cp-13f);
        p = Math.fma(p, d, -0x1.30e194p-10f);
        p = Math.fma(p, d, 0x1.28f402p-8f);
        p = Math.fma(p, d, -0x1.768d42p-7f);
        p = Math.fma(p, d, 0x1.9856f6p-7f);
        p = Math.fma(p, d, 0x1.6e43fap-5f);
        p = Math.fma(p, d, -0x1.274cc8p-2f);
        p = Math.fma(p, d, 0x1.3f8ac6p-1f);
        float far = oneMinusFourthPower(p);
        return Math.copySign(a < 1.25f ? near : far, x);
    }

    public static float erf(float x) {
        float a = Math.abs(x);
        float near = Math.fma(erfExcess(a * a), a, a);

        float d = Math.min(a, 4f) - 1;
        // The fourth root of erfc(a)
        float p = -0x1.a33ed8p-16f;
        p = Math.fma(p, d, 0x1.6bb8cap-16f);
        p = Math.fma(p, d, 0x1.5c44a8p-10f);
        p = Math.fma(p, d, -0x1.67f86cp-8f);
        p = Math.fma(p, d, -0x1.e8af8cp-9f);
        p = Math.fma(p, d, 0x1.a03bfep-5f);
        p = Math.fma(p, d, 0x1.1b6484p-8f);
        p = Math.fma(p, d, -0x1.a97502p-2f);
        p = Math.fma(p, d, 0x1.427126p-1f);
        float far = oneMinusFourthPower(p);
        return Math.copySign(a < 1 ? near : far, x);
    }

    public static float erfc(float x) {
        if (Math.abs(x) < 1) return Math.fma(erfExcess(x * x), -x, 1 - x);
        float a = Math.min(Math.abs(x), 10.125f);
        float inverse = 1 / a;
        float d = inverse - 0.5f;
        // a erfc(a) e^(a^2)
        float p = 0x1.0f5984p-3f;
        p = Math.fma(p, d, -0x1.d9e6dap-4f);
        p = Math.fma(p, d, -0x1.0a4566p-4f);
        p = Math.fma(p, d, 0x1.23edfcp-3f);
        p = Math.fma(p, d, -0x1.ba5cdep-4f);
        p = Math.fma(p, d, 0x1.3d79d6p-5f);
        p = Math.fma(p, d, 0x1.5df254p-5f);
        p = Math.fma(p, d, -0x1.bd188cp-4f);
        p = Math.fma(p, d, 0x1.e74174p-4f);
        p = Math.fma(p, d, -0x1.2c1d96p-5f);
        p = Math.fma(p, d, -0x1.5672bap-3f);
        p = Math.fma(p, d, 0x1.058672p-1f);
        float square = a * a;
        // What the square and the inverse lost in rounding are both small factors, so both go into the exponent.
        float lost = Math.fma(-a, a, square) + Math.fma(-a, inverse, 1f);
        float tail = Exponentials.timesExp(p * inverse, -square, lost);
        return x < 0 ? 2 - tail : tail;
    }

    /** erf(x) / x - 1, for z = x<sup>2</sup> up to 1. */
    private static float erfExcess(float z) {
        float p = 0x1.457892p-14f;
        p = Math.fma(p, z, -0x1.a2749ap-11f);
        p = Math.fma(p, z, 0x1.53ce46p-8f);
        p = Math.fma(p, z, -0x1.b7f1c6p-6f);
        p = Math.fma(p, z, 0x1.ce2c8cp-4f);
        p = Math.fma(p, z, -0x1.81273cp-2f);
        p = Math.fma(p, z, 0x1.06eba8p-3f);
        return p;
    }

    private static float oneMinusFourthPower(float p) {
        float square = p * p;
        return Math.fma(-square, square, 1f);
    }
}

package dev.merapi.internal.algorithm.family;

import java.math.BigInteger;
import org.jspecify.annotations.Nullable;

/**
 * The real numbers {@code lower + k * (upper - lower) / bins}, and exact comparisons with them in device code.
 *
 * @param bottom the limits are multiples of 2 to this power
 * @param top the samples and limits are less than 2 to this power
 */
record EvenEdges(Dyadic lower, Dyadic upper, int bins, int bottom, int top) {
    /** Three limbs, times factors that add up to twice the bins, fit a long. */
    private static final int LIMB_BITS = 30;

    /** A long times the bins has fewer bits. */
    private static final int PRODUCT_BITS = Long.SIZE + Integer.SIZE;

    /** A binary format: the bits of its significand, and the powers of 2 that are its least and just past its most. */
    record Precision(int digits, int least, int past) {
        static final Precision FLOAT = new Precision(24, -149, 128);
        static final Precision DOUBLE = new Precision(53, -1074, 1024);

        /** Whether it has every multiple of {@code 2^exponent} by a number of so many bits. */
        private boolean holds(int bits, int exponent) {
            return bits <= digits && exponent >= least && exponent + bits <= past;
        }

        private boolean holds(BigInteger number, int exponent) {
            int zeros = number.getLowestSetBit();
            return zeros < 0 || holds(number.abs().bitLength() - zeros, exponent + zeros);
        }

        /** The value of the bits of a number that is not negative. */
        private Dyadic decode(long bits) {
            int above = Math.max(0, (int) (bits >>> (digits - 1)) - 1);
            return new Dyadic(bits - ((long) above << (digits - 1)), least + above);
        }
    }

    /** Edge {@code k} is {@code fma(k, step, first) / divisor}, in which only one of the two operations rounds. */
    record Formula(double first, double step, double divisor) {}

    /** The number {@code significand * 2^exponent}. */
    record Dyadic(long significand, int exponent) {
        private static Dyadic of(Number limit) {
            Dyadic value = new Dyadic(limit.longValue(), 0);
            if (limit instanceof Double real) {
                Dyadic size = Precision.DOUBLE.decode(Double.doubleToRawLongBits(Math.abs(real)));
                value = new Dyadic(real < 0 ? -size.significand : size.significand, size.exponent);
            }
            if (value.significand == 0) return value;
            int zeros = Long.numberOfTrailingZeros(value.significand);
            return new Dyadic(value.significand >> zeros, value.exponent + zeros);
        }

        private BigInteger inUnitsOf(int unit) {
            return BigInteger.valueOf(significand).shiftLeft(exponent - unit);
        }

        /** The bits of the magnitude from {@code 2^position} up, with the number's sign. */
        private int limb(int position) {
            int shift = position - exponent;
            if (shift >= Long.SIZE || shift <= -LIMB_BITS) return 0;
            long size = Math.abs(significand);
            int bits = (int) (shift >= 0 ? size >>> shift : size << -shift) & ((1 << LIMB_BITS) - 1);
            return significand < 0 ? -bits : bits;
        }
    }

    /** The limits are finite and ascend. Each is a {@code Double} or an integer. */
    static EvenEdges of(Number from, Number to, int bins) {
        Dyadic lower = Dyadic.of(from);
        Dyadic upper = Dyadic.of(to);
        int bottom = Math.min(
                (lower.significand == 0 ? upper : lower).exponent, (upper.significand == 0 ? lower : upper).exponent);
        int top = Math.getExponent(Math.max(Math.abs(from.doubleValue()), Math.abs(to.doubleValue()))) + 3;
        return new EvenEdges(lower, upper, bins, bottom, top);
    }

    /** On the host: null if the limits have too many bits for one. The format must hold the number of bins. */
    @Nullable
    Formula formula(Precision precision) {
        BigInteger start = lower.inUnitsOf(bottom);
        BigInteger end = upper.inUnitsOf(bottom);
        BigInteger width = end.subtract(start);
        int common = BigInteger.valueOf(bins).gcd(width).intValue();
        BigInteger step = width.divide(BigInteger.valueOf(common));
        int parts = bins / common;
        int twos = Integer.numberOfTrailingZeros(parts);
        int exponent = bottom - twos;
        int divisor = parts >> twos;
        BigInteger first = start.multiply(BigInteger.valueOf(parts));
        BigInteger largest = start.abs().max(end.abs()).multiply(BigInteger.valueOf(parts));
        // Before a division, every sum must be exact.
        if (divisor > 1 && !precision.holds(largest.bitLength(), exponent)) return null;
        if (!precision.holds(first, exponent) || !precision.holds(step, exponent)) return null;
        return new Formula(scaled(first, exponent), scaled(step, exponent), divisor);
    }

    private static double scaled(BigInteger number, int exponent) {
        int zeros = Math.max(0, number.getLowestSetBit());
        return Math.scalb(number.shiftRight(zeros).doubleValue(), exponent + zeros);
    }

    /** The bin of a sample within the limits, which is known to be from {@code least} to {@code most}. */
    int binOfInteger(long x, int least, int most) {
        return search(new Dyadic(x, 0), true, least, most);
    }

    /** Likewise, among edges that are rounded to floats. */
    int binOfFloat(float x, int least, int most) {
        if (least == most && most < bins) return most;
        return searchRounded(Precision.FLOAT, Float.floatToRawIntBits(x) & Integer.MAX_VALUE, x < 0, least, most);
    }

    /** Likewise, among edges that are rounded to doubles. */
    int binOfDouble(double x, int least, int most) {
        if (least == most && most < bins) return most;
        return searchRounded(Precision.DOUBLE, Double.doubleToRawLongBits(x) & Long.MAX_VALUE, x < 0, least, most);
    }

    /** An edge rounds to at most the sample if it lies below halfway to the next number. A tie goes to the even one. */
    private int searchRounded(Precision precision, long magnitude, boolean negative, int least, int most) {
        Dyadic inner = precision.decode(negative ? magnitude - 1 : magnitude);
        long halves = 2 * inner.significand + 1;
        return search(new Dyadic(negative ? -halves : halves, inner.exponent - 1), (magnitude & 1) == 0, least, most);
    }

    /** The last edge that is below a bound. */
    private int search(Dyadic bound, boolean orEqual, int least, int most) {
        int low = Math.max(least, 0);
        int high = Math.min(most, bins - 1);
        while (low < high) {
            int middle = (low + high + 1) >>> 1;
            if (isBelow(middle, bound, orEqual)) low = middle;
            else high = middle - 1;
        }
        return low;
    }

    /** Takes the sign of {@code bins * bound - (bins - k) * lower - k * upper} from its last carry. */
    private boolean isBelow(int k, Dyadic bound, boolean orEqual) {
        // Of a bound that is far below the limits' last bit, only the sign counts.
        Dyadic near = new Dyadic(bound.significand, Math.max(bound.exponent, bottom - PRODUCT_BITS));
        long carry = orEqual ? 0 : -1;
        for (int position = Math.min(bottom, near.exponent); position < top; position += LIMB_BITS) {
            carry += (long) bins * near.limb(position)
                    - (long) (bins - k) * lower.limb(position)
                    - (long) k * upper.limb(position);
            carry >>= LIMB_BITS;
        }
        return carry >= 0;
    }
}

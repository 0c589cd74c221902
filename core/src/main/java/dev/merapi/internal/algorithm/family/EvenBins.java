package dev.merapi.internal.algorithm.family;

import dev.merapi.algorithm.DeviceStream;
import dev.merapi.error.ComputeException;
import dev.merapi.error.ErrorCode;
import dev.merapi.internal.algorithm.family.EvenEdges.Formula;
import dev.merapi.internal.algorithm.family.EvenEdges.Precision;
import dev.merapi.internal.kernel.Scalar;
import dev.merapi.kernel.DeviceFunction;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;

/**
 * The number of each sample's bin, among bins of equal width. One multiplication tells it to within a margin. Where the
 * edges have a {@link Formula}, the nearest one then decides; else only the samples within the margin of an edge pay for
 * an exact comparison. Float samples use no doubles, which some devices lack and many are slow at.
 */
@SuppressWarnings("serial") // lambdas are serializable only so that the compiler can find their code
final class EvenBins {
    private static final long NARROW_WIDTH = 1L << Integer.SIZE;

    /** Within this margin, in bins, only the nearest edge can be in doubt. */
    private static final double NARROW_MARGIN = 0.25;

    /** A small number plus this is rounded to an integer, which the sum's low bits hold. Conversions are slower. */
    private static final float ROUNDER = 0x1.8p23f;

    private EvenBins() {}

    /** Drops the samples that are in no bin. */
    static DeviceStream<Integer> numbers(
            DeviceStream<? extends Number> samples, Scalar scalar, Number lower, Number upper, int bins) {
        Number from = isInteger(lower) ? lower : (Number) lower.doubleValue();
        Number to = isInteger(upper) ? upper : (Number) upper.doubleValue();
        if (scalar == Scalar.FLOAT) return ofFloats(samples, from, to, bins);
        if (scalar == Scalar.DOUBLE) return ofDoubles(samples, from, to, bins);
        if (isWhole(from) && isWhole(to)) return ofIntegers(samples, from.longValue(), to.longValue(), bins);
        return ofIntegersBetweenReals(samples, from, to, bins);
    }

    private static boolean isInteger(Number limit) {
        return limit instanceof Integer || limit instanceof Long || limit instanceof Short || limit instanceof Byte;
    }

    private static boolean isWhole(Number limit) {
        double value = limit.doubleValue();
        return isInteger(limit) || (value == Math.rint(value) && Math.abs(value) < 0x1p63);
    }

    private static DeviceStream<Integer> ofFloats(
            DeviceStream<? extends Number> samples, Number from, Number to, int bins) {
        float lower = from.floatValue();
        float upper = to.floatValue();
        float scale = bins / (upper - lower);
        if (!(scale > 0) || Float.isInfinite(scale)) throw badLimits(lower, upper);
        float margin = (float) margin(Precision.FLOAT, Math.max(Math.ulp(lower), Math.ulp(upper)), scale, bins);
        DeviceStream<Float> all = samples.map(x -> x.floatValue());
        EvenEdges edges = EvenEdges.of(from, to, bins);
        Formula formula = margin < NARROW_MARGIN ? edges.formula(Precision.FLOAT) : null;
        if (formula == null) {
            return all.filter(x -> x >= lower && x < upper).map(x -> {
                float place = (x - lower) * scale;
                return edges.binOfFloat(x, (int) (place - margin), (int) (place + margin));
            });
        }
        float first = (float) formula.first();
        float step = (float) formula.step();
        float divisor = (float) formula.divisor();
        DeviceFunction<Float, Float> divide = divisor == 1 ? sum -> sum : sum -> sum / divisor;
        return byFormula(all, bins, x -> {
            float shifted = Math.fma(x - lower, scale, ROUNDER);
            int nearest = Float.floatToRawIntBits(shifted) - Float.floatToRawIntBits(ROUNDER);
            return nearest + (x >= divide.apply(Math.fma(shifted - ROUNDER, step, first)) ? 0 : -1);
        });
    }

    private static DeviceStream<Integer> ofDoubles(
            DeviceStream<? extends Number> samples, Number from, Number to, int bins) {
        Estimate estimate = Estimate.of(from, to, bins);
        double lower = estimate.lower;
        double upper = to.doubleValue();
        DeviceStream<Double> all = samples.map(x -> x.doubleValue());
        EvenEdges edges = EvenEdges.of(from, to, bins);
        Formula formula = estimate.margin < NARROW_MARGIN ? edges.formula(Precision.DOUBLE) : null;
        if (formula == null) {
            return all.filter(x -> x >= lower && x < upper)
                    .map(x -> edges.binOfDouble(x, estimate.least(x), estimate.most(x)));
        }
        DeviceFunction<Double, Double> divide = formula.divisor() == 1 ? sum -> sum : sum -> sum / formula.divisor();
        return byFormula(all, bins, x -> {
            int nearest = (int) (estimate.place(x) + 0.5);
            return nearest + (x >= divide.apply(Math.fma(nearest, formula.step(), formula.first())) ? 0 : -1);
        });
    }

    /** A formula's edges go on past the limits, and a NaN is at or above none. So one test afterwards drops all the rest. */
    private static <T> DeviceStream<Integer> byFormula(
            DeviceStream<T> samples, int bins, DeviceFunction<T, Integer> binOf) {
        return samples.map(binOf).filter(bin -> Integer.compareUnsigned(bin, bins) < 0);
    }

    private static DeviceStream<Integer> ofIntegersBetweenReals(
            DeviceStream<? extends Number> samples, Number from, Number to, int bins) {
        Estimate estimate = Estimate.of(from, to, bins);
        EvenEdges edges = EvenEdges.of(from, to, bins);
        BigInteger first = ceiling(from).max(BigInteger.valueOf(Long.MIN_VALUE));
        BigInteger last = ceiling(to).subtract(BigInteger.ONE).min(BigInteger.valueOf(Long.MAX_VALUE));
        boolean any = first.compareTo(last) <= 0;
        long least = any ? first.longValue() : 1;
        long most = any ? last.longValue() : 0;
        return samples.map(x -> x.longValue())
                .filter(x -> x >= least && x <= most)
                .map(x -> edges.binOfInteger(x, estimate.least((double) x), estimate.most((double) x)));
    }

    private static BigInteger ceiling(Number limit) {
        if (isInteger(limit)) return BigInteger.valueOf(limit.longValue());
        return new BigDecimal(limit.doubleValue())
                .setScale(0, RoundingMode.CEILING)
                .toBigInteger();
    }

    /** A sample's place, counted in bins from the lower limit, in doubles. */
    private record Estimate(double lower, double scale, double margin) {
        static Estimate of(Number from, Number to, int bins) {
            double lower = from.doubleValue();
            double upper = to.doubleValue();
            double scale = bins / (upper - lower);
            if (!(scale > 0) || Double.isInfinite(scale)) throw badLimits(lower, upper);
            double ulp = Math.max(Math.ulp(lower), Math.ulp(upper));
            return new Estimate(lower, scale, EvenBins.margin(Precision.DOUBLE, ulp, scale, bins));
        }

        double place(double x) {
            return (x - lower) * scale;
        }

        int least(double x) {
            return (int) (place(x) - margin);
        }

        int most(double x) {
            return (int) (place(x) + margin);
        }
    }

    /**
     * How far off a sample's place may be. Rounding the limits, and then an edge or the sample, moves each by half of the
     * limits' {@code ulp}. The arithmetic adds at most eleven roundings of a number as large as {@code bins}, of which a
     * subnormal scale counts for four.
     */
    private static double margin(Precision precision, double ulp, double scale, int bins) {
        return 1.01 * (ulp * scale) + Math.scalb(16.0 * bins, -precision.digits());
    }

    /**
     * Multiplies by {@code bins / width} in fixed point, rounded up. With twice as many fraction bits as the width has,
     * the error stays below {@code 1 / width}, which is the least distance to the next integer; so the floor is exact.
     */
    private static DeviceStream<Integer> ofIntegers(
            DeviceStream<? extends Number> samples, long lower, long upper, int bins) {
        if (lower >= upper) throw badLimits(lower, upper);
        long width = upper - lower;
        boolean narrow = Long.compareUnsigned(width, NARROW_WIDTH) <= 0;
        BigInteger divisor = BigInteger.valueOf(upper).subtract(BigInteger.valueOf(lower));
        BigInteger scale = BigInteger.valueOf(bins)
                .shiftLeft(narrow ? Long.SIZE : 2 * Long.SIZE)
                .add(divisor)
                .subtract(BigInteger.ONE)
                .divide(divisor);
        long low = scale.longValue();
        long high = scale.shiftRight(Long.SIZE).longValue();
        DeviceStream<Long> distances = samples.filter(x -> x.longValue() >= lower && x.longValue() < upper)
                .map(x -> x.longValue() - lower);
        if (narrow)
            return distances.map(distance ->
                    (int) (distance * high + Math.unsignedMultiplyHigh(distance & (NARROW_WIDTH - 1), low)));
        return distances.map(distance -> {
            long middle = distance * high;
            boolean carry = Long.compareUnsigned(middle + Math.unsignedMultiplyHigh(distance, low), middle) < 0;
            return (int) Math.unsignedMultiplyHigh(distance, high) + (carry ? 1 : 0);
        });
    }

    private static ComputeException badLimits(Number lower, Number upper) {
        return new ComputeException(
                ErrorCode.INVALID_VALUE,
                "the limits " + lower + " and " + upper
                        + " must ascend, with a finite width and finitely many bins per unit");
    }
}

package dev.merapi.internal.algorithm;

import dev.merapi.algorithm.DeviceRange;
import dev.merapi.algorithm.DeviceSpan;
import dev.merapi.algorithm.DeviceStream;
import dev.merapi.algorithm.DeviceVector;
import dev.merapi.error.ComputeException;
import dev.merapi.error.ErrorCode;
import dev.merapi.internal.kernel.ElementType;
import dev.merapi.internal.kernel.Pointer;
import dev.merapi.internal.kernel.Scalar;
import dev.merapi.internal.primitive.Bisection;
import dev.merapi.internal.runtime.queue.Access;
import dev.merapi.kernel.DeviceComparator;
import java.math.BigInteger;
import java.util.Objects;

/** Turns samples into the numbers of their bins, and counts those. */
@SuppressWarnings("serial") // lambdas are serializable only so that the compiler can find their code
public final class Binning {
    private static final long NARROW_WIDTH = 1L << Integer.SIZE;

    private Binning() {}

    public static int binCount(long bins) {
        if (bins < 1 || bins > Integer.MAX_VALUE)
            throw Sizes.invalid("there are " + bins + " bins, and there must be from 1 to " + Integer.MAX_VALUE);
        return (int) bins;
    }

    public static int binsBetween(DeviceRange<?> edges) {
        long size = edges.size();
        if (size < 2) throw Sizes.invalid("bins need at least 2 edges, and there are " + size);
        return binCount(size - 1);
    }

    public static DeviceVector<Long> count(DeviceStream<Integer> numbers, int bins) {
        return Call.get(
                numbers.queue(),
                call -> Results.filled(call, ElementType.LONG, bins, counts -> count(call, numbers, bins, counts)));
    }

    public static void count(DeviceStream<Integer> numbers, int bins, DeviceSpan<Long> counts) {
        Call.run(numbers.queue(), call -> count(call, numbers, bins, counts));
    }

    private static void count(Call call, DeviceStream<Integer> numbers, int bins, DeviceSpan<Long> counts) {
        Operand<Integer> in = call.reads(LazyStream.of(numbers).whole());
        Pointer<Long> out = call.writes(Target.of(counts).sized(bins).apartFrom(in), Access.OVERWRITE)
                .pointer();
        if (in.size() == 0) call.work().zero(out, bins);
        else call.primitives().histogram(in.source(), in.size(), bins, out);
    }

    public static <T> DeviceStream<Integer> between(
            DeviceStream<T> samples, DeviceRange<T> edges, int bins, DeviceComparator<? super T> order) {
        Objects.requireNonNull(order, "order");
        DeviceStream<Long> above = Streams.lookUp(
                LazyRange.of(edges),
                LazyStream.of(samples),
                (table, size, sample) -> Bisection.upperBound(table, 0, size, sample, order));
        return above.filter(edge -> edge > 0 && edge <= bins).map(edge -> (int) (edge - 1));
    }

    public static <N extends Number> DeviceStream<Integer> even(
            DeviceStream<N> samples, Number lower, Number upper, int bins) {
        Objects.requireNonNull(lower, "lower");
        Objects.requireNonNull(upper, "upper");
        binCount(bins);
        ElementType<N> type = LazyStream.of(samples).type();
        Scalar scalar = type.scalar();
        if (scalar == null)
            throw new ComputeException(ErrorCode.UNSUPPORTED_TYPE, "even bins need primitive samples, not " + type);
        if (scalar == Scalar.FLOAT) return ofFloats(samples, lower.floatValue(), upper.floatValue(), bins);
        if (scalar != Scalar.DOUBLE && isInteger(lower) && isInteger(upper))
            return ofIntegers(samples, lower.longValue(), upper.longValue(), bins);
        return ofDoubles(samples, lower.doubleValue(), upper.doubleValue(), bins);
    }

    private static boolean isInteger(Number limit) {
        return limit instanceof Integer || limit instanceof Long || limit instanceof Short || limit instanceof Byte;
    }

    private static DeviceStream<Integer> ofFloats(
            DeviceStream<? extends Number> samples, float lower, float upper, int bins) {
        float scale = bins / (upper - lower);
        if (!(scale > 0) || Float.isInfinite(scale)) throw badLimits(lower, upper);
        int last = bins - 1;
        return samples.filter(x -> x.floatValue() >= lower && x.floatValue() < upper)
                .map(x -> Math.min((int) ((x.floatValue() - lower) * scale), last));
    }

    private static DeviceStream<Integer> ofDoubles(
            DeviceStream<? extends Number> samples, double lower, double upper, int bins) {
        double scale = bins / (upper - lower);
        if (!(scale > 0) || Double.isInfinite(scale)) throw badLimits(lower, upper);
        int last = bins - 1;
        return samples.filter(x -> x.doubleValue() >= lower && x.doubleValue() < upper)
                .map(x -> Math.min((int) ((x.doubleValue() - lower) * scale), last));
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

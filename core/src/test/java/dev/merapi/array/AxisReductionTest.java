package dev.merapi.array;

import static dev.merapi.testing.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.merapi.algorithm.DeviceRange;
import dev.merapi.algorithm.DeviceSpan;
import dev.merapi.algorithm.DeviceVector;
import dev.merapi.algorithm.Segments;
import dev.merapi.error.ErrorCode;
import dev.merapi.internal.runtime.device.Counters;
import dev.merapi.runtime.Context;
import dev.merapi.testing.OnEveryDevice;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

class AxisReductionTest {
    private final SplittableRandom random = new SplittableRandom(18);

    /** The function {@code x * times + plus}. Composing them is associative, and not commutative. */
    record Affine(int times, int plus) {
        static Affine of(int seed) {
            return new Affine(seed | 1, seed * 31 + 7);
        }

        Affine then(Affine next) {
            return new Affine(times * next.times, plus * next.times + next.plus);
        }
    }

    private static void checkOrder(Twin twin, int axis) {
        int[] kept = IntStream.range(0, twin.shape().length)
                .filter(i -> i != axis)
                .map(i -> twin.shape()[i])
                .toArray();
        Affine initial = new Affine(3, 4);
        List<Affine> expected = IntStream.range(0, Twin.sizeOf(kept))
                .mapToObj(i -> IntStream.of(twin.line(axis, Twin.placeOf(kept, i)))
                        .mapToObj(Affine::of)
                        .reduce(initial, Affine::then))
                .toList();
        assertEquals(
                expected,
                twin.array()
                        .map(Affine::of)
                        .reduce(axis, initial, Affine::then)
                        .flat()
                        .toList(),
                () -> twin.array() + " along " + axis);
    }

    @OnEveryDevice
    void theOperatorSeesTheInitialValueAndThenEachElementInOrder(Context context) {
        int far = context.device().isGpu() ? 300_004 : 3004;
        try (Trash trash = new Trash()) {
            for (int[] shape : new int[][] {{far, 4}, {3, far + 1}, {132, 260}, {101, 132}, {1, 1}}) {
                Twin twin = Twin.random(context, trash, random, shape);
                checkOrder(twin, 0);
                checkOrder(twin, 1);
            }
            Twin view = Twin.random(context, trash, random, 9, 71, 13)
                    .permuted(2, 0, 1)
                    .slice(2, 1, 70);
            for (int axis = 0; axis < 3; axis++) checkOrder(view, axis);
            checkOrder(Twin.random(context, trash, random, far), 0);
        }
    }

    @OnEveryDevice
    void roundingDoesNotGrowAsInALoopAndTheBitsRepeat(Context context) {
        long length = context.device().id().startsWith("sim") ? 1 << 16 : 1 << 24;
        DeviceRange<Float> tenths = DeviceRange.constant(context, 0.1f, 2 * length);
        for (DeviceArray<Float> sums : List.of(
                DeviceArray.of(tenths, 2, length).reduce(1, 0f, Float::sum),
                DeviceArray.of(tenths, length, 2).reduce(0, 0f, Float::sum))) {
            List<Float> first = sums.flat().toList();
            assertThat(Math.abs(first.getFirst() / (length * (double) 0.1f) - 1))
                    .isLessThan(1e-4);
            assertEquals(first, sums.flat().toList());
        }
    }

    @OnEveryDevice
    void stagesBeforeAndAfterItAddNoLaunch(Context context) {
        try (Trash trash = new Trash()) {
            Twin twin = Twin.random(context, trash, random, 20, 6, 8);
            Twin offsets = Twin.random(context, trash, random, 8, 20);
            DeviceArray<Integer> out = trash.zeros(context, int.class, 8, 20);
            Twin result = twin.minus(twin.slice(0, 1, 2), 20, 6, 8)
                    .sum(1)
                    .permuted(1, 0)
                    .minus(offsets, 8, 20);
            Counters cost = Trash.cost(context, () -> result.array().copyTo(out));
            assertEquals(List.of(1L, 0L), List.of(cost.launches(), cost.scratchBytes()));
            new Twin(out, result.shape(), result.elements()).check();
        }
    }

    @OnEveryDevice
    void itIsComputedOnceHoweverOftenItIsRead(Context context) {
        try (Trash trash = new Trash()) {
            Twin twin = Twin.random(context, trash, random, 12, 3, 12);
            Twin sums = twin.sum(1);
            Twin result = sums.minus(sums.permuted(1, 0), 12, 12).minus(sums.sum(0), 12, 12);
            DeviceArray<Integer> out = trash.zeros(context, int.class, 12, 12);
            Counters cost = Trash.cost(context, () -> result.array().copyTo(out));
            assertEquals(List.of(3L, 0L), List.of(cost.launches(), cost.allocations()));
            new Twin(out, result.shape(), result.elements()).check();
            DeviceRange<Integer> flat = sums.array().flat();
            assertEquals(
                    2,
                    Trash.cost(
                                    context,
                                    () -> flat.zip(flat.reversed(), Integer::sum)
                                            .copyTo((DeviceSpan<Integer>) out.flat()))
                            .launches());
        }
    }

    /** Each takes its range in its own way: twice, in windows, or within a part of its call. */
    @OnEveryDevice
    void algorithmsTakeItsElementsAsTheyTakeAVectors(Context context) {
        try (Trash trash = new Trash()) {
            Twin sums = Twin.random(context, trash, random, 3, 700).sum(0);
            DeviceRange<Integer> stored = trash.add(DeviceVector.of(context, sums.elements()));
            DeviceRange<Integer> offsets = trash.add(DeviceVector.of(context, new int[] {0, 9, 700}));
            List<Function<DeviceRange<Integer>, Object>> uses = List.of(
                    DeviceRange::count,
                    DeviceRange::last,
                    range -> range.sorted().limit(9).toList(),
                    range -> range.filter(x -> x > 0).skip(5).toList(),
                    range -> range.join(range, x -> x, x -> -x, Math::max).toList(),
                    range -> range.distinct().toList(),
                    range -> range.quantiles(x -> x, 0.3)[0],
                    range -> range.max(Integer::compare),
                    range -> range.gather(range.map(x -> x & 511)).toList(),
                    range -> trash.add(Segments.reduce(range, offsets, 0, Integer::sum))
                            .toList());
            for (Function<DeviceRange<Integer>, Object> use : uses)
                assertEquals(use.apply(stored), use.apply(sums.array().flat()));
        }
    }

    @OnEveryDevice
    void layersThatEachReadTheirInputTwiceStayLazyUpToALimit(Context context) {
        try (Trash trash = new Trash()) {
            Twin twin = Twin.random(context, trash, random, 2, 3);
            for (int layer = 0; layer < 12; layer++) twin = twin.minus(twin.sum(0), 2, 3);
            twin.check();
            UnaryOperator<DeviceArray<Integer>> step =
                    x -> x.reduce(0, 1, Integer::sum).reshaped(1, 3);
            DeviceArray<Integer> deepest = Stream.iterate(trash.zeros(context, int.class, 1, 3), step)
                    .skip(64)
                    .findFirst()
                    .orElseThrow();
            assertEquals(List.of(64, 64, 64), deepest.flat().toList());
            assertRefused(ErrorCode.UNSUPPORTED_CODE, () -> step.apply(deepest), "at most 64");
        }
    }

    record Wide(double a, double b, double c, double d, long e, long f, long g, long h, int count) {
        static Wide of(int x) {
            return new Wide(x, 0, 0, 0, 0, 0, 0, -x, 1);
        }

        Wide plus(Wide o) {
            return new Wide(a + o.a, b, c, d, e, f, g, h + o.h, count + o.count);
        }
    }

    @OnEveryDevice
    void largeRecordsReduceAlongEitherAxis(Context context) {
        try (Trash trash = new Trash()) {
            Twin twin = Twin.random(context, trash, random, 70, 70);
            for (int axis = 0; axis < 2; axis++) {
                assertEquals(
                        IntStream.of(twin.sum(axis).elements())
                                .mapToObj(sum -> new Wide(sum, 0, 0, 0, 0, 0, 0, -sum, 71))
                                .toList(),
                        twin.array()
                                .map(Wide::of)
                                .reduce(axis, Wide.of(5), Wide::plus)
                                .flat()
                                .toList());
            }
        }
    }

    @OnEveryDevice
    void aFaultInTheOperatorReachesTheReader(Context context) {
        DeviceArray<Long> numbers = DeviceArray.of(DeviceRange.counting(context, 300 * 200), 300, 200);
        for (int axis = 0; axis < 2; axis++) {
            DeviceArray<Long> products = numbers.reduce(axis, 1L, Math::multiplyExact);
            assertThrows(ArithmeticException.class, () -> products.flat().toList());
        }
        assertEquals(199L, numbers.reduce(1, 0L, Math::max).get(0));
    }
}

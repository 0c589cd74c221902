package dev.merapi.array;

import static dev.merapi.testing.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.merapi.algorithm.DeviceRange;
import dev.merapi.algorithm.DeviceVector;
import dev.merapi.error.ErrorCode;
import dev.merapi.internal.runtime.device.Counters;
import dev.merapi.kernel.DeviceFunction;
import dev.merapi.kernel.KernelBody;
import dev.merapi.runtime.Context;
import dev.merapi.runtime.Grid;
import dev.merapi.testing.OnEveryDevice;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

class ArrayViewsTest {
    private final SplittableRandom random = new SplittableRandom(17);

    private int[] shuffledAxes(int rank) {
        List<Integer> axes = new ArrayList<>(IntStream.range(0, rank).boxed().toList());
        Collections.shuffle(axes, random);
        return axes.stream().mapToInt(axis -> axis).toArray();
    }

    private Twin anyView(Twin twin) {
        int[] shape = twin.shape();
        int axis = random.nextInt(shape.length);
        int from = random.nextInt(shape[axis] / 2 + 1);
        int size = twin.elements().length;
        int factor = IntStream.iterate(random.nextInt(1, 9), f -> f - 1)
                .filter(f -> size % f == 0)
                .findFirst()
                .orElseThrow();
        return switch (random.nextInt(4)) {
            case 0 -> twin.slice(axis, from, random.nextInt(from, shape[axis]) + 1);
            case 1 ->
                random.nextBoolean() ? twin.reshaped(size / factor, factor) : twin.reshaped(factor, 1, size / factor);
            default -> twin.permuted(shuffledAxes(shape.length));
        };
    }

    @OnEveryDevice
    void chainsOfViewsHaveTheElementsThatIndexingGives(Context context) {
        try (Trash trash = new Trash()) {
            for (int round = 0; round < (context.device().id().equals("cpu") ? 40 : 8); round++) {
                Twin twin = Twin.random(
                        context,
                        trash,
                        random,
                        random.ints(round % 3 + 2, 1, round % 3 == 0 ? 70 : 12).toArray());
                for (int step = 0; step < 3; step++) twin = anyView(twin);
                twin.check();
                int index = random.nextInt(twin.elements().length);
                assertEquals(twin.elements()[index], twin.array().get(Twin.longs(Twin.placeOf(twin.shape(), index))));
            }
        }
    }

    @OnEveryDevice
    void aViewsElementsServeEveryAlgorithm(Context context) {
        try (Trash trash = new Trash()) {
            Twin whole = Twin.random(context, trash, random, 150, 80);
            Twin bias = Twin.random(context, trash, random, 150, 1);
            for (Twin twin : List.of(whole.slice(1, 16, 80).minus(bias, 150, 64), whole.permuted(1, 0), whole.sum(0))) {
                DeviceRange<Integer> flat = twin.array().flat();
                int[] sums = twin.elements().clone();
                Arrays.parallelPrefix(sums, Integer::sum);
                assertEquals(sums[sums.length - 1], flat.reduce(0, Integer::sum));
                assertArrayEquals(
                        sums, trash.add(flat.inclusiveScan(Integer::sum)).toIntArray());
                assertArrayEquals(
                        Arrays.copyOfRange(twin.elements(), 3, 77),
                        flat.slice(3, 77).toIntArray());
                assertEquals(
                        IntStream.of(twin.elements())
                                .filter(x -> x > 900)
                                .boxed()
                                .findFirst(),
                        flat.filter(x -> x > 900).findFirst());
            }
        }
    }

    @OnEveryDevice
    void eightAxesWorkAndNineAreRefused(Context context) {
        try (Trash trash = new Trash()) {
            Twin twin = Twin.random(context, trash, random, 2, 3, 2, 2, 3, 2, 2, 3);
            twin.permuted(7, 6, 5, 4, 3, 2, 1, 0).check();
            twin.permuted(1, 0, 3, 2, 5, 4, 7, 6).sum(3).check();
            assertRefused(
                    ErrorCode.INVALID_SIZE, () -> twin.array().reshaped(1, 2, 3, 2, 2, 3, 2, 2, 3), "at most 8 axes");
        }
    }

    @OnEveryDevice
    void zipBroadcastsAsNumPyDoes(Context context) {
        try (Trash trash = new Trash()) {
            Twin cube = Twin.random(context, trash, random, 5, 1, 48);
            cube.minus(Twin.random(context, trash, random, 7, 1), 5, 7, 48).check();
            Twin.random(context, trash, random).minus(cube, 5, 1, 48).check();
            cube.minus(Twin.random(context, trash, random, 3, 1), 5, 3, 48)
                    .reshaped(15, 48)
                    .permuted(1, 0)
                    .check();
        }
    }

    record Triple(int a, short b, int c) {}

    @OnEveryDevice
    void aTransposedCopyTakesOneLaunchForEverySizeOfElement(Context context) {
        transpose(context, i -> (byte) (i * 7 + i / 256));
        transpose(context, i -> i * 0.5);
        transpose(context, i -> new Triple(i.intValue(), i.shortValue(), -i.intValue()));
    }

    private static <T> void transpose(Context context, DeviceFunction<Long, T> element) {
        int rows = 67;
        int columns = 130;
        try (Trash trash = new Trash()) {
            DeviceArray<T> in = trash.tabulate(context, element, 2, rows, columns);
            DeviceArray<T> out = trash.tabulate(context, element, 2, columns, rows);
            Counters cost = Trash.cost(context, () -> in.transposed().copyTo(out));
            assertEquals(List.of(1L, 0L), List.of(cost.launches(), cost.scratchBytes()));
            assertEquals(
                    LongStream.range(0, 2L * rows * columns)
                            .mapToObj(i -> element.apply(
                                    i / rows / columns * rows * columns + i % rows * columns + i / rows % columns))
                            .toList(),
                    out.flat().toList());
        }
    }

    @OnEveryDevice
    void inputsThatLieInDifferentWaysCombine(Context context) {
        try (Trash trash = new Trash()) {
            Twin across = Twin.random(context, trash, random, 70, 33).permuted(1, 0);
            Twin along = Twin.random(context, trash, random, 33, 70);
            along.minus(across, 33, 70)
                    .minus(across, 33, 70)
                    .minus(along.slice(0, 2, 3), 33, 70)
                    .check();
        }
    }

    @OnEveryDevice
    void aCopyToAViewLeavesTheRestAlone(Context context) {
        try (Trash trash = new Trash()) {
            for (int from : new int[] {4, 3}) {
                Twin target = Twin.random(context, trash, random, 40, 60);
                Twin row = Twin.random(context, trash, random, 32);
                Twin block = Twin.random(context, trash, random, 20, 21);
                row.array().copyTo(target.array().slice(1, from, from + 32));
                block.array()
                        .copyTo(target.array().slice(1, 40, 60).slice(0, 1, 22).transposed());
                Twin.of(target.array(), target.shape(), place -> {
                            if (place[1] >= from && place[1] < from + 32) return row.at(place[1] - from);
                            boolean inBlock = place[1] >= 40 && place[0] >= 1 && place[0] < 22;
                            return inBlock ? block.at(place[1] - 40, place[0] - 1) : target.at(place);
                        })
                        .check();
            }
        }
    }

    @OnEveryDevice
    void aTargetMayOverlapItsInputsAndNeedsScratchOnlyOutOfStep(Context context) {
        try (Trash trash = new Trash()) {
            Twin twin = Twin.random(context, trash, random, 50, 50);
            DeviceArray<Integer> x = twin.array();
            assertEquals(
                    0,
                    Trash.cost(context, () -> x.transposed().map(v -> -v).copyTo(x.transposed()))
                            .scratchBytes());
            x.map(v -> -v).copyTo(x);
            List<UnaryOperator<Twin>> updates = List.of(
                    t -> t.permuted(1, 0),
                    t -> t.minus(t.slice(0, 7, 8), 50, 50),
                    t -> t.minus(t.sum(0), 50, 50),
                    t -> t.times(t));
            for (UnaryOperator<Twin> update : updates) {
                Twin next = update.apply(twin);
                next.array().copyTo(x);
                twin = new Twin(x, twin.shape(), next.elements());
                twin.check();
            }
            x.slice(1, 0, 49).copyTo(x.slice(1, 1, 50));
            new Twin(x.slice(1, 1, 50), new int[] {50, 49}, twin.slice(1, 0, 49).elements()).check();
        }
    }

    @OnEveryDevice
    void emptyAxesWork(Context context) {
        try (Trash trash = new Trash()) {
            Twin empty = Twin.random(context, trash, random, 3, 0, 2);
            empty.permuted(2, 0, 1).check();
            empty.reshaped(0, 7).slice(1, 2, 5).check();
            empty.minus(Twin.random(context, trash, random, 2), 3, 0, 2).check();
            empty.sum(1).check();
            empty.sum(0).check();
            empty.array().copyTo(empty.array());
            Twin full = Twin.random(context, trash, random, 4, 5);
            full.slice(1, 5, 5).times(full.slice(0, 4, 4)).check();
            full.slice(0, 2, 2).times(full.permuted(1, 0)).check();
            assertThrows(IndexOutOfBoundsException.class, () -> empty.array().get(0, 0, 0));
        }
    }

    @OnEveryDevice
    void sizesAndIndicesAreLongs(Context context) {
        long rows = 3_000_000_011L;
        long columns = 1_000_000_007;
        DeviceArray<Long> turned = DeviceArray.of(DeviceRange.counting(context, rows * columns), rows, columns)
                .transposed();
        assertEquals((rows - 2) * columns + columns - 3, turned.get(columns - 3, rows - 2));
        assertEquals(
                List.of((rows - 1) * columns + columns - 2, columns - 1),
                turned.flat()
                        .slice((columns - 1) * rows - 1, (columns - 1) * rows + 1)
                        .toList());
    }

    @OnEveryDevice
    void whatDoesNotFitIsRefusedWithBothShapes(Context context) {
        try (Trash trash = new Trash()) {
            DeviceArray<Integer> x = trash.zeros(context, int.class, 2, 3);
            assertRefused(ErrorCode.INVALID_SIZE, () -> x.zip(x.transposed(), Integer::sum), "[2, 3]", "[3, 2]");
            assertRefused(ErrorCode.INVALID_SIZE, () -> x.copyTo(x.slice(0, 0, 1)), "[2, 3]", "[1, 3]");
            assertRefused(ErrorCode.INVALID_SIZE, () -> x.reshaped(4, 2), "[2, 3]", "[4, 2]");
            assertRefused(
                    ErrorCode.INVALID_SIZE,
                    () -> Matrices.multiply(x, x.slice(1, 0, 1), int.class),
                    "[2, 3]",
                    "[2, 1]");
            assertRefused(ErrorCode.INVALID_SIZE, () -> DeviceArray.of(x.flat(), 7), "[7]", "6");
            assertRefused(ErrorCode.INVALID_SIZE, () -> x.reshaped(-2, -3), "negative");
            assertRefused(ErrorCode.INVALID_SIZE, () -> x.reshaped(1L << 32, 1L << 32, 6), "too large");
            assertRefused(ErrorCode.INVALID_SIZE, () -> x.reshaped(6).transposed(), "[6]");
            assertRefused(ErrorCode.INVALID_SIZE, () -> x.get(1), "2 axes");
            assertRefused(ErrorCode.INVALID_VALUE, () -> x.permuted(1, 1), "[1, 1]");
            assertThrows(IndexOutOfBoundsException.class, () -> x.reduce(2, 0, Integer::sum));
            assertThrows(IndexOutOfBoundsException.class, () -> x.slice(1, 2, 4));
            assertThrows(IndexOutOfBoundsException.class, () -> x.get(0, 3));
            assertThrows(IndexOutOfBoundsException.class, () -> x.set(1, -1, 0));
            assertThrows(NullPointerException.class, () -> x.copyTo(null));
        }
    }

    @OnEveryDevice
    void onlyViewsOfMemoryCanBeWritten(Context context) {
        try (Trash trash = new Trash()) {
            DeviceArray<Integer> x = trash.zeros(context, int.class, 2, 3);
            for (DeviceArray<Integer> lazy : List.of(
                    x.map(v -> v),
                    x.zip(x.slice(0, 0, 1), (_, b) -> b),
                    x.transposed().reshaped(2, 3),
                    DeviceArray.of(DeviceRange.constant(context, 1, 6), 2, 3))) {
                assertRefused(ErrorCode.INVALID_ACCESS, () -> x.copyTo(lazy), "lazy");
                assertRefused(ErrorCode.INVALID_ACCESS, () -> lazy.set(0, 0, 1), "lazy");
            }
            DeviceArray<Integer> mapped = x.map(v -> v);
            assertRefused(ErrorCode.INVALID_ACCESS, () -> {
                context.queue().launch(Grid.of(1), _ -> mapped.set(0, 0, 1));
                context.queue().finish();
            });
            x.transposed().set(2, 0, 9);
            x.slice(0, 0, 1).copyTo(x.slice(0, 1, 2).reshaped(3));
            assertThat(x.flat().toList()).containsExactly(0, 0, 9, 0, 0, 9);
        }
    }

    @OnEveryDevice
    void aKernelReadsAndWritesViewsAndChecksEachIndex(Context context) {
        try (Trash trash = new Trash()) {
            Twin twin = Twin.random(context, trash, random, 4, 6, 5)
                    .permuted(2, 0, 1)
                    .slice(2, 1, 4);
            Twin lazy = twin.reshaped(10, 6)
                    .minus(Twin.random(context, trash, random, 6), 10, 6)
                    .reshaped(5, 4, 3);
            DeviceArray<Integer> in = lazy.array();
            DeviceArray<Integer> out = trash.zeros(context, int.class, 3, 4, 5).permuted(2, 1, 0);
            KernelBody copy = t -> out.set(
                    t.globalIndex(),
                    t.globalIndexY(),
                    t.globalIndexZ(),
                    in.get(t.globalIndex(), t.globalIndexY(), t.globalIndexZ()));
            context.queue().launch(Grid.of(5, 4, 3), copy);
            new Twin(out, lazy.shape(), lazy.elements()).check();
            assertThat(assertThrows(IndexOutOfBoundsException.class, () -> {
                        context.queue().launch(Grid.of(1, 5, 1), copy);
                        context.queue().finish();
                    }))
                    .hasMessageStartingWith("Index 4 out of bounds for length 4");
            DeviceArray<Integer> sums = twin.sum(0).array();
            assertRefused(
                    ErrorCode.UNSUPPORTED_CODE,
                    () -> context.queue().launch(Grid.of(1), _ -> out.set(0, 0, 0, sums.get(0, 0))),
                    "toVector()");
        }
    }

    @OnEveryDevice
    void aClosedOrShrunkVectorIsNoticed(Context context) {
        DeviceVector<Integer> vector = DeviceVector.allocate(context, int.class, 6);
        DeviceArray<Integer> turned = DeviceArray.of(vector, 2, 3).transposed();
        vector.resize(5);
        assertThrows(IndexOutOfBoundsException.class, () -> turned.flat().toList());
        vector.resize(6);
        vector.close();
        assertThrows(IllegalStateException.class, () -> turned.flat().toList());
    }

    @OnEveryDevice
    void aChainThatDoublesIsRefusedAtOnce(Context context) {
        DeviceArray<Long> start = DeviceArray.of(DeviceRange.counting(context, 4), 2, 2);
        assertRefused(
                ErrorCode.UNSUPPORTED_CODE,
                () -> Stream.iterate(start, x -> x.zip(x.transposed(), Long::sum))
                        .skip(60)
                        .findFirst(),
                "256 stages");
    }
}

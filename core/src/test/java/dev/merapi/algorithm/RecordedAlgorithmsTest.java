package dev.merapi.algorithm;

import static dev.merapi.error.ErrorCode.INVALID_ACCESS;
import static dev.merapi.error.ErrorCode.INVALID_SIZE;
import static dev.merapi.error.ErrorCode.INVALID_VALUE;
import static dev.merapi.testing.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.merapi.error.ComputeException;
import dev.merapi.kernel.DeviceComparator;
import dev.merapi.kernel.DevicePtr;
import dev.merapi.runtime.CommandQueue;
import dev.merapi.runtime.Context;
import dev.merapi.runtime.Device;
import dev.merapi.runtime.Graph;
import dev.merapi.runtime.Grid;
import dev.merapi.runtime.MemoryKind;
import dev.merapi.runtime.Recorder;
import dev.merapi.testing.OnEveryDevice;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

/** Algorithms in graphs, and {@code reduceTo}. */
class RecordedAlgorithmsTest {
    /** Several tiles of a tuned kernel, which therefore look back. */
    private static final int SIZE = 9000;

    private static final DeviceComparator<Integer> ASCENDING = DeviceComparator.naturalOrder();

    record Wide(int key, long a, long b, long c, long d, long e, long f, long g, long h) {}

    /** No order looks at the id, so that stability shows. */
    record Sale(byte store, short item, long cents, int id) {}

    private static int[] random(int seed, int size) {
        return new SplittableRandom(seed).ints(size, 1, 1000).toArray();
    }

    private static int[] sorted(int[] values) {
        return Arrays.stream(values).sorted().toArray();
    }

    private static int[] sums(int[] values) {
        int[] sums = values.clone();
        Arrays.parallelPrefix(sums, Integer::sum);
        return sums;
    }

    private static DeviceVector<Integer> ints(Context context, long size) {
        return DeviceVector.allocate(context, int.class, size);
    }

    private static void sumTo(DeviceStream<Integer> stream, DevicePtr<Integer> result) {
        stream.reduceTo(result, 7, Integer::sum);
    }

    private static void scan(DeviceRange<Integer> range, DeviceSpan<Integer> target) {
        range.inclusiveScan(Integer::sum, target);
    }

    @OnEveryDevice
    void reduceToHasTheBitsOfReduceAlsoWithinItsInput(Context context) {
        float[] values = new float[SIZE];
        SplittableRandom random = new SplittableRandom(1);
        for (int i = 0; i < SIZE; i++) values[i] = random.nextFloat();
        try (DeviceVector<Float> v = DeviceVector.of(context, values)) {
            values[5] = v.reduce(0.5f, Float::sum);
            v.reduceTo(v.pointer().plus(5), 0.5f, Float::sum);
            values[6] = -2.5f;
            v.slice(0, 0).reduceTo(v.pointer().plus(6), -2.5f, Float::sum);
            assertArrayEquals(values, v.toFloatArray());
        }
    }

    @OnEveryDevice
    @SuppressWarnings("unchecked") // a pointer of the wrong type is the point
    void reduceToChecksItsPointer(Context context) {
        try (Context other = Context.open(context.device());
                DeviceVector<Integer> v = ints(context, 3);
                DeviceVector<Long> longs = DeviceVector.allocate(context, long.class, 1)) {
            assertRefused(INVALID_SIZE, () -> sumTo(v, v.pointer().plus(3)), "bounds");
            assertRefused(INVALID_SIZE, () -> sumTo(v, v.pointer().plus(-1)), "bounds");
            assertRefused(INVALID_VALUE, () -> sumTo(v, (DevicePtr<Integer>) (DevicePtr<?>) longs.pointer()), "long");
            DeviceVector<Integer> foreign = ints(other, 1);
            DevicePtr<Integer> pointer = foreign.pointer();
            assertRefused(INVALID_ACCESS, () -> sumTo(v, pointer), "another context");
            foreign.close();
            assertThrows(IllegalStateException.class, () -> sumTo(v, pointer));
        }
    }

    @OnEveryDevice
    void everyReplayWorksOnTheDataAsItIsThenAndNothingRunsBefore(Context context) {
        try (DeviceVector<Integer> in = DeviceVector.of(context, random(9, SIZE));
                DeviceVector<Integer> scanned = ints(context, SIZE);
                DeviceVector<Integer> ordered = ints(context, SIZE);
                DeviceVector<Integer> merged = ints(context, 2 * SIZE);
                DeviceVector<Integer> few = ints(context, 4);
                DeviceVector<Long> counts = DeviceVector.allocate(context, long.class, 2);
                Graph graph = context.record(recorder -> {
                    DeviceSpan<Integer> recorded = in.on(recorder);
                    scan(recorded, scanned);
                    sumTo(recorded, few.pointer());
                    recorded.copyTo(ordered);
                    ordered.on(recorder).sort();
                    Multisets.merge(ordered.on(recorder), scanned, ASCENDING, merged);
                    Histograms.even(recorded, 0, 1000, counts);
                    recorded.sorted()
                            .skip(1)
                            .limit(3)
                            .on(recorder)
                            .reduceTo(few.pointer().plus(1), 7, Integer::sum);
                    sumTo(recorded.slice(0, 0), few.pointer().plus(2));
                    recorded.queue().fill(few.pointer().plus(3), 9, 1);
                })) {
            assertArrayEquals(new int[4], few.toIntArray());
            assertArrayEquals(new int[SIZE], scanned.toIntArray());
            for (int round = 0; round < 2; round++) {
                int[] values = random(round, SIZE);
                in.copyFrom(MemorySegment.ofArray(values));
                context.queue().replay(graph);
                int[] sums = sums(values);
                int[] sorted = sorted(values);
                long low = Arrays.stream(values).filter(x -> x < 500).count();
                assertArrayEquals(sums, scanned.toIntArray());
                assertArrayEquals(sorted, ordered.toIntArray());
                assertArrayEquals(
                        IntStream.concat(Arrays.stream(values), Arrays.stream(sums))
                                .sorted()
                                .toArray(),
                        merged.toIntArray());
                assertEquals(List.of(low, SIZE - low), counts.toList());
                assertEquals(List.of(7 + sums[SIZE - 1], 7 + sorted[1] + sorted[2] + sorted[3], 7, 9), few.toList());
            }
        }
    }

    /** The keys of one chain fit a word, and those of the other do not. The second replay's keys have wider ranges. */
    @OnEveryDevice
    @SuppressWarnings("BoxingComparator") // the JDK's chains mirror the device's
    void aSortByAChainOfKeysHoldsForTheKeysOfEachReplay(Context context) {
        int size = Cases.isSimulated(context) ? 600 : Cases.large(context);
        try (DeviceVector<Sale> narrow = DeviceVector.allocate(context, Sale.class, size);
                DeviceVector<Sale> wide = narrow.toVector();
                Graph graph = context.record(recorder -> {
                    narrow.on(recorder)
                            .sort(DeviceComparator.comparing(Sale::store).thenComparing(Sale::item));
                    wide.on(recorder)
                            .sort(DeviceComparator.comparing(Sale::store).thenComparing(Sale::cents));
                })) {
            for (int bound : new int[] {3, 30_000}) {
                SplittableRandom random = new SplittableRandom(bound);
                List<Sale> sales = IntStream.range(0, size)
                        .mapToObj(id -> new Sale(
                                (byte) random.nextInt(-bound, bound),
                                (short) random.nextInt(-bound, bound),
                                random.nextLong(-bound, bound) * bound * bound,
                                id))
                        .toList();
                narrow.copyFrom(sales);
                wide.copyFrom(sales);
                context.queue().replay(graph);
                Comparator<Sale> byStore = Comparator.comparing(Sale::store);
                Cases.assertHolds(
                        sales.stream().sorted(byStore.thenComparing(Sale::item)).toList(), narrow, "narrow");
                Cases.assertHolds(
                        sales.stream()
                                .sorted(byStore.thenComparing(Sale::cents))
                                .toList(),
                        wide,
                        "wide");
            }
        }
    }

    @Test
    void aProcessorRecordsASortOfMoreThanItsCacheHolds() {
        int[] values = new SplittableRandom(1).ints(1 << 20).toArray();
        try (Context context = Context.open(Device.named("cpu"));
                DeviceVector<Integer> v = DeviceVector.of(context, values);
                Graph graph = context.record(recorder -> v.on(recorder).sort())) {
            context.queue().replay(graph);
            assertArrayEquals(sorted(values), v.toIntArray());
        }
    }

    @OnEveryDevice
    void aLambdaSeesItsTargetAsItWasAtEachReplay(Context context) {
        try (DeviceVector<Integer> v = DeviceVector.of(context, new int[] {1, 2, 3});
                Graph graph = context.record(recorder -> {
                    v.on(recorder).map(x -> x + v.get(0)).copyTo(v);
                    sumTo(v.on(recorder).map(x -> x + v.get(0)), v.pointer());
                })) {
            context.queue().replay(graph);
            assertEquals(List.of(22, 3, 4), v.toList());
            context.queue().replay(graph);
            assertEquals(List.of(234, 25, 26), v.toList());
        }
    }

    @OnEveryDevice
    void whatNeedsTheHostIsRefusedByNameAndLeavesNothing(Context context) {
        try (DeviceVector<Integer> v = DeviceVector.of(context, new int[] {3, 1, 2});
                DeviceVector<Integer> out = ints(context, 3);
                Graph graph = context.record(recorder -> {
                    DeviceSpan<Integer> r = v.on(recorder);
                    DeviceStream<Integer> odd = r.filter(x -> x % 2 == 1);
                    Map<String, Executable> calls = Map.ofEntries(
                            Map.entry("reduce", () -> r.reduce(0, Integer::sum)),
                            Map.entry("count", r::count),
                            Map.entry("anyMatch", () -> r.anyMatch(x -> x > 0)),
                            Map.entry("toList", r::toList),
                            Map.entry("toVector", r::toVector),
                            Map.entry("compactTo", () -> odd.compactTo(out)),
                            Map.entry("get", () -> r.get(0)),
                            Map.entry("set", () -> r.set(0, 5)),
                            Map.entry("copyFrom", () -> r.copyFrom(MemorySegment.ofArray(new int[3]))),
                            Map.entry("copyTo", () -> r.copyTo(MemorySegment.ofArray(new int[3]))),
                            Map.entry("appendAll", () -> out.appendAll(r)),
                            Map.entry("toSet", r::toSet),
                            Map.entry("finish", () -> r.queue().finish()),
                            Map.entry("Multisets.union", () -> Multisets.union(r, v, ASCENDING, out)),
                            Map.entry("Segments.sort", () -> Segments.sort(r, out, ASCENDING)),
                            Map.entry(
                                    "limit after a stage that may drop elements, before reduceTo",
                                    () -> odd.limit(1).reduceTo(out.pointer(), 0, Integer::sum)),
                            Map.entry(
                                    "distinct before forEach",
                                    () -> v.distinct().on(recorder).forEach(x -> out.set(0, x))));
                    long used = context.pool().statistics().usedBytes();
                    calls.forEach((name, call) -> assertTrue(
                            assertThrows(ComputeException.class, call)
                                    .getMessage()
                                    .startsWith(name + " cannot be recorded"),
                            name));
                    assertTrue(context.pool().statistics().usedBytes() <= used);
                    assertRefused(INVALID_VALUE, r::count, "reduceTo");
                    sumTo(r, out.pointer().plus(2));
                })) {
            context.queue().replay(graph);
            assertEquals(List.of(3, 1, 2), v.toList());
            assertEquals(List.of(0, 0, 13), out.toList());
        }
    }

    @OnEveryDevice
    void aCallThatIsOnlyPartlyOnARecorderDoesNotRun(Context context) {
        try (DeviceVector<Integer> x = DeviceVector.of(context, new int[] {1, 2});
                DeviceVector<Integer> y = ints(context, 2)) {
            context.record(recorder -> {
                        DeviceRange<Long> computed =
                                DeviceRange.counting(context, 2).on(recorder);
                        for (Executable call : List.<Executable>of(
                                () -> x.copyTo(y.on(recorder)),
                                () -> x.zip(y.on(recorder), Integer::sum).copyTo(y),
                                () -> x.gather(computed).copyTo(y),
                                () -> Keyed.sort(x, y.on(computed.queue())),
                                () -> context.record(inner -> x.on(inner).copyTo(y.on(recorder)))))
                            assertRefused(INVALID_VALUE, call, "first range");
                    })
                    .close();
            assertEquals(List.of(0, 0), y.toList());
        }
    }

    @OnEveryDevice
    void endedRecordersOtherContextsAndMovedVectorsAreRefused(Context context) {
        AtomicReference<Recorder> ended = new AtomicReference<>();
        AtomicReference<DeviceSpan<Integer>> view = new AtomicReference<>();
        try (Context other = Context.open(context.device());
                DeviceVector<Integer> v = ints(context, 2);
                Graph graph = context.record(recorder -> {
                    ended.set(recorder);
                    view.set(v.on(recorder));
                    view.get().fill(1);
                })) {
            assertThrows(IllegalStateException.class, () -> v.on(ended.get()));
            assertThrows(IllegalStateException.class, () -> view.get().fill(2));
            assertThrows(IllegalStateException.class, () -> view.get().toList());
            assertRefused(INVALID_VALUE, () -> other.record(v::on), "another context");
            v.resize(1000);
            assertThrows(IllegalStateException.class, () -> context.queue().replay(graph));
            assertEquals(0, v.first());
        }
    }

    @OnEveryDevice
    void aGraphsCallsShareScratchThatGoesWithItOrWithItsFailure(Device device) {
        try (Context context = Context.open(device);
                DeviceVector<Integer> v = ints(context, SIZE)) {
            long before = context.pool().statistics().usedBytes();
            context.record(recorder -> {
                        v.on(recorder).sort();
                        long once = context.pool().statistics().usedBytes();
                        assertTrue(once >= before + SIZE * Integer.BYTES);
                        v.on(recorder).sort();
                        assertEquals(once, context.pool().statistics().usedBytes());
                    })
                    .close();
            assertEquals(before, context.pool().statistics().usedBytes());
            assertThrows(
                    ArithmeticException.class,
                    () -> context.record(recorder -> {
                        v.on(recorder).sort();
                        throw new ArithmeticException();
                    }));
            assertEquals(before, context.pool().statistics().usedBytes());
        }
    }

    @OnEveryDevice
    void replaysOnSeveralQueuesTakeTurnsWithEachOtherAndWithPlainCalls(Context context) {
        int[] values = random(1, 300);
        try (CommandQueue second = context.newQueue();
                DeviceVector<Integer> v = DeviceVector.of(context, values);
                DeviceVector<Integer> home = DeviceVector.allocate(second, int.class, 1, MemoryKind.DEVICE);
                Graph graph = context.record(recorder -> {
                    scan(v.on(recorder), v);
                    sumTo(v.on(recorder), home.pointer());
                })) {
            for (int round = 0; round < 6; round++) {
                if (round % 3 == 2) scan(v, v);
                else (round % 3 == 0 ? context.queue() : second).replay(graph);
                values = sums(values);
            }
            second.replay(graph);
            assertEquals(7 + Arrays.stream(sums(values)).sum(), home.first());
        }
    }

    @OnEveryDevice
    void aFaultLeavesEverySortOfItsGraphAPermutationAndReachesNoLaterGraph(Context context) {
        int[] values = random(1, 700);
        try (DeviceVector<Integer> v = DeviceVector.of(context, values);
                DeviceVector<Integer> divisor = ints(context, 1);
                Graph sort = context.record(recorder -> v.on(recorder).sort());
                Graph faulty = context.record(recorder -> {
                    recorder.launch(Grid.of(1), _ -> divisor.set(0, 1 / divisor.get(0)));
                    v.on(recorder).sort();
                })) {
            context.queue().replay(faulty);
            assertThrows(ArithmeticException.class, v::toList);
            assertArrayEquals(sorted(values), sorted(v.toIntArray()));
            v.copyFrom(MemorySegment.ofArray(values));
            context.queue().replay(sort);
            assertArrayEquals(sorted(values), v.toIntArray());
        }
    }

    @OnEveryDevice
    void aKeyThatFaultsLosesNoLargeElementAndTheNextReplayIsSound(Context context) {
        List<Wide> rows = IntStream.range(0, 300)
                .mapToObj(i -> new Wide(i * 7 % 300, i, 0, 0, 0, 0, 0, 0, -i))
                .toList();
        List<Wide> expected =
                rows.stream().sorted(Comparator.comparingLong(Wide::key)).toList();
        try (DeviceVector<Wide> v = DeviceVector.of(context, Wide.class, rows);
                DeviceVector<Integer> divisor = ints(context, 1);
                Graph graph = context.record(recorder -> v.on(recorder).sortBy(row -> row.key() / divisor.get(0)))) {
            context.queue().replay(graph);
            assertThrows(ArithmeticException.class, context.queue()::finish);
            assertEquals(
                    expected,
                    v.toList().stream()
                            .sorted(Comparator.comparingLong(Wide::key))
                            .toList());
            divisor.set(0, 1);
            context.queue().replay(graph);
            assertEquals(expected, v.toList());
        }
    }
}

package dev.merapi.algorithm;

import static dev.merapi.algorithm.Cases.assertHolds;
import static dev.merapi.testing.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.merapi.algorithm.Sample.Padded;
import dev.merapi.error.ErrorCode;
import dev.merapi.internal.runtime.RuntimeContext;
import dev.merapi.internal.runtime.device.Counters;
import dev.merapi.kernel.DevicePtr;
import dev.merapi.runtime.Allocation;
import dev.merapi.runtime.CommandQueue;
import dev.merapi.runtime.Context;
import dev.merapi.runtime.Feature;
import dev.merapi.runtime.Grid;
import dev.merapi.runtime.MemoryKind;
import dev.merapi.testing.Features;
import dev.merapi.testing.OnEveryDevice;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.function.Executable;

/** A vector's storage, and the rules for targets. */
class VectorTest {
    @OnEveryDevice
    void aQueueClosesWhatWasMadeOnItAndNothingElse(Context context) {
        try (CommandQueue queue = context.newQueue();
                DeviceVector<Integer> other = DeviceVector.of(context, new int[] {7})) {
            DeviceVector<Integer> grown = DeviceVector.allocate(queue, int.class, 1, MemoryKind.DEVICE);
            grown.resize(1_000);
            List<DeviceVector<Integer>> made = new ArrayList<>(List.of(grown, grown.toVector()));
            if (context.device().supports(Feature.VIRTUAL_MEMORY)) {
                made.add(DeviceVector.reserve(queue, int.class, 1_000));
                made.getLast().resize(1);
            }
            queue.closeAllocations();
            for (DeviceVector<Integer> vector : made) {
                assertThrows(IllegalStateException.class, vector::first);
                vector.close();
            }
            assertEquals(7, other.first());
            try (DeviceVector<Integer> later = DeviceVector.allocate(queue, int.class, 1, MemoryKind.DEVICE)) {
                assertEquals(0, later.first());
            }
        }
    }

    @OnEveryDevice
    void arraysOfEveryPrimitiveComeBack(Context context) {
        assertArrayEquals(
                new boolean[] {true, false},
                DeviceVector.of(context, new boolean[] {true, false}).toBooleanArray());
        assertArrayEquals(
                new byte[] {-1, 2}, DeviceVector.of(context, new byte[] {-1, 2}).toByteArray());
        assertArrayEquals(
                new short[] {-1, 2},
                DeviceVector.of(context, new short[] {-1, 2}).toShortArray());
        assertArrayEquals(
                new char[] {'a', 'b'},
                DeviceVector.of(context, new char[] {'a', 'b'}).toCharArray());
        assertArrayEquals(new int[0], DeviceVector.of(context, new int[0]).toIntArray());
        assertArrayEquals(
                new long[] {-1, 2}, DeviceVector.of(context, new long[] {-1, 2}).toLongArray());
        assertArrayEquals(
                new float[] {-0f, 2},
                DeviceVector.of(context, new float[] {-0f, 2}).toFloatArray());
        assertArrayEquals(
                new double[] {-0d, 2},
                DeviceVector.of(context, new double[] {-0d, 2}).toDoubleArray());
    }

    @OnEveryDevice
    void aVectorWorksInEveryKindOfMemoryOnAnyQueue(Context context) {
        List<Padded> values = Sample.PADDED.values(3);
        Padded zero = new Padded((byte) 0, 0, (short) 0);
        for (MemoryKind kind : Features.kinds(context)) {
            try (CommandQueue queue = context.newQueue();
                    DeviceVector<Padded> vector = DeviceVector.allocate(queue, Padded.class, 3, kind)) {
                assertHolds(List.of(zero, zero, zero), vector, "new");
                vector.copyFrom(values);
                assertEquals(values.stream().reduce(Padded::then), vector.reduce(Padded::then));
                vector.resize(5);
                vector.slice(1, 3).fill(values.get(0));
                vector.set(3, values.get(2));
                assertEquals(values.get(2), vector.get(3));
                assertHolds(
                        List.of(values.get(0), values.get(0), values.get(0), values.get(2), zero), vector, kind.name());
                assertEquals(kind, vector.kind());
                assertSame(queue, vector.queue());
            }
        }
    }

    @OnEveryDevice
    void segmentsMustHaveExactlyTheRangesBytes(Context context) {
        try (Arena arena = Arena.ofConfined();
                DeviceVector<Integer> vector = DeviceVector.allocate(context, int.class, 4)) {
            MemorySegment segment = arena.allocateFrom(ValueLayout.JAVA_INT, 1, 2, 3);
            vector.slice(1, 4).copyFrom(segment);
            vector.slice(0, 3).map(x -> x * 10).copyTo(segment);
            assertArrayEquals(new int[] {0, 10, 20}, segment.toArray(ValueLayout.JAVA_INT));
            assertRefused(ErrorCode.INVALID_SIZE, () -> vector.copyFrom(segment), "12 bytes");
            assertRefused(ErrorCode.INVALID_SIZE, () -> vector.copyTo(segment), "12 bytes");
            assertRefused(ErrorCode.INVALID_SIZE, () -> vector.copyFrom(List.of(1)));
            assertThrows(NullPointerException.class, () -> vector.copyFrom(Arrays.asList(1, null, 3, 4)));
        }
    }

    @OnEveryDevice
    void growingKeepsTheElementsAddsZerosAndClosesTheOldMemory(Context context) {
        try (DeviceVector<Integer> vector = DeviceVector.of(context, new int[] {1, 2, 3})) {
            DevicePtr<Integer> old = vector.pointer();
            DeviceRange<Integer> doubled = vector.map(x -> 2 * x);
            DeviceSpan<Integer> tail = vector.slice(1, 3);
            vector.resize(1);
            assertThrows(IndexOutOfBoundsException.class, tail::toList);
            assertThrows(IndexOutOfBoundsException.class, () -> vector.get(1));
            vector.resize(2);
            vector.append(4);
            vector.appendAll(doubled);
            vector.appendAll(vector.filter(x -> x > 3));
            assertHolds(List.of(1, 0, 4, 2, 0, 8, 4, 8), vector, "vector");
            assertHolds(List.of(2, 0, 8, 4, 0, 16, 8, 16), doubled, "a range follows");
            assertHolds(List.of(0, 4), tail, "a slice follows");
            assertThrows(IllegalStateException.class, () -> old.get(0));
            assertRefused(ErrorCode.INVALID_SIZE, () -> vector.resize(-1));
            assertRefused(ErrorCode.OUT_OF_MEMORY, () -> vector.resize(1L << 45));
            assertEquals(8, vector.last());
        }
    }

    @OnEveryDevice
    void appendsFromManyThreadsAllArriveAndRarelyAllocate(Context context) throws Exception {
        try (DeviceVector<Integer> vector = DeviceVector.allocate(context, int.class, 0);
                var threads = Executors.newVirtualThreadPerTaskExecutor()) {
            Counters before = RuntimeContext.of(context).counters();
            for (Future<?> done : IntStream.range(0, 300)
                    .mapToObj(i -> threads.submit(() -> vector.append(i)))
                    .toList()) done.get();
            assertTrue(RuntimeContext.of(context).counters().since(before).allocations() < 20);
            assertArrayEquals(
                    Cases.ints(300, i -> i),
                    Arrays.stream(vector.toIntArray()).sorted().toArray());
        }
    }

    @OnEveryDevice
    void aReservedVectorGrowsWithoutMoving(Context context) {
        Features.assume(context, Feature.VIRTUAL_MEMORY);
        long size = 3 * context.virtualMemory().granularity() / Integer.BYTES + 1;
        try (DeviceVector<Integer> vector = DeviceVector.reserve(context.queue(), int.class, 1L << 30)) {
            assertEquals(List.of(), vector.toList());
            vector.append(7);
            DevicePtr<Integer> first = vector.pointer();
            vector.resize(size);
            vector.append(8);
            assertEquals(first, vector.pointer());
            assertEquals(7, first.get(0));
            assertEquals(15, vector.reduce(0, Integer::sum));
            assertRefused(ErrorCode.INVALID_SIZE, () -> vector.resize((1L << 30) + 1), "cannot grow");
        }
    }

    @OnEveryDevice
    void removeIfPacksInPlace(Context context) {
        for (int size : List.of(0, 1, 2 * Cases.large(context))) {
            int[] values = Cases.random(size, 10);
            int[] kept = Arrays.stream(values).filter(x -> x >= 3).toArray();
            try (DeviceVector<Integer> vector = DeviceVector.of(context, values)) {
                DevicePtr<Integer> before = vector.pointer();
                assertEquals(size - kept.length, vector.removeIf(x -> x < 3));
                assertArrayEquals(kept, vector.toIntArray());
                assertEquals(before, vector.pointer());
            }
        }
    }

    @OnEveryDevice
    void capturedVectorsAndSlicesWorkInKernels(Context context) {
        try (DeviceVector<Long> vector = DeviceVector.of(context, new long[] {1, 2, 0, 0})) {
            DeviceSpan<Long> tail = vector.slice(2, 4);
            context.queue()
                    .launch(
                            Grid.of(2),
                            t -> tail.set(t.globalIndex(), vector.get(t.globalIndex()) * vector.size() + tail.size()));
            assertArrayEquals(new long[] {1, 2, 6, 10}, vector.toLongArray());
        }
    }

    @OnEveryDevice
    void aSpanOverAPointerIsATargetAndAnInput(Context context) {
        try (Allocation<Long> memory = context.allocate(long.class, 5, MemoryKind.DEVICE)) {
            DeviceSpan<Long> middle = DeviceSpan.of(context, memory.pointer().plus(1), 3);
            DeviceRange.counting(context, 5, 1, 3).copyTo(middle);
            assertHolds(List.of(0L, 5L, 6L, 7L, 0L), DeviceSpan.of(context, memory.pointer(), 5), "all");
            assertThrows(IndexOutOfBoundsException.class, () -> middle.get(-1));
            assertRefused(
                    ErrorCode.INVALID_SIZE,
                    () -> DeviceSpan.of(context, memory.pointer().plus(1), 5),
                    "4");
            assertEquals(
                    3L, DeviceSpan.of(context, DevicePtr.ofNull(long.class), 0).reduce(3L, Long::sum));
        }
    }

    @OnEveryDevice
    void onlyOverlapThatIsInStepIsAllowed(Context context) {
        try (DeviceVector<Integer> v = DeviceVector.of(context, new int[] {1, 2, 3, 4})) {
            v.zip(v, (a, b) -> a * b).copyTo(v);
            v.map(x -> x + 1).slice(0, 2).copyTo(v.slice(2, 4));
            assertHolds(List.of(1, 4, 2, 5), v, "allowed");
            List<Executable> refused = List.of(
                    () -> v.slice(0, 3).copyTo(v.slice(1, 4)),
                    () -> v.reversed().copyTo(v),
                    () -> v.shuffled(1).copyTo(v),
                    () -> v.strided(2).copyTo(v.slice(0, 2)),
                    () -> v.gather(DeviceRange.counting(context, 4)).copyTo(v),
                    () -> v.adjacentDifference(Integer::sum).copyTo(v),
                    () -> v.adjacentDifference(Integer::sum).slice(1, 4).copyTo(v.slice(1, 4)),
                    () -> v.slice(1, 4).inclusiveScan(Integer::sum, v.slice(0, 3)),
                    () -> v.filter(x -> x > 1).compactTo(v),
                    () -> v.scatter(DeviceRange.counting(context, 4), v),
                    () -> v.slice(0, 2).swap(v.slice(1, 3)));
            refused.forEach(call -> assertRefused(ErrorCode.INVALID_VALUE, call, "overlaps"));
            assertRefused(ErrorCode.INVALID_SIZE, () -> v.slice(0, 1).copyTo(v.slice(1, 4)));
            assertHolds(List.of(1, 4, 2, 5), v, "untouched");
        }
    }

    @OnEveryDevice
    void aFilterNeedsRoomOnlyForWhatPasses(Context context) {
        DeviceStream<Long> few = DeviceRange.counting(context, 1_500).filter(i -> i % 500 == 499);
        try (DeviceVector<Long> out = DeviceVector.allocate(context, long.class, 4)) {
            assertRefused(ErrorCode.INVALID_SIZE, () -> few.compactTo(out.slice(0, 2)), "2", "3");
            assertEquals(0, out.get(2));
            assertEquals(3, few.compactTo(out));
            assertHolds(List.of(499L, 999L, 1_499L, 0L), out, "packed");
        }
    }

    @OnEveryDevice
    void aCallOrdersItselfWithTheQueuesOfAllItsRanges(Context context) {
        int size = Cases.large(context);
        try (CommandQueue other = context.newQueue();
                DeviceVector<Long> a = DeviceVector.allocate(other, long.class, size, MemoryKind.DEVICE);
                DeviceVector<Long> b = DeviceVector.allocate(context, long.class, size)) {
            DeviceRange.counting(context, size).on(other).copyTo(a);
            b.zip(a, Long::sum).copyTo(b);
            a.fill(1L);
            b.zip(a, Long::sum).copyTo(a);
            assertArrayEquals(LongStream.rangeClosed(1, size).toArray(), a.toLongArray());
            assertSame(other, b.on(other).map(x -> x).queue());
        }
    }

    @OnEveryDevice
    void rangesOfAnotherContextAreRefused(Context context) {
        try (Context other = Context.open(context.device());
                DeviceVector<Long> mine = DeviceVector.allocate(context, long.class, 2)) {
            DeviceVector<Long> theirs = DeviceVector.allocate(other, long.class, 2);
            assertRefused(ErrorCode.INVALID_ACCESS, () -> mine.copyTo(theirs), "contexts");
            assertRefused(ErrorCode.INVALID_VALUE, () -> mine.on(other.queue()), "context");
        }
    }

    @OnEveryDevice
    void aClosedVectorCannotBeUsedEvenIfEmpty(Context context) {
        for (int size : List.of(0, 3)) {
            DeviceVector<Integer> vector = DeviceVector.allocate(context, int.class, size);
            DeviceRange<Integer> derived = vector.map(x -> x + 1);
            vector.close();
            vector.close();
            List<Executable> uses = List.of(
                    vector::toList,
                    vector::toIntArray,
                    vector::sort,
                    vector::reverse,
                    derived::count,
                    derived::toVector,
                    () -> derived.reduce(0, Integer::sum),
                    () -> vector.fill(1),
                    () -> vector.append(1),
                    () -> vector.resize(0),
                    () -> vector.removeIf(x -> x > 0));
            uses.forEach(use -> assertThrows(IllegalStateException.class, use));
        }
    }
}

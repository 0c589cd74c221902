package dev.merapi.algorithm;

import static dev.merapi.algorithm.Cases.assertGives;
import static dev.merapi.algorithm.Cases.assertHolds;
import static dev.merapi.testing.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.merapi.error.ErrorCode;
import dev.merapi.kernel.Atomics;
import dev.merapi.kernel.DeviceComparator;
import dev.merapi.kernel.DevicePtr;
import dev.merapi.runtime.Context;
import dev.merapi.testing.OnEveryDevice;
import java.util.List;
import java.util.stream.LongStream;

/** The forms of top-k and argsort that write a target, and what top-k costs. */
class SelectionTest {
    @OnEveryDevice
    void topKWritesTheFrontOfATarget(Context context) {
        DeviceComparator<Integer> order = DeviceComparator.reverseOrder();
        try (var data = DeviceVector.of(context, new int[] {3, 9, 1, 7});
                var out = DeviceVector.allocate(context, int.class, 5)) {
            assertEquals(2, data.topK(2, order, out));
            assertHolds(List.of(9, 7, 0, 0, 0), out, "two");
            assertEquals(4, data.topK(99, order, out));
            assertEquals(0, data.topK(0, order, out));
            assertHolds(List.of(9, 7, 3, 1, 0), out, "all");
            assertRefused(ErrorCode.INVALID_SIZE, () -> data.topK(3, order, out.slice(0, 2)), "2", "3");
            assertRefused(ErrorCode.INVALID_VALUE, () -> data.topK(1, order, data));
        }
    }

    @OnEveryDevice
    void argsortWritesATargetOfTheSameSize(Context context) {
        try (var data = DeviceVector.of(context, new long[] {3, -9, 3, 1});
                var out = DeviceVector.allocate(context, long.class, 4)) {
            data.argsort(DeviceComparator.naturalOrder(), out);
            assertHolds(List.of(1L, 3L, 0L, 2L), out, "by radix");
            data.argsort((a, b) -> Long.compare(b, a), out);
            assertHolds(List.of(0L, 2L, 3L, 1L), out, "by comparisons");
            assertRefused(ErrorCode.INVALID_SIZE, () -> data.argsort(Long::compare, out.slice(0, 3)));
            assertRefused(ErrorCode.INVALID_VALUE, () -> data.argsort(Long::compare, data));
        }
    }

    @OnEveryDevice
    void topKRunsItsLambdasAboutOnceForEachElement(Context context) {
        assumeFalse(Cases.isSimulated(context), "too large for the simulator");
        int size = 1 << 20;
        for (int direction : new int[] {1, -1, 0}) {
            try (var calls = DeviceVector.allocate(context, int.class, 2)) {
                DevicePtr<Integer> counters = calls.pointer();
                DeviceRange<Long> values = DeviceRange.tabulate(context, size, i -> {
                    Atomics.add(counters, 0, 1);
                    return i * direction;
                });
                DeviceVector<Long> best = values.topK(10, (a, b) -> {
                    Atomics.add(counters, 1, 1);
                    return Long.compare(a, b);
                });
                long first = direction < 0 ? 1 - size : 0;
                assertGives(
                        LongStream.range(0, 10)
                                .map(i -> first + i * Math.abs(direction))
                                .boxed()
                                .toList(),
                        best,
                        "best");
                assertThat(calls.toList()).allMatch(count -> count >= size && count < 1.15 * size);
            }
        }
    }

    @OnEveryDevice
    void aLargeKIsStableToo(Context context) {
        assumeFalse(Cases.isSimulated(context), "too large for the simulator");
        long size = 1 << 22;
        long k = size / 16;
        DeviceComparator<Long> order = DeviceComparator.comparing(i -> i.intValue() % 64);
        try (DeviceVector<Long> best = DeviceRange.counting(context, size).topK(k, order)) {
            assertArrayEquals(
                    LongStream.range(0, k)
                            .map(i -> i % (size / 64) * 64 + i / (size / 64))
                            .toArray(),
                    best.toLongArray());
        }
    }
}

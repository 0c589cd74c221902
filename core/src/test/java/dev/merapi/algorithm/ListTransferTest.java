package dev.merapi.algorithm;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.merapi.internal.runtime.memory.Crew;
import dev.merapi.runtime.Context;
import dev.merapi.runtime.Device;
import dev.merapi.testing.OnEveryDevice;
import java.lang.foreign.MemorySegment;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Future;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Lists that are long enough to go in chunks, on several threads. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ListTransferTest {
    /** Three chunks and a bit. */
    private static final int SIZE = 200_003;

    private record Point(float x, short y) {}

    /** 24 bytes, which do not divide a chunk, and of which 9 are padding. */
    private record Row(byte tag, Point place, Long id) {}

    /** Tells the test of each one that is made. */
    private record Watched(int number) {
        static volatile IntConsumer watcher = _ -> {};

        @SuppressWarnings("UnusedMethod") // toList calls it
        Watched {
            watcher.accept(number);
        }
    }

    private static final List<Row> ROWS = IntStream.range(0, SIZE)
            .mapToObj(i -> new Row((byte) i, new Point(i / 3f, (short) -i), i * 0x1234_5678_9abL))
            .toList();

    @AfterEach
    void stopWatching() {
        Watched.watcher = _ -> {};
    }

    private static DeviceVector<Watched> watched(Context context) {
        DeviceVector<Watched> vector = DeviceVector.allocate(context, Watched.class, SIZE);
        vector.copyFrom(MemorySegment.ofArray(IntStream.range(0, SIZE).toArray()));
        return vector;
    }

    private static void assertCounts(List<Watched> list) {
        assertArrayEquals(
                IntStream.range(0, SIZE).toArray(),
                list.stream().mapToInt(Watched::number).toArray());
    }

    private static void assertRoundTrip(Context context, List<Row> rows) {
        try (DeviceVector<Row> vector = DeviceVector.of(context, Row.class, rows)) {
            assertTrue(rows.equals(vector.toList()), rows.getClass() + " of " + rows.size());
        }
    }

    @OnEveryDevice
    @SuppressWarnings("JdkObsolete") // a list with no random access
    void everyKindOfListComesBackAsItWas(Context context) {
        assertRoundTrip(context, ROWS);
        assertRoundTrip(context, new ArrayList<>(ROWS).subList(7, SIZE - 5));
        assertRoundTrip(context, new LinkedList<>(ROWS));
        for (int size : new int[] {0, 1, 683, 43_690, 87_379, 87_380}) assertRoundTrip(context, ROWS.subList(0, size));
    }

    @OnEveryDevice
    void aUsersListIsReadOnceInOrderAndByTheCallerAlone(Context context) {
        int size = 1_100_000;
        Thread caller = Thread.currentThread();
        List<Integer> onDemand = new AbstractList<>() {
            private int next;

            @Override
            public Integer get(int index) {
                assertSame(caller, Thread.currentThread());
                assertEquals(next++, index);
                return index;
            }

            @Override
            public int size() {
                return size;
            }
        };
        try (DeviceVector<Integer> vector = DeviceVector.of(context, int.class, onDemand)) {
            assertArrayEquals(IntStream.range(0, size).toArray(), vector.toIntArray());
        }
    }

    @OnEveryDevice
    void paddingIsZeroWhateverTheBuffersHeld(Context context) {
        long[] words = new long[3 * SIZE];
        Arrays.fill(words, -1);
        DeviceVector.of(context, words).close();
        Row zero = new Row((byte) 0, new Point(0, (short) 0), 0L);
        try (DeviceVector<Row> vector = DeviceVector.of(context, Row.class, Collections.nCopies(SIZE, zero))) {
            vector.copyTo(MemorySegment.ofArray(words));
        }
        assertArrayEquals(new long[words.length], words);
    }

    @OnEveryDevice
    void theFirstBadElementIsNamedAndNothingIsLost(Context context) {
        List<Row> bad = new ArrayList<>(ROWS.reversed());
        bad.set(SIZE - 1, null);
        bad.set(100_000, new Row((byte) 1, null, 2L));
        try (DeviceVector<Row> vector = DeviceVector.of(context, Row.class, ROWS)) {
            long used = context.pool().statistics().usedBytes();
            assertEquals(
                    "at index 100000: place is null in Row[tag=1, place=null, id=2]",
                    assertThrows(NullPointerException.class, () -> vector.copyFrom(bad))
                            .getMessage());
            bad.set(100_000, ROWS.getFirst());
            assertEquals(
                    "at index 200002: a device element cannot be null",
                    assertThrows(NullPointerException.class, () -> DeviceVector.of(context, Row.class, bad))
                            .getMessage());
            assertTrue(ROWS.equals(vector.toList()));
            assertTrue(context.pool().statistics().usedBytes() <= used);
        }
    }

    /** Lists go by reflection until a longer one has made the codec. The longest takes several windows. */
    @OnEveryDevice
    void aNullIsPlacedByItsIndexInAListOfAnyLength(Context context) {
        record Tagged(Byte tag) {}
        for (int size : new int[] {5, 50_000, Crew.LARGEST * 65_536 + 5}) {
            List<Tagged> list = new ArrayList<>(Collections.nCopies(size, new Tagged((byte) 1)));
            List<Tagged> view = Collections.unmodifiableList(list);
            list.set(size - 1, null);
            assertEquals(
                    "at index " + (size - 1) + ": a device element cannot be null",
                    assertThrows(NullPointerException.class, () -> DeviceVector.of(context, Tagged.class, view))
                            .getMessage());
            list.set(size - 2, new Tagged(null));
            assertEquals(
                    "at index " + (size - 2) + ": tag is null in Tagged[tag=null]",
                    assertThrows(NullPointerException.class, () -> DeviceVector.of(context, Tagged.class, view))
                            .getMessage());
        }
    }

    @OnEveryDevice
    void aSliceIsOverwrittenWhetherOrNotTheDeviceHasRoomForACopy(Device device) {
        try (Context context = Context.open(device);
                DeviceVector<Row> vector = DeviceVector.of(context, Row.class, ROWS)) {
            List<Row> expected = new ArrayList<>(ROWS);
            for (int from : new int[] {3, 11}) {
                Collections.reverse(expected.subList(from, SIZE - 1));
                vector.slice(from, SIZE - 1).copyFrom(expected.subList(from, SIZE - 1));
                assertTrue(expected.equals(vector.toList()));
                context.pool().setLimit(context.pool().statistics().usedBytes());
            }
        }
    }

    @OnEveryDevice
    void theEarliestRefusalOfAConstructorIsThrown(Context context) {
        try (DeviceVector<Watched> vector = watched(context)) {
            Watched.watcher = number -> {
                if (number >= 65_535) throw new IllegalArgumentException("no " + number);
            };
            assertEquals(
                    "no 65535",
                    assertThrows(IllegalArgumentException.class, vector::toList).getMessage());
        }
    }

    @OnEveryDevice
    void aConstructorOfTheUsersRunsOnTheCallerInOrderEvenInsideAPlainRecord(Context context) {
        record Outer(Watched inner) {}
        try (DeviceVector<Outer> vector = DeviceVector.allocate(context, Outer.class, SIZE)) {
            vector.copyFrom(MemorySegment.ofArray(IntStream.range(0, SIZE).toArray()));
            Thread caller = Thread.currentThread();
            int[] made = {0};
            Watched.watcher = number -> {
                assertSame(caller, Thread.currentThread());
                assertEquals(made[0]++, number);
            };
            assertEquals(SIZE, vector.toList().size());
            assertEquals(SIZE, made[0]);
        }
    }

    @OnEveryDevice
    void aConstructorMayOverwriteTheVectorAndTheListShowsItAsItWas(Context context) {
        try (DeviceVector<Watched> vector = watched(context)) {
            Watched.watcher = number -> {
                if (number % 50_000 == 0) vector.copyFrom(MemorySegment.ofArray(new int[SIZE]));
            };
            assertCounts(vector.toList());
        }
    }

    @OnEveryDevice
    void aConstructorMayCloseTheContext(Device device) {
        try (Context context = Context.open(device)) {
            DeviceVector<Watched> vector = watched(context);
            Watched.watcher = number -> {
                if (number % 1_000 == 0) context.close();
            };
            assertCounts(vector.toList());
        }
    }

    @OnEveryDevice
    void virtualThreadsAndABusyPoolMoveListsAtOnce(Context context) throws Exception {
        Callable<Object> trip = Executors.callable(() -> assertRoundTrip(context, ROWS.subList(0, 90_000)));
        List<Future<Object>> trips = new ArrayList<>();
        try (ExecutorService virtual = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int i = 0; i < Math.min(16, ForkJoinPool.getCommonPoolParallelism()) + 2; i++) {
                trips.add(virtual.submit(trip));
                trips.add(ForkJoinPool.commonPool().submit(trip));
            }
        }
        for (Future<Object> each : trips) each.get();
    }

    private record Listed(int number) {
        static final List<Listed> ALL = load();

        private static List<Listed> load() {
            try (Context cpu = Context.open(Device.named("cpu"))) {
                return DeviceVector.allocate(cpu, Listed.class, SIZE).toList();
            }
        }
    }

    @Test
    void aRecordsInitializerMayAskForAListOfIt() {
        assertEquals(Collections.nCopies(SIZE, new Listed(0)), Listed.ALL);
    }
}

package dev.merapi.runtime;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.merapi.algorithm.DeviceRange;
import dev.merapi.algorithm.DeviceVector;
import dev.merapi.testing.OnEveryDevice;
import java.util.List;
import org.junit.jupiter.api.Timeout;

/** Which work on different queues waits for which. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class OrderTest {
    private static DeviceVector<Integer> on(CommandQueue queue, Integer... values) {
        DeviceVector<Integer> vector = DeviceVector.allocate(queue, int.class, values.length, MemoryKind.DEVICE);
        vector.copyFrom(List.of(values));
        return vector;
    }

    private interface Scene {
        /** Sets work up, calls {@code holdUp} where the slow queue is to stop, and gives the call under test. */
        Runnable set(CommandQueue slow, CommandQueue free, Runnable holdUp);
    }

    /** The scene first runs with nothing held up, since a driver may wait for running kernels to load one or to allocate. */
    private static void assertOrder(Device device, boolean waits, Scene scene) throws Exception {
        try (Context context = Context.open(device);
                CommandQueue slow = context.newQueue();
                CommandQueue free = context.newQueue();
                Blocker blocker = new Blocker(context)) {
            scene.set(slow, free, () -> {}).run();
            for (CommandQueue queue : List.of(slow, free)) queue.finish();
            for (CommandQueue queue : List.of(slow, free)) queue.closeAllocations();
            Runnable call = scene.set(slow, free, () -> blocker.block(slow));
            if (waits) {
                blocker.assertWaitedForBy(call);
            } else {
                call.run();
                assertFalse(blocker.isReleased(), "the call waited for the other queue");
            }
        }
    }

    @OnEveryDevice
    void readersOfOneTableDoNotWaitForEachOther(Device device) throws Exception {
        assertOrder(device, false, (slow, free, holdUp) -> {
            DeviceVector<Integer> table = on(slow, 1, 2, 3);
            DeviceVector<Integer> indices = on(free, 2, 0);
            table.reverse();
            holdUp.run();
            DeviceVector<Integer> _ = table.map(x -> 6 / x).toVector();
            return () -> {
                assertEquals(List.of(1, 3), indices.map(i -> table.get(i)).toList());
                assertEquals(List.of(3, 2, 1), table.on(free).toList());
                assertEquals(5, indices.zip(table.slice(0, 2), Integer::max).reduce(0, Integer::sum));
                assertEquals(2, table.get(1));
            };
        });
    }

    @OnEveryDevice
    void aWriterWaitsForEarlierReadersThoughTheyOnlyCaptured(Device device) throws Exception {
        assertOrder(device, true, (slow, free, holdUp) -> {
            DeviceVector<Integer> table = on(free, 1, 2, 3);
            DeviceVector<Integer> indices = on(slow, 2, 0);
            holdUp.run();
            DeviceVector<Integer> looked = indices.map(i -> table.get(i)).toVector();
            table.fill(9);
            return () -> {
                free.finish();
                assertEquals(List.of(3, 1), looked.toList());
            };
        });
    }

    @OnEveryDevice
    void algorithmsAndKernelsWaitForTheVectorsThatTheyCapture(Device device) throws Exception {
        for (boolean kernel : new boolean[] {false, true}) {
            assertOrder(device, true, (slow, free, holdUp) -> {
                DeviceVector<Integer> table = on(slow, 1, 2, 3);
                DeviceVector<Integer> out = on(free, 2);
                holdUp.run();
                table.fill(7);
                if (kernel) free.launch(Grid.of(1), _ -> out.set(0, table.get(2)));
                else out.map(i -> table.get(i)).copyTo(out);
                return () -> assertEquals(List.of(7), out.toList());
            });
        }
    }

    @OnEveryDevice
    void aMovedRangeWaivesItsOrderButItsCapturesDoNot(Device device) throws Exception {
        for (boolean captures : new boolean[] {false, true}) {
            assertOrder(device, captures, (slow, free, holdUp) -> {
                DeviceVector<Integer> table = on(slow, 1, 2, 3);
                slow.finish();
                holdUp.run();
                table.replaceIf(x -> x > 5, 0);
                DeviceRange<Integer> moved = captures ? table.on(free).map(x -> x * table.get(0)) : table.on(free);
                return () -> assertEquals(6, moved.reduce(0, Integer::sum));
            });
        }
    }

    @OnEveryDevice
    void slicesThatLieApartDoNotWaitForEachOther(Device device) throws Exception {
        assertOrder(device, false, (slow, free, holdUp) -> {
            DeviceVector<Integer> both = on(free, 1, 2, 3, 4);
            free.finish();
            holdUp.run();
            DeviceRange.constant(slow.context(), 0, 2).on(slow).copyTo(both.slice(0, 2));
            return () -> assertEquals(7, both.slice(2, 4).reduce(0, Integer::sum));
        });
    }

    @OnEveryDevice
    void aTargetsOwnQueueWaitsForTheCallThatWritesIt(Device device) throws Exception {
        assertOrder(device, true, (slow, free, holdUp) -> {
            DeviceVector<Integer> source = on(slow, 1, 2);
            DeviceVector<Integer> target = on(free, 0, 0);
            holdUp.run();
            source.copyTo(target);
            return free::finish;
        });
    }
}

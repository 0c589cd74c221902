package dev.merapi.runtime;

import static dev.merapi.error.ErrorCode.INVALID_ACCESS;
import static dev.merapi.error.ErrorCode.INVALID_SIZE;
import static dev.merapi.error.ErrorCode.INVALID_VALUE;
import static dev.merapi.testing.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.merapi.kernel.DevicePtr;
import dev.merapi.testing.OnEveryDevice;
import java.util.ArrayList;
import java.util.List;

class GraphTest {
    @OnEveryDevice
    void aGraphRunsOnlyWhenReplayedAndOnAnyQueue(Context context) {
        DevicePtr<Integer> now = Ints.upload(context, 1, 2, 3, 4);
        DevicePtr<Integer> next = Ints.zeros(context, 4);
        DevicePtr<Long> marks =
                context.queue().allocate(long.class, 5000, MemoryKind.DEVICE).pointer();
        try (Graph step = context.record(commands -> {
                    commands.launch(Grid.of(4), t -> next.set(t.globalIndex(), 2 * now.get(t.globalIndex())));
                    commands.copy(next, now, 4);
                    commands.fill(next, 9, 4);
                    commands.fill2d(marks, 2500, 0x1122334455L, 2400, 2);
                });
                CommandQueue other = context.newQueue()) {
            assertArrayEquals(new int[] {1, 2, 3, 4}, Ints.download(context, now, 4));
            for (int i = 0; i < 3; i++) context.queue().replay(step);
            other.waitFor(context.queue().mark());
            other.replay(step);
            assertArrayEquals(new int[] {16, 32, 48, 64}, Ints.download(context, now, 4));
            assertEquals(9, next.get(3));
            assertEquals(List.of(0x1122334455L, 0L), List.of(marks.get(4899), marks.get(4900)));
        }
    }

    @OnEveryDevice
    void capturedArraysAreReadWhenTheyAreRecorded(Context context) {
        DevicePtr<Integer> out = Ints.zeros(context, 1);
        int[] table = {5};
        try (Graph graph =
                context.record(commands -> commands.launch(Grid.of(1), _ -> out.set(0, out.get(0) + table[0])))) {
            table[0] = 100;
            context.queue().replay(graph);
            context.queue().replay(graph);
            assertEquals(10, out.get(0));
        }
    }

    @OnEveryDevice
    void aFaultInAGraphGoesToTheQueueThatReplaysIt(Context context) {
        DevicePtr<Integer> out = Ints.zeros(context, 1);
        try (Graph graph = context.record(commands -> commands.launch(Grid.of(2), t -> out.set(t.globalIndex(), 1)));
                CommandQueue other = context.newQueue()) {
            for (CommandQueue queue : List.of(other, context.queue(), other)) {
                queue.replay(graph);
                assertThrows(IndexOutOfBoundsException.class, queue::finish);
            }
        }
    }

    @OnEveryDevice
    void aReplayChecksItsMemoryAgain(Context context) {
        Allocation<Integer> memory = context.allocate(int.class, 1, MemoryKind.DEVICE);
        try (Graph graph = context.record(commands -> commands.fill(memory.pointer(), 1, 1))) {
            context.queue().replay(graph);
            memory.close();
            assertThrows(IllegalStateException.class, () -> context.queue().replay(graph));
        }
    }

    @OnEveryDevice
    void misuseIsRefused(Context context) {
        DevicePtr<Integer> out = Ints.zeros(context, 1);
        assertRefused(INVALID_SIZE, () -> context.record(commands -> commands.fill(out, 1, 2)));
        List<Recorder> escaped = new ArrayList<>();
        Graph empty = context.record(escaped::add);
        context.queue().replay(empty);
        assertThrows(IllegalStateException.class, () -> escaped.getFirst().fill(out, 1, 1));
        try (Context other = Context.open(context.device())) {
            assertRefused(INVALID_VALUE, () -> other.queue().replay(empty), "another context");
            assertRefused(INVALID_ACCESS, () -> other.record(commands -> commands.copy(out, Ints.zeros(other, 1), 1)));
        }
        empty.close();
        empty.close();
        assertThrows(IllegalStateException.class, () -> context.queue().replay(empty));
        assertThrows(NullPointerException.class, () -> context.record(null));
        assertThrows(NullPointerException.class, () -> context.queue().replay(null));
    }
}

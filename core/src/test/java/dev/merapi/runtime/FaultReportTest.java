package dev.merapi.runtime;

import static dev.merapi.error.ErrorCode.INVALID_VALUE;
import static dev.merapi.testing.Refusals.assertRefused;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertThrowsExactly;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.merapi.kernel.DevicePtr;
import dev.merapi.testing.OnEveryDevice;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.concurrent.CompletionException;
import org.junit.jupiter.api.Test;

class FaultReportTest {
    static final class Overdrawn extends RuntimeException {
        private static final long serialVersionUID = 1L;

        Overdrawn(String message) {
            super(message);
        }
    }

    private static int nextLine() {
        return new Throwable().getStackTrace()[1].getLineNumber() + 1;
    }

    @OnEveryDevice
    void aFaultTellsTheIndexTheLineAndTheThread(Context context) {
        DevicePtr<Integer> ints = Ints.zeros(context, 63);
        int line = nextLine();
        context.queue().launch(Grid.blocks(2, 32), t -> ints.set(t.globalIndex(), 1));
        int waitLine = nextLine();
        var fault = assertThrowsExactly(
                IndexOutOfBoundsException.class, () -> context.queue().finish());
        assertEquals(
                "Index 63 out of bounds for length 63 (in a kernel at FaultReportTest.java:" + line
                        + ", thread 31 of block 1)",
                fault.getMessage());
        assertEquals(line, fault.getStackTrace()[0].getLineNumber());
        assertTrue(fault.getStackTrace()[1].getLineNumber() >= waitLine);
        context.queue().finish();
        context.queue().launch(Grid.of(1), _ -> ints.set(0, 5));
        assertEquals(5, ints.get(0));
    }

    private static int share(int amount, int parts) {
        return amount / parts;
    }

    @OnEveryDevice
    void theStackTraceHasTheKernelsFramesAndTheMessageEveryAxis(Context context) {
        DevicePtr<Integer> ints = Ints.zeros(context, 1);
        context.queue()
                .launch(
                        Grid.blocks(1, 2, 2, 2),
                        t -> ints.set(0, share(6, (int) (4 - t.globalIndex() - t.globalIndexY()))));
        var fault = assertThrows(ArithmeticException.class, () -> ints.get(0));
        assertTrue(
                fault.getMessage().matches("/ by zero \\(in a kernel at .*, thread \\(1, 1\\) of block \\(0, 1\\)\\)"),
                fault::getMessage);
        assertEquals("share", fault.getStackTrace()[0].getMethodName());
        assertTrue(fault.getStackTrace()[1].getMethodName().startsWith("lambda$theStackTrace"));
    }

    @OnEveryDevice
    void aUsersExceptionKeepsItsClass(Context context) {
        context.queue().launch(Grid.of(9), t -> {
            if (t.globalIndex() == 8) throw new Overdrawn("account " + t.globalIndex());
        });
        var fault = assertThrows(Overdrawn.class, context.queue()::finish);
        assertTrue(fault.getMessage().startsWith("account 8 (in a kernel at FaultReportTest.java:"), fault::getMessage);
    }

    @OnEveryDevice
    void everyKindOfWaitThrowsTheFaultOnce(Context context) {
        CommandQueue queue = context.queue();
        DevicePtr<Integer> ints = Ints.zeros(context, 1);
        List<Runnable> waits = List.of(
                queue::finish,
                queue::close,
                () -> queue.mark().await(),
                () -> ints.get(0),
                () -> ints.set(0, 1),
                () -> Ints.download(context, ints, 1));
        for (Runnable wait : waits) {
            queue.launch(Grid.of(2), t -> ints.set(t.globalIndex(), 1));
            assertThrows(IndexOutOfBoundsException.class, wait::run);
            wait.run();
        }
        queue.launch(Grid.of(2), t -> ints.set(t.globalIndex(), 1));
        assertInstanceOf(
                IndexOutOfBoundsException.class,
                assertThrows(CompletionException.class, queue.mark().future()::join)
                        .getCause());
    }

    @OnEveryDevice
    void theFirstFaultIsReportedAndOnlyByItsOwnQueue(Context context) {
        try (CommandQueue other = context.newQueue()) {
            Allocation<Integer> memory = context.allocate(int.class, 1, MemoryKind.DEVICE);
            DevicePtr<Integer> ints = memory.pointer();
            other.launch(Grid.of(1), _ -> ints.set(0, 1 / ints.get(0)));
            other.launch(Grid.of(1), _ -> ints.set(1, 1));
            memory.close();
            context.queue().finish();
            assertThrows(ArithmeticException.class, other::finish);
        }
    }

    @OnEveryDevice
    void closingAContextThrowsAFaultThatNobodyWaitedFor(Device device) {
        Context context = Context.open(device);
        DevicePtr<Integer> none = DevicePtr.ofNull(int.class);
        context.newQueue().launch(Grid.of(1), _ -> none.set(0, 1));
        assertThrows(IndexOutOfBoundsException.class, context::close);
        assertThrows(IllegalStateException.class, context::queue);
        context.close();
    }

    @OnEveryDevice
    void printingAppearsAtTheWaitInQueueOrder(Context context) {
        assertPrintsAndFaults(context);
    }

    @Test
    void reportsArriveOnADeviceWithoutHostMemory() {
        try (Context context = new RiggedDevice().openPoor()) {
            assertPrintsAndFaults(context);
            assertPrintsAndFaults(context);
        }
    }

    private static void assertPrintsAndFaults(Context context) {
        DevicePtr<Integer> none = DevicePtr.ofNull(int.class);
        context.queue().launch(Grid.of(1), t -> t.printf("first %d %.1f;", 7, 2.5));
        context.queue().launch(Grid.of(2), t -> t.printf("again;"));
        assertEquals("first 7 2.5;again;again;", outputOf(context.queue()::finish));
        assertEquals("", outputOf(context.queue()::finish));
        context.queue().launch(Grid.of(1), t -> {
            t.printf("last words");
            none.set(0, 1);
        });
        assertEquals(
                "last words", outputOf(() -> assertThrows(IndexOutOfBoundsException.class, context.queue()::finish)));
    }

    private static String outputOf(Runnable wait) {
        PrintStream original = System.out;
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        System.setOut(new PrintStream(bytes, true, UTF_8));
        try {
            wait.run();
        } finally {
            System.setOut(original);
        }
        return bytes.toString(UTF_8);
    }

    @OnEveryDevice
    void oneSwitchTurnsBoundsChecksOff(Device device) {
        try (Context context = openWithBoundsChecks(device, "FALSE");
                Allocation<Integer> memory = context.allocate(int.class, 2, MemoryKind.DEVICE)) {
            DevicePtr<Integer> firstOnly = context.wrap(memory.pointer().address(), int.class, 1);
            context.queue().launch(Grid.of(2), t -> firstOnly.set(t.globalIndex(), 4));
            assertEquals(4, memory.pointer().get(1));
            assertThrows(IndexOutOfBoundsException.class, () -> firstOnly.get(1));
        }
        assertRefused(INVALID_VALUE, () -> openWithBoundsChecks(device, "maybe"), "MERAPI_BOUNDS_CHECKS", "maybe");
    }

    private static Context openWithBoundsChecks(Device device, String value) {
        System.setProperty("merapi.bounds.checks", value);
        try {
            return Context.open(device);
        } finally {
            System.clearProperty("merapi.bounds.checks");
        }
    }
}

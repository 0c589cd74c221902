package dev.merapi.internal.runtime;

import dev.merapi.internal.driver.DriverQueue;
import dev.merapi.internal.driver.Launch;
import dev.merapi.internal.driver.Placement;
import dev.merapi.internal.ir.pass.StatusBlock;
import dev.merapi.internal.kernel.ElementType;
import dev.merapi.internal.kernel.Invocation;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Where one queue's kernels leave their faults and their printing. The report is in pinned memory if the device has
 * any, so that a wait learns that all went well with one load. The queue's lock guards all but {@link #mayHaveNews}.
 */
final class QueueStatus {
    /** As much text as a simulated queue holds between two waits. */
    private static final int LONGEST_OUTPUT = 4 << 20;

    private final RuntimeContext context;
    private final HostBuffer report;
    private final Use block;
    /** The report that kernels write, if they cannot reach the host's. */
    private final @Nullable Use deviceReport;

    private final StringBuilder simulatedOutput = new StringBuilder();
    private final AtomicReference<@Nullable Throwable> simulatedFault = new AtomicReference<>();
    private volatile boolean unread;
    private boolean reading;
    private boolean closed;

    QueueStatus(RuntimeContext context) {
        this.context = context;
        this.report = HostBuffer.allocate(context, StatusBlock.REPORT_BYTES);
        this.block = allocate(StatusBlock.BYTES);
        this.deviceReport = context.device().hasPinnedMemory() ? null : allocate(StatusBlock.REPORT_BYTES);
        // The report is not in use yet, so it can carry the block's first content.
        MemorySegment first = report.bytes.asSlice(0, StatusBlock.BYTES).fill((byte) 0);
        first.set(
                ValueLayout.JAVA_LONG,
                StatusBlock.REPORT_ADDRESS,
                deviceReport == null ? report.bytes.address() : deviceReport.address());
        context.transfers().await(context.transfers().submit(Command.upload(first.address(), block)));
        report.bytes.fill((byte) 0);
    }

    private Use allocate(long bytes) {
        return Extents.ofBounds(
                context,
                context.heap
                        .allocate(ElementType.BYTE, bytes, Placement.DEVICE, Heap.ALIGNMENT)
                        .pointer(),
                true);
    }

    long address() {
        return block.address();
    }

    /** Notes that a kernel that may report is about to be queued. */
    void expectNews() {
        if (deviceReport != null) unread = true;
    }

    /** Whether {@link #report} is worth the queue's lock. The monitor keeps the report from being freed meanwhile. */
    synchronized boolean mayHaveNews() {
        return !closed && (unread || reading || hasReport());
    }

    private boolean hasReport() {
        return report.bytes.get(ValueLayout.JAVA_LONG, 0) != 0;
    }

    /** Prints, and leaves everything as new. It counts as news until {@code outcome} has taken the fault, or null. */
    void report(DriverQueue queue, Runnable drain, Consumer<@Nullable Throwable> outcome) {
        setReading(true);
        try {
            outcome.accept(printAndTakeFault(queue, drain));
        } finally {
            setReading(false);
        }
    }

    private synchronized void setReading(boolean now) {
        reading = now;
    }

    private @Nullable Throwable printAndTakeFault(DriverQueue queue, Runnable drain) {
        unread = false;
        if (deviceReport != null) queue.copy(report.bytes.address(), deviceReport.address(), Long.BYTES);
        // Kernels that were queued after the caller's wait may be writing.
        drain.run();
        Throwable fault = simulatedFault.getAndSet(null);
        StringBuilder output = new StringBuilder();
        synchronized (simulatedOutput) {
            output.append(simulatedOutput);
            simulatedOutput.setLength(0);
        }
        try {
            if (hasReport()) {
                StatusBlock.Fault reported = read(queue, drain, output);
                if (fault == null && reported != null) fault = KernelFaults.of(reported);
            }
        } finally {
            if (!output.isEmpty()) System.out.print(output);
        }
        return fault;
    }

    private StatusBlock.@Nullable Fault read(DriverQueue queue, Runnable drain, StringBuilder output) {
        if (deviceReport != null) {
            queue.copy(report.bytes.address(), deviceReport.address(), StatusBlock.REPORT_BYTES);
            queue.fill(deviceReport.address(), 0, Integer.BYTES, StatusBlock.REPORT_BYTES / Integer.BYTES);
        }
        queue.fill(block.address(), 0, Integer.BYTES, Long.BYTES / Integer.BYTES);
        drain.run();
        return StatusBlock.read(
                report.bytes, context.kernels::reportsOf, context.kernels::hostValuesOf, output::append);
    }

    Launch.Simulation simulation(Invocation invocation, boolean boundsChecks) {
        return new Launch.Simulation() {
            @Override
            public void run() {
                invocation.run();
            }

            @Override
            public boolean checksBounds() {
                return boundsChecks;
            }

            @Override
            public boolean hasFaulted() {
                return simulatedFault.get() != null;
            }

            @Override
            public void fault(Throwable exception, int[] blockAndThread) {
                simulatedFault.compareAndSet(null, KernelFaults.ofSimulated(exception, blockAndThread));
                unread = true;
            }

            @Override
            public void print(String text) {
                synchronized (simulatedOutput) {
                    if (simulatedOutput.length() > LONGEST_OUTPUT) return;
                    simulatedOutput.append(text);
                    if (simulatedOutput.length() > LONGEST_OUTPUT) {
                        simulatedOutput
                                .append("[printf: the buffer is full; later output was dropped]")
                                .append(System.lineSeparator());
                    }
                }
                unread = true;
            }
        };
    }

    void close() {
        synchronized (this) {
            closed = true;
        }
        report.close();
        block.resource().close();
        if (deviceReport != null) deviceReport.resource().close();
    }
}

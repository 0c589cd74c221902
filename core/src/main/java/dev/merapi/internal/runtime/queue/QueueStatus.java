package dev.merapi.internal.runtime.queue;

import dev.merapi.internal.driver.DriverQueue;
import dev.merapi.internal.report.StatusBlock;
import dev.merapi.internal.runtime.device.Devices;
import dev.merapi.internal.runtime.heap.DeviceBuffer;
import dev.merapi.internal.runtime.heap.Heap;
import dev.merapi.internal.runtime.heap.HostBuffer;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The memory of one queue's {@link StatusBlock}. The report is pinned if the device has such memory, so that the host
 * reads it while later kernels run. Else kernels write one on the device, of which the host fetches a copy.
 */
final class QueueStatus {
    private final DeviceBuffer block;
    private final HostBuffer host;
    private final @Nullable DeviceBuffer deviceReport;

    /** What the host reads. Behind it lies an int that is 1. */
    final MemorySegment report;

    /** Waits for the queue, which is new. */
    QueueStatus(Heap heap, DriverQueue queue, Runnable drain) {
        this.host = HostBuffer.allocate(heap, StatusBlock.REPORT_BYTES + Integer.BYTES);
        this.block = new DeviceBuffer(heap, StatusBlock.BYTES);
        this.deviceReport =
                heap.core.device.hasPinnedMemory() ? null : new DeviceBuffer(heap, StatusBlock.REPORT_BYTES);
        this.report = host.bytes.asSlice(0, StatusBlock.REPORT_BYTES);
        host.bytes.set(ValueLayout.JAVA_INT, StatusBlock.REPORT_BYTES, 1);
        // The report is not in use yet, so it can carry the block's first content.
        report.asSlice(0, StatusBlock.RECORDS).fill((byte) 0);
        report.set(
                ValueLayout.JAVA_LONG,
                StatusBlock.REPORT_ADDRESS,
                deviceReport == null ? report.address() : deviceReport.address);
        queue.copy(block.address, report.address(), StatusBlock.BYTES);
        if (deviceReport != null) zero(queue, deviceReport.address, StatusBlock.RECORDS);
        drain.run();
        report.set(ValueLayout.JAVA_LONG, StatusBlock.REPORT_ADDRESS, 0);
    }

    private static void zero(DriverQueue queue, long address, int bytes) {
        queue.fill(address, 0, Integer.BYTES, bytes / Integer.BYTES);
    }

    long address() {
        return block.address;
    }

    boolean isLive() {
        return deviceReport == null;
    }

    /** A command that brings a part of the host's copy up to date. */
    Command fetch(long from, long to) {
        long source = Objects.requireNonNull(deviceReport).address;
        return Command.of(null, (queue, _) -> queue.copy(report.address() + from, source + from, to - from));
    }

    /** Queues what must come before a command's kernels. */
    void prepare(Reporter reporter, DriverQueue queue) {
        if (reporter.clearsClaim) {
            zero(queue, block.address + StatusBlock.claimOf(reporter.slot), Integer.BYTES);
            if (deviceReport != null)
                zero(queue, deviceReport.address + StatusBlock.flagOf(reporter.slot), Integer.BYTES);
        }
        if (reporter.setsClaim) claim(reporter.slot, queue);
        if (reporter.setsReplaySlot)
            queue.fill(block.address + StatusBlock.REPLAY_SLOT, reporter.slot, Integer.BYTES, 1);
    }

    void restartOutput(DriverQueue queue) {
        zero(queue, block.address + StatusBlock.CURSOR, Integer.BYTES);
        if (deviceReport != null) zero(queue, deviceReport.address, StatusBlock.RECORDS);
    }

    /** Makes a slot's kernels stop waiting. It is a copy, since a fill may need a core, and they may have all. */
    void claim(int slot, DriverQueue queue) {
        queue.copy(
                block.address + StatusBlock.claimOf(slot),
                host.bytes.address() + StatusBlock.REPORT_BYTES,
                Integer.BYTES);
    }

    /** For the simulator, whose device memory is the host's. */
    boolean isClaimedOnHost(int slot) {
        MemorySegment claim = Devices.hostMemory(block.address + StatusBlock.claimOf(slot), Integer.BYTES);
        return (int) ValueLayout.JAVA_INT.varHandle().getVolatile(claim, 0L) != 0;
    }

    void close() {
        host.close();
        block.close();
        if (deviceReport != null) deviceReport.close();
    }
}

package dev.merapi.internal.driver.cudalike;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.merapi.internal.driver.DriverEvent;
import dev.merapi.internal.driver.DriverKernel;
import dev.merapi.internal.driver.DriverQueue;
import dev.merapi.internal.driver.Launch;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** A stream. It does not synchronize with the default stream, which other libraries in the process may use. */
final class GpuQueue implements DriverQueue {

    private final GpuContext context;
    private final Api api;
    private final long stream;

    private final Launcher launcher;

    /** Guarded by this queue. */
    private final MemorySegment newEvent = Arena.ofAuto().allocate(JAVA_LONG);

    GpuQueue(GpuContext context) {
        this.context = context;
        api = context.api();

        stream = api.get(DriverCall.CREATE_STREAM, api.value(DriverConstant.NON_BLOCKING));
        launcher = new Launcher(api, stream);
    }

    @Override
    public void launch(DriverKernel kernel, Launch launch) {
        GpuKernel function = (GpuKernel) kernel;
        int sharedBytes = function.sharedBytes(launch.dynamicSharedBytes());
        if (!function.maps().isEmpty()) launcher.describe(function.maps(), function.argumentBytes(), launch.words());
        launcher.launch(function.handle(), function.argumentBytes(), sharedBytes, launch);
    }

    @Override
    public void copy(long target, long source, long bytes) {
        for (long done = 0; done < bytes; ) {
            long part = Math.min(bytes - done, Math.min(reach(target + done), reach(source + done)));
            context.vendor().copy(api, target + done, source + done, part, stream);
            done += part;
        }
    }

    /** How many bytes from an address on one call may touch. */
    private long reach(long address) {
        return context.vendor().spansMappings()
                ? Long.MAX_VALUE
                : context.mappings().bytesToEdge(address);
    }

    private long rowsInReach(long address, long pitch, long rowBytes) {
        long reach = reach(address);
        return reach < rowBytes ? 0 : (reach - rowBytes) / pitch + 1;
    }

    @Override
    public void copy2d(long target, long targetPitch, long source, long sourcePitch, long rowBytes, long rows) {
        if (rowBytes == 0 || rows == 0) return;
        // The copy engines take pitches of 31 bits.
        if (Math.max(targetPitch, sourcePitch) > Integer.MAX_VALUE) {
            DriverQueue.super.copy2d(target, targetPitch, source, sourcePitch, rowBytes, rows);
            return;
        }
        for (long row = 0; row < rows; ) {
            long to = target + row * targetPitch;
            long from = source + row * sourcePitch;
            long part = Math.min(
                    rows - row,
                    Math.min(rowsInReach(to, targetPitch, rowBytes), rowsInReach(from, sourcePitch, rowBytes)));
            if (part == 0) copy(to, from, rowBytes);
            else context.vendor().copy2d(api, to, targetPitch, from, sourcePitch, rowBytes, part, stream);
            row += Math.max(1, part);
        }
    }

    @Override
    public void fill(long target, int pattern, int width, long count) {
        for (long done = 0; done < count; ) {
            long at = target + done * width;
            long part = Math.min(count - done, reach(at) / width);
            switch (width) {
                case 1 -> api.call(DriverCall.FILL_8, at, pattern & 0xff, part, stream);
                case 2 -> api.call(DriverCall.FILL_16, at, pattern & 0xffff, part, stream);
                default -> api.call(DriverCall.FILL_32, at, pattern, part, stream);
            }
            done += part;
        }
    }

    @Override
    public void prefetch(long address, long bytes, boolean toDevice) {
        if (bytes == 0 || !context.takesHints()) return;
        api.call(
                DriverCall.PREFETCH,
                address,
                bytes,
                toDevice ? context.device() : api.value(DriverConstant.HOST_DEVICE),
                stream);
    }

    @Override
    public synchronized DriverEvent mark(boolean timed) {
        api.call(DriverCall.CREATE_EVENT, newEvent.address(), timed ? 0 : api.value(DriverConstant.UNTIMED));
        GpuEvent event = new GpuEvent(api, newEvent.get(JAVA_LONG, 0));
        int status = api.status(DriverCall.RECORD_EVENT, event.handle(), stream);
        if (status != 0) event.close();
        api.check(DriverCall.RECORD_EVENT, status);
        return event;
    }

    @Override
    public void waitFor(DriverEvent event) {
        api.call(DriverCall.WAIT_FOR_EVENT, stream, ((GpuEvent) event).handle(), 0);
    }

    @Override
    public boolean isIdle() {
        return api.query(DriverCall.QUERY_STREAM, stream);
    }

    @Override
    public void finish() {
        launcher.finish();
    }

    @Override
    public long nativeHandle() {
        return stream;
    }

    @Override
    public void close() {
        api.release(DriverCall.DESTROY_STREAM, stream);
    }
}

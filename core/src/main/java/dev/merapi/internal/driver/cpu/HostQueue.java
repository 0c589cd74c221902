package dev.merapi.internal.driver.cpu;

import static dev.merapi.internal.emit.jvm.ProcessMemory.ALL;

import dev.merapi.internal.driver.DriverEvent;
import dev.merapi.internal.driver.DriverKernel;
import dev.merapi.internal.driver.DriverQueue;
import dev.merapi.internal.driver.Launch;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/** A queue of a host device. */
final class HostQueue implements DriverQueue {
    /** Moving this much takes about as long as waking a thread. */
    private static final long BRIEF_BYTES = 32 * 1024;
    /** What one core copies or fills at a time: a multiple of every pattern's width. */
    private static final long PIECE_BYTES = 1 << 20;

    private final CommandRunner timeline = new CommandRunner();

    private interface Piece {
        void run(long offset, long bytes);
    }

    @Override
    public void launch(DriverKernel kernel, Launch launch) {
        HostKernel code = (HostKernel) kernel;
        timeline.submit(() -> code.run(launch), false);
    }

    @Override
    public void copy(long target, long source, long bytes) {
        inPieces(bytes, (offset, length) -> MemorySegment.copy(ALL, source + offset, ALL, target + offset, length));
    }

    @Override
    public void copy2d(long target, long targetPitch, long source, long sourcePitch, long rowBytes, long rows) {
        timeline.submit(
                () -> {
                    for (long row = 0; row < rows; row++) {
                        MemorySegment.copy(ALL, source + row * sourcePitch, ALL, target + row * targetPitch, rowBytes);
                    }
                },
                rows * rowBytes <= BRIEF_BYTES);
    }

    @Override
    public void fill(long target, int pattern, int width, long count) {
        inPieces(count * width, (offset, length) -> repeat(ALL.asSlice(target + offset, length), pattern, width));
    }

    private static void repeat(MemorySegment target, int pattern, int width) {
        if (width == 1 || pattern == 0) {
            target.fill((byte) pattern);
            return;
        }
        for (int i = 0; i < width; i++) target.set(ValueLayout.JAVA_BYTE, i, (byte) (pattern >> (8 * i)));
        for (long done = width; done < target.byteSize(); done *= 2) {
            MemorySegment.copy(target, 0, target, done, Math.min(done, target.byteSize() - done));
        }
    }

    private void inPieces(long bytes, Piece piece) {
        if (bytes == 0) return;
        if (bytes <= PIECE_BYTES) {
            timeline.submit(() -> piece.run(0, bytes), bytes <= BRIEF_BYTES);
            return;
        }
        Cores.Worker worker = (from, to) -> {
            for (long offset = from * PIECE_BYTES; offset < to * PIECE_BYTES; offset += PIECE_BYTES) {
                piece.run(offset, Math.min(PIECE_BYTES, bytes - offset));
            }
            return true;
        };
        timeline.submit(() -> Cores.share(Math.ceilDiv(bytes, PIECE_BYTES), () -> worker), false);
    }

    @Override
    public DriverEvent mark(boolean timed) {
        return new HostEvent(timeline, timed);
    }

    @Override
    public void waitFor(DriverEvent event) {
        if (!event.isDone()) timeline.submit(((HostEvent) event)::awaitQuietly, false);
    }

    @Override
    public boolean isIdle() {
        return timeline.isDone(timeline.latest());
    }

    @Override
    public void finish() {
        timeline.await(timeline.latest());
    }

    @Override
    public long nativeHandle() {
        return 0;
    }

    @Override
    public void close() {
        timeline.close();
    }
}

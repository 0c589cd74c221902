package dev.merapi.internal.runtime.memory;

import static dev.merapi.error.ErrorCode.INVALID_ACCESS;

import dev.merapi.error.ComputeException;
import dev.merapi.internal.driver.DriverEvent;
import dev.merapi.internal.profile.Activity;
import dev.merapi.internal.profile.Profiler;
import dev.merapi.internal.runtime.device.Devices;
import dev.merapi.internal.runtime.heap.Heap;
import dev.merapi.internal.runtime.heap.HostBuffer;
import dev.merapi.internal.runtime.lifetime.Waits;
import dev.merapi.internal.runtime.queue.Access;
import dev.merapi.internal.runtime.queue.Attempt;
import dev.merapi.internal.runtime.queue.Batch;
import dev.merapi.internal.runtime.queue.Command;
import dev.merapi.internal.runtime.queue.Queues;
import dev.merapi.internal.runtime.queue.Sequencer;
import dev.merapi.internal.runtime.queue.UploadRing;
import dev.merapi.internal.runtime.queue.Use;
import java.lang.foreign.MemorySegment;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Semaphore;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Moves bytes between the JVM's memory and a device's. One core copies far more slowly than the bus, and pinning costs
 * more than copying, so several threads pass chunks through a few pinned buffers that the context keeps.
 */
public final class Staging {
    static final long CHUNK = 2 << 20;
    private static final int CHUNKS_PER_WORKER = 2;
    private static final Thread STRANGER =
            Thread.ofVirtual().inheritInheritableThreadLocals(false).unstarted(() -> {});

    private final Heap heap;
    private final Queues queues;
    private final Semaphore permits = new Semaphore(Crew.LARGEST);
    private final Deque<HostBuffer> idle = new ConcurrentLinkedDeque<>();

    Staging(Heap heap, Queues queues) {
        this.heap = heap;
        this.queues = queues;
    }

    /** Queues a copy to the runtime's own memory, and returns when the source has been read. */
    void upload(Sequencer queue, MemorySegment source, Use target) {
        queues.direct(attempt -> {
            upload(queue, source, target, attempt);
            return target;
        });
    }

    /** The same for any memory. */
    void upload(Sequencer queue, MemorySegment source, Use target, Attempt attempt) {
        boolean direct = Memory.of(target).isDirect();
        attempt.hold(target);
        if (target.bytes() <= UploadRing.LARGEST && !(direct && queue.isIdleFor(target))) {
            queue.uploadSmall(source, address -> Copies.upload(address, target), attempt);
            return;
        }
        uploadInChunks(queue, outgoing(source), target, attempt);
    }

    /** Copies to memory that the attempt holds, and waits for that. */
    void uploadInChunks(Sequencer queue, Outgoing source, Use target, Attempt attempt) {
        // A transfer that waited with buffers in hand would hold up those of other queues.
        queue.await(queue.submit(Batch.declaring(target), attempt));
        attempt.commit();
        Use placed = target.untracked();
        if (Memory.of(placed).isDirect()) {
            placed.pinned(() -> copy("host to device", source, Devices.hostMemory(placed.address(), placed.bytes())));
        } else {
            stage(source.chunks(), source.threads(), (turns, buffer) -> send(queue, source, placed, turns, buffer));
        }
    }

    /** Copies memory that nothing writes any more, and waits for that. */
    void download(Sequencer queue, Use source, MemorySegment target) {
        MemorySegment shared = shareable(target);
        if (Memory.of(source).isDirect()) {
            source.pinned(() ->
                    copy("device to host", outgoing(Devices.hostMemory(source.address(), source.bytes())), shared));
            return;
        }
        // As in an upload, no buffer is taken before the queue is there.
        queue.await(queue.last());
        stage(
                Math.ceilDiv(target.byteSize(), CHUNK),
                workersFor(target),
                (turns, buffer) -> fetch(queue, source, shared, turns, buffer));
    }

    /** The same on the runtime's own queue. */
    public void readSettled(Use source, MemorySegment target) {
        if (source.bytes() == 0) return;
        if (source.bytes() <= UploadRing.LARGEST && Memory.of(source).isDirect()) {
            source.pinned(() -> target.copyFrom(Devices.hostMemory(source.address(), source.bytes())));
        } else {
            download(queues.transfers(), source.untracked().with(Access.READ), target);
        }
    }

    private static Outgoing outgoing(MemorySegment source) {
        MemorySegment shared = shareable(source);
        return new Outgoing(
                source.byteSize(),
                CHUNK,
                workersFor(source),
                (offset, chunk) -> MemorySegment.copy(shared, offset, chunk, 0, chunk.byteSize()));
    }

    private MemorySegment copy(String kind, Outgoing source, MemorySegment target) {
        long start = System.nanoTime();
        source.makeIn(target);
        if (heap.core.isProfiled())
            Profiler.onHost(heap.core.device.name(), new Activity.Copy(kind, source.bytes()), start);
        return target;
    }

    private interface Worker {
        /** Takes chunks until none is left. The buffer has room for two. */
        void run(LongSupplier turns, MemorySegment buffer);
    }

    private void stage(long chunks, long threads, Worker worker) {
        Crew.share(chunks, threads, turns -> {
            permits.acquireUninterruptibly();
            HostBuffer buffer = idle.pollFirst();
            try {
                if (buffer == null) buffer = HostBuffer.allocate(heap, 2 * CHUNK);
                worker.run(turns, buffer.bytes);
            } finally {
                if (buffer != null) idle.addFirst(buffer);
                permits.release();
            }
        });
    }

    private static void send(Sequencer queue, Outgoing source, Use target, LongSupplier turns, MemorySegment buffer) {
        try (InFlight previous = new InFlight(queue)) {
            long half = 0;
            for (long turn = turns.getAsLong(); turn >= 0; turn = turns.getAsLong()) {
                long at = turn * source.chunk();
                long bytes = source.bytesAt(at);
                source.maker().make(at, buffer.asSlice(half, bytes));
                previous.replaceWith(Copies.upload(buffer.address() + half, target.part(at, bytes)));
                half ^= CHUNK;
            }
        }
    }

    private static void fetch(
            Sequencer queue, Use source, MemorySegment target, LongSupplier turns, MemorySegment buffer) {
        long half = 0;
        long arrived = -1;
        try (InFlight previous = new InFlight(queue)) {
            for (long turn = turns.getAsLong(); turn >= 0; turn = turns.getAsLong()) {
                long at = turn * CHUNK;
                previous.replaceWith(Copies.download(source.part(at, chunkAt(target, at)), buffer.address() + half));
                half ^= CHUNK;
                if (arrived >= 0) MemorySegment.copy(buffer, half, target, arrived, chunkAt(target, arrived));
                arrived = at;
            }
        }
        if (arrived >= 0) MemorySegment.copy(buffer, half ^ CHUNK, target, arrived, chunkAt(target, arrived));
    }

    /** A worker's one copy that may still run. Closing waits for it, so that the buffer is free whatever has failed. */
    private static final class InFlight implements AutoCloseable {
        private final Sequencer queue;
        private Sequencer.@Nullable Mark end;

        InFlight(Sequencer queue) {
            this.queue = queue;
        }

        /** Queues the next copy, and then waits for the one before it. */
        void replaceWith(Command copy) {
            queue.submit(copy);
            Sequencer.Mark before = end;
            end = queue.mark(false);
            await(before);
        }

        private void await(Sequencer.@Nullable Mark mark) {
            if (mark == null) return;
            try (DriverEvent event = mark.event()) {
                Waits.on(event);
            }
            queue.notePassed(mark.number());
        }

        @Override
        public void close() {
            await(end);
        }
    }

    private static long chunkAt(MemorySegment host, long offset) {
        return Math.min(CHUNK, host.byteSize() - offset);
    }

    private static long workersFor(MemorySegment host) {
        return host.byteSize() / (CHUNKS_PER_WORKER * CHUNK);
    }

    public static boolean isConfined(MemorySegment segment) {
        return !segment.isAccessibleBy(STRANGER);
    }

    /** Only its owner can close a confined segment, and the owner is the caller, so helpers may use its addresses. */
    private static MemorySegment shareable(MemorySegment segment) {
        return isConfined(segment) ? Devices.hostMemory(segment.address(), segment.byteSize()) : segment;
    }

    /** Refuses a segment that the calling thread could not copy by itself. */
    static void requireUsable(MemorySegment segment, boolean written) {
        if (!segment.scope().isAlive()) throw new IllegalStateException("the segment is closed");
        if (!segment.isAccessibleBy(Thread.currentThread())) {
            throw new ComputeException(INVALID_ACCESS, "the segment is confined to another thread");
        }
        if (written && segment.isReadOnly()) throw new ComputeException(INVALID_ACCESS, "the segment is read-only");
    }
}

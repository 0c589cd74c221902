package dev.merapi.internal.runtime;

import static dev.merapi.error.ErrorCode.INVALID_VALUE;
import static dev.merapi.error.ErrorCode.OUT_OF_MEMORY;

import dev.merapi.error.ComputeException;
import dev.merapi.internal.driver.Placement;
import dev.merapi.internal.kernel.ElementType;
import dev.merapi.internal.profile.Activity;
import dev.merapi.internal.profile.Profiler;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The driver's allocator, which finds unused and unreachable memory before it gives up. */
final class Heap {
    static final long ALIGNMENT = 256;

    private final RuntimeContext context;
    private final AtomicLong hostBytes = new AtomicLong();
    private volatile long collectAbove;

    Heap(RuntimeContext context) {
        this.context = context;
        this.collectAbove = context.info().totalBytes() / 4;
    }

    /** Zeroed memory that belongs to no pool. */
    <T> RuntimeAllocation<T> allocate(ElementType<T> type, long count, Placement placement, long alignment) {
        long bytes = Memory.bytesOf(type, count);
        if (Long.bitCount(alignment) != 1 || alignment < 0) {
            throw new ComputeException(INVALID_VALUE, "the alignment " + alignment + " is not a power of two");
        }
        long padded = bytes + Math.max(0, alignment - ALIGNMENT);
        long start = allocate(placement, padded);
        Memory memory = new Memory(
                context, placement, "memory", Lifetime.Release.afterUse(() -> free(placement, start, padded)));
        long address = (start + alignment - 1) & -alignment;
        context.zeroNow(new Use(memory, address, bytes, true));
        return new RuntimeAllocation<>(memory, type, address, count);
    }

    long allocate(Placement placement, long bytes) {
        return withReclaim(placement, bytes, () -> tryAllocate(placement, bytes));
    }

    long tryAllocate(Placement placement, long bytes) {
        // More managed memory than the card has free can hang it.
        if (placement == Placement.MANAGED && bytes > context.driver.freeBytes()) {
            throw new ComputeException(OUT_OF_MEMORY, "managed memory must fit in the device's free memory");
        }
        long start = System.nanoTime();
        long address = context.driver.allocate(placement, bytes);
        if (isOnHost(placement)) hostBytes.addAndGet(bytes);
        context.tally.driverAllocations.increment();
        if (Profiler.isOn())
            Profiler.onHost(context.device().name(), new Activity.Allocation(placement.name(), bytes), start);
        return address;
    }

    void free(Placement placement, long address, long bytes) {
        if (isOnHost(placement)) hostBytes.addAndGet(-bytes);
        context.driver.free(placement, address);
    }

    private boolean isOnHost(Placement placement) {
        return placement == Placement.HOST || !context.device().isGpu();
    }

    /** Makes an attempt that takes so much memory. */
    long withReclaim(Placement placement, long bytes, LongSupplier attempt) {
        if (bytes > context.info().totalBytes()
                && (placement != Placement.HOST || !context.device().isGpu())) {
            throw outOfMemory(placement, bytes, null);
        }
        // The operating system ends a process rather than refuse it memory, and the JVM feels no pressure from it.
        if (isOnHost(placement) && hostBytes.get() + bytes > collectAbove) {
            makeRoom(true);
            collectAbove = Math.max(context.info().totalBytes() / 4, 3 * (hostBytes.get() + bytes) / 2);
        }
        return retrying(attempt, cause -> outOfMemory(placement, bytes, cause));
    }

    /** Tries; then again with the pools emptied; then again with unreachable memory freed. */
    long retrying(LongSupplier attempt, UnaryOperator<ComputeException> explain) {
        for (int failures = 0; ; failures++) {
            try {
                return attempt.getAsLong();
            } catch (ComputeException e) {
                if (e.code() != OUT_OF_MEMORY) throw context.loss.seen(e);
                if (failures == 2) throw explain.apply(e);
            }
            makeRoom(failures == 1);
        }
    }

    private void makeRoom(boolean collect) {
        if (collect) System.gc();
        for (RuntimeContext sharer : context.device().contexts) {
            try (Gate.Pass pass = sharer.gate.tryEnter()) {
                if (pass == null) continue;
                if (collect) sharer.lifetimes.reclaim();
                sharer.pool.evictTo(0);
            } catch (ComputeException e) {
                sharer.loss.deferOrThrow(e);
            }
        }
    }

    private ComputeException outOfMemory(Placement placement, long bytes, @Nullable ComputeException cause) {
        return new ComputeException(
                OUT_OF_MEMORY,
                "cannot allocate %d bytes of %s memory: %s has %d of %d bytes free%s"
                        .formatted(
                                bytes,
                                placement,
                                context.device(),
                                context.driver.freeBytes(),
                                context.info().totalBytes(),
                                cause == null ? "" : " (" + cause.getMessage() + ")"),
                cause);
    }
}

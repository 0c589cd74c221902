package dev.merapi.internal.runtime;

import static dev.merapi.error.ErrorCode.INVALID_SIZE;

import dev.merapi.error.ComputeException;
import dev.merapi.internal.driver.Placement;
import dev.merapi.internal.kernel.ElementType;
import dev.merapi.internal.kernel.Pointer;
import dev.merapi.internal.kernel.Region;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import org.jspecify.annotations.Nullable;

/** The memory behind a pointer. Every pointer into it keeps it reachable. */
public class Memory extends Resource implements Region {
    private static final long LARGEST = 1L << 60;

    final Placement placement;

    private volatile @Nullable Birth birth;
    private @Nullable Arena segments;

    /** The command after which pooled memory is zeroed, and is no longer its last owner's. */
    private record Birth(Sequencer queue, long number) {}

    Memory(RuntimeContext context, Placement placement, String noun, Lifetime.Release release) {
        super(context, noun, release);
        this.placement = placement;
    }

    /** Throws {@code IllegalStateException} if a pointer's memory is closed. */
    public static void requireOpen(Pointer<?> pointer) {
        if (pointer.region() instanceof Memory memory) memory.lifetime.requireOpen();
    }

    /** The size of {@code count} elements, which is small enough to be rounded up without overflow. */
    static long bytesOf(ElementType<?> type, long count) {
        if (count < 0) throw new ComputeException(INVALID_SIZE, "the count " + count + " is negative");
        if (count > LARGEST / type.bytes()) {
            throw new ComputeException(
                    INVALID_SIZE, count + " elements of " + type + " are more than any memory holds");
        }
        return count * type.bytes();
    }

    static void requirePositive(long count) {
        if (count <= 0) throw new ComputeException(INVALID_SIZE, "an allocation needs a positive count, not " + count);
    }

    @SuppressWarnings("restricted") // Callers hold the memory, and stay within it.
    static MemorySegment at(long address, long bytes) {
        return MemorySegment.ofAddress(address).reinterpret(bytes);
    }

    final boolean isDirect() {
        return context.device().isDirect(placement);
    }

    /** Whether commands may reach the same bytes through another {@code Memory}. */
    boolean isAliased() {
        return false;
    }

    final void bornAt(Sequencer queue, long number) {
        birth = new Birth(queue, number);
    }

    @Override
    void prepareFor(Sequencer queue) {
        Birth pending = birth;
        if (pending != null) queue.follow(pending.queue(), pending.number());
    }

    /** Waits for the queued work that uses this memory, and throws its fault. */
    final void settle() {
        lifetime.requireOpen();
        LastUses uses = lifetime.lastUses();
        if (isAliased()) context.addEveryQueue(uses);
        uses.await();
        uses.reportFaults();
    }

    @Override
    public final void read(long address, MemorySegment into) {
        try (var _ = context.gate.enter()) {
            Use source = new Use(this, address, into.byteSize(), false);
            settle();
            if (isDirect()) source.holding(() -> into.copyFrom(at(address, into.byteSize())));
            else context.staging.download(context.transfers(), source, into);
        } catch (ComputeException e) {
            throw context.loss.seen(e);
        }
    }

    @Override
    public final void write(long address, MemorySegment from) {
        try (var _ = context.gate.enter()) {
            settle();
            context.uploadNow(from, new Use(this, address, from.byteSize(), true));
        } catch (ComputeException e) {
            throw context.loss.seen(e);
        }
    }

    /** A view that closes with this memory. Its scope refers to this object, which therefore outlives it. */
    @SuppressWarnings("restricted") // The arena closes before the memory is freed.
    final MemorySegment segment(long address, long bytes) {
        return Use.of(this).holding(() -> MemorySegment.ofAddress(address).reinterpret(bytes, segments(), null));
    }

    // The segment is empty: it is there for its cleanup action, which is there to hold this object.
    @SuppressWarnings({"restricted", "ReachabilityFenceUsage"})
    private synchronized Arena segments() {
        if (segments == null) {
            segments = Arena.ofShared();
            var _ = MemorySegment.NULL.reinterpret(segments, _ -> Reference.reachabilityFence(this));
        }
        return segments;
    }

    /** An arena refuses to close while a native call or a channel uses its memory, so this waits for those. */
    final synchronized void invalidateSegment() {
        Arena arena = segments;
        if (arena == null) return;
        Waits.until(() -> {
            try {
                arena.close();
                return true;
            } catch (IllegalStateException stillInUse) {
                return false;
            }
        });
    }
}

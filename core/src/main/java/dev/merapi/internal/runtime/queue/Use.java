package dev.merapi.internal.runtime.queue;

import java.lang.ref.Reference;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What one command does with one resource. The extent matters only for memory.
 *
 * @param tracked whether order and faults follow from it. If not, it is checked and keeps the resource alive, and either
 *     the memory is the runtime's own or another use speaks for it
 * @param movedTo the one queue with which it is ordered, if the user has waived the order with all others
 */
public record Use(
        Resource resource,
        long address,
        long bytes,
        Access access,
        boolean tracked,
        @Nullable Sequencer movedTo) {
    public static final Use[] NONE = {};

    public Use(Resource resource, long address, long bytes, Access access) {
        this(resource, address, bytes, access, resource.traffic != null, null);
    }

    public static Use of(Resource resource) {
        return new Use(resource, 0, 0, Access.NONE, false, null);
    }

    /** Refuses as a queue would now, and records nothing. */
    public void verify() {
        resource.lifetime.requireOpen();
        resource.check(this);
    }

    /** Runs the host's own access, while the resource can be neither freed nor unmapped. */
    public <T> T pinned(Supplier<T> work) {
        resource.lifetime.pin();
        try {
            resource.check(this);
            return work.get();
        } finally {
            resource.lifetime.unpin();
            Reference.reachabilityFence(resource);
        }
    }

    public long end() {
        return address + bytes;
    }

    public Use part(long offset, long length) {
        return new Use(resource, address + offset, length, access, tracked, movedTo);
    }

    public Use with(Access other) {
        return new Use(resource, address, bytes, other, tracked, movedTo);
    }

    public Use untracked() {
        return new Use(resource, address, bytes, access, false, null);
    }

    public Use movedTo(Sequencer queue) {
        return new Use(resource, address, bytes, access, tracked, queue);
    }

    public boolean overlaps(Use other) {
        return bytes > 0 && other.bytes > 0 && address - other.address < other.bytes && other.address - address < bytes;
    }

    public boolean contains(Use other) {
        return resource.equals(other.resource) && address <= other.address && other.end() <= end();
    }

    /** Whether another use adds nothing to this one. */
    public boolean covers(Use other) {
        return contains(other) && access == other.access && Objects.equals(movedTo, other.movedTo);
    }

    Traffic traffic() {
        return Objects.requireNonNull(resource.traffic);
    }
}

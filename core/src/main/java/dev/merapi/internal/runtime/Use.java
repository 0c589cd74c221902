package dev.merapi.internal.runtime;

import java.lang.ref.Reference;
import java.util.function.Supplier;

/** What one command does with one resource. The extent matters only for memory. */
record Use(Resource resource, long address, long bytes, boolean writes) {
    static final Use[] NONE = {};

    static Use of(Resource resource) {
        return new Use(resource, 0, 0, false);
    }

    void begin(Sequencer queue, long number) {
        try {
            resource.lifetime.use(queue, number);
            resource.check(this);
        } finally {
            Reference.reachabilityFence(resource);
        }
    }

    /** Refuses as a queue would now, and records nothing. */
    void verify() {
        resource.lifetime.requireOpen();
        resource.check(this);
    }

    /** Runs the host's own access, while the resource can be neither freed nor unmapped. */
    <T> T holding(Supplier<T> access) {
        resource.lifetime.pin();
        try {
            resource.check(this);
            return access.get();
        } finally {
            resource.lifetime.unpin();
            Reference.reachabilityFence(resource);
        }
    }

    Memory memory() {
        return (Memory) resource;
    }

    Use part(long offset, long length) {
        return new Use(resource, address + offset, length, writes);
    }
}

package dev.merapi.internal.algorithm;

import java.util.HashMap;
import java.util.Map;

/**
 * A vector's backing, and the larger ones that calls are about to move it to. Calls that race share those, so that a
 * crowd needs no more memory than one call. Only the winner writes to it, since the others start over.
 */
final class Growth<T> {
    final Backing<T> backing;

    /** How many calls hold each larger backing. The winner's hold passes to the vector. */
    private final Map<Backing<T>, Integer> holds = new HashMap<>(0);

    Growth(Backing<T> backing) {
        this.backing = backing;
    }

    /** {@link Backing#withRoomFor}. A call that gets another backing moves the vector there, or {@link #release}s it. */
    synchronized Backing<T> withRoomFor(long size) {
        if (size <= backing.pointer().length()) return backing.withRoomFor(size);
        Backing<T> next = holds.keySet().stream()
                .filter(held -> size <= held.pointer().length())
                .findAny()
                .orElseGet(() -> backing.withRoomFor(size));
        if (!next.equals(backing)) holds.merge(next, 1, Integer::sum);
        return next;
    }

    synchronized void release(Backing<T> unused) {
        if (holds.computeIfPresent(unused, (_, count) -> count == 1 ? null : count - 1) == null) unused.close();
    }
}

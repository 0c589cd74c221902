package dev.merapi.internal.algorithm;

import dev.merapi.internal.kernel.Pointer;
import dev.merapi.runtime.CommandQueue;

/**
 * Memory that an operation touches.
 *
 * @param memory exactly the elements that may be touched
 * @param queue the queue of the span that they belong to
 * @param inStep whether element {@code i} is touched only for index {@code i} of the operation
 * @param moved whether the user has moved the span to that queue, and so waived its order with the others
 */
public record Footprint(Pointer<?> memory, CommandQueue queue, boolean inStep, boolean moved) {
    /** An input or a target of an operation. */
    interface Holder {
        Footprint[] footprints();
    }

    Footprint outOfStep() {
        return new Footprint(memory, queue, false, moved);
    }

    Footprint movedTo(CommandQueue other) {
        return new Footprint(memory, other, inStep, true);
    }

    public boolean overlaps(Footprint other) {
        return Math.max(memory.address(), other.memory.address()) < Math.min(end(), other.end());
    }

    /** Whether each index of an operation touches the same bytes of both. */
    public boolean movesWith(Footprint other) {
        return inStep
                && other.inStep
                && memory.address() == other.memory.address()
                && memory.type().bytes() == other.memory.type().bytes();
    }

    private long end() {
        return memory.addressOf(memory.length());
    }
}

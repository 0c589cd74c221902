package dev.merapi.internal.runtime;

import static dev.merapi.error.ErrorCode.INVALID_SIZE;
import static dev.merapi.error.ErrorCode.INVALID_VALUE;

import dev.merapi.error.ComputeException;
import dev.merapi.internal.driver.Placement;
import dev.merapi.internal.kernel.Pointer;

/** Checks the elements that a copy or a fill names against its pointer's bounds. */
final class Extents {
    private Extents() {}

    static Use of(RuntimeContext context, Pointer<?> pointer, long count, boolean writes) {
        Memory memory = context.memoryOf(pointer);
        memory.lifetime.requireOpen();
        if (count < 0) throw new ComputeException(INVALID_SIZE, "the count " + count + " is negative");
        if (count > pointer.remaining()) {
            throw new ComputeException(
                    INVALID_SIZE,
                    count + " elements overrun " + pointer + ", which has " + pointer.remaining() + " left");
        }
        return new Use(memory, pointer.address(), count * pointer.type().bytes(), writes);
    }

    /** The elements that make up exactly so many bytes. */
    static Use ofBytes(RuntimeContext context, Pointer<?> pointer, long bytes, boolean writes) {
        if (bytes % pointer.type().bytes() != 0) {
            throw new ComputeException(
                    INVALID_SIZE,
                    "%d bytes are no whole number of %s, which takes %d"
                            .formatted(bytes, pointer.type(), pointer.type().bytes()));
        }
        return of(context, pointer, bytes / pointer.type().bytes(), writes);
    }

    /** From the start of the first row to the end of the last. */
    static Use ofRows(RuntimeContext context, Pointer<?> pointer, long pitch, long width, long height, boolean writes) {
        if (width < 0 || height < 0)
            throw new ComputeException(INVALID_SIZE, "the size " + width + " by " + height + " is negative");
        if (pitch < width)
            throw new ComputeException(INVALID_VALUE, "the pitch " + pitch + " is less than the width " + width);
        if (width == 0 || height == 0) return of(context, pointer, 0, writes);
        if (height - 1 > (Long.MAX_VALUE - width) / pitch) {
            throw new ComputeException(INVALID_SIZE, height + " rows with a pitch of " + pitch + " overrun " + pointer);
        }
        return of(context, pointer, (height - 1) * pitch + width, writes);
    }

    /** All that a kernel can reach through a pointer. */
    static Use ofBounds(RuntimeContext context, Pointer<?> pointer, boolean writes) {
        return new Use(
                context.memoryOf(pointer),
                pointer.base(),
                pointer.length() * pointer.type().bytes(),
                writes);
    }

    static Use managed(RuntimeContext context, Pointer<?> pointer, long count) {
        Use part = of(context, pointer, count, false);
        if (part.memory().placement != Placement.MANAGED) {
            throw new ComputeException(INVALID_VALUE, pointer + " does not point into MANAGED memory");
        }
        return part;
    }

    static boolean overlap(Use a, Use b) {
        return a.bytes() > 0
                && b.bytes() > 0
                && a.address() - b.address() < b.bytes()
                && b.address() - a.address() < a.bytes();
    }

    /** Whether two equal rectangles whose extents overlap share a byte. All sizes are in bytes. */
    static boolean rowsOverlap(long a, long pitchA, long b, long pitchB, long width, long height) {
        for (long i = 0, j = 0; i < height && j < height; ) {
            long distance = (a + i * pitchA) - (b + j * pitchB);
            if (Math.abs(distance) < width) return true;
            if (distance < 0) i++;
            else j++;
        }
        return false;
    }
}

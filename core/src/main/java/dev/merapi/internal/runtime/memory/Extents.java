package dev.merapi.internal.runtime.memory;

import static dev.merapi.error.ErrorCode.INVALID_SIZE;
import static dev.merapi.error.ErrorCode.INVALID_VALUE;

import dev.merapi.error.ComputeException;
import dev.merapi.internal.driver.Placement;
import dev.merapi.internal.kernel.Pointer;
import dev.merapi.internal.runtime.queue.Access;
import dev.merapi.internal.runtime.queue.Use;

/** Checks the elements that a copy or a fill names against its pointer's bounds. */
public final class Extents {
    private Extents() {}

    public static Use of(Memories memories, Pointer<?> pointer, long count, Access access) {
        Memory memory = memories.behind(pointer);
        memory.lifetime.requireOpen();
        if (count < 0) throw new ComputeException(INVALID_SIZE, "the count " + count + " is negative");
        if (count > pointer.remaining()) {
            throw new ComputeException(
                    INVALID_SIZE,
                    count + " elements overrun " + pointer + ", which has " + pointer.remaining() + " left");
        }
        return use(memory, pointer, pointer.address(), count, access);
    }

    /** The elements that make up exactly so many bytes. */
    public static Use ofBytes(Memories memories, Pointer<?> pointer, long bytes, Access access) {
        if (bytes % pointer.type().bytes() != 0) {
            throw new ComputeException(
                    INVALID_SIZE,
                    "%d bytes are no whole number of %s, which takes %d"
                            .formatted(bytes, pointer.type(), pointer.type().bytes()));
        }
        return of(memories, pointer, bytes / pointer.type().bytes(), access);
    }

    /** From the start of the first row to the end of the last. */
    public static Use ofRows(
            Memories memories, Pointer<?> pointer, long pitch, long width, long height, Access access) {
        if (width < 0 || height < 0)
            throw new ComputeException(INVALID_SIZE, "the size " + width + " by " + height + " is negative");
        if (pitch < width)
            throw new ComputeException(INVALID_VALUE, "the pitch " + pitch + " is less than the width " + width);
        if (width == 0 || height == 0) return of(memories, pointer, 0, access);
        if (height - 1 > (Long.MAX_VALUE - width) / pitch) {
            throw new ComputeException(INVALID_SIZE, height + " rows with a pitch of " + pitch + " overrun " + pointer);
        }
        // What lies between the rows keeps its content.
        boolean gaps = height > 1 && pitch > width && access == Access.OVERWRITE;
        return of(memories, pointer, (height - 1) * pitch + width, gaps ? Access.WRITE : access);
    }

    /** All that a kernel can reach through a pointer. */
    public static Use ofBounds(Memories memories, Pointer<?> pointer, Access access) {
        return use(memories.behind(pointer), pointer, pointer.base(), pointer.length(), access);
    }

    private static Use use(Memory memory, Pointer<?> pointer, long address, long count, Access access) {
        long bytes = count * pointer.type().bytes();
        return pointer.region() instanceof Memory.Operand
                ? new Use(memory, address, bytes, access, false, null)
                : new Use(memory, address, bytes, access);
    }

    public static Use managed(Memories memories, Pointer<?> pointer, long count) {
        Use part = of(memories, pointer, count, Access.NONE);
        if (Memory.of(part).placement != Placement.MANAGED) {
            throw new ComputeException(INVALID_VALUE, pointer + " does not point into MANAGED memory");
        }
        return part;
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

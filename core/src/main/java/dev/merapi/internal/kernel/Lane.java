package dev.merapi.internal.kernel;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** A simulated GPU thread: what {@link Intrinsics} call when a kernel's lambda runs as plain Java. */
public interface Lane {
    /** Bound while a simulated thread runs. */
    ScopedValue<Lane> CURRENT = ScopedValue.newInstance();

    int coordinate(Coordinate coordinate, int axis);

    int warpSize();

    int lane();

    boolean checksBounds();

    /** See {@link Intrinsics#hasFaulted}. */
    boolean hasFaulted();

    /** The address of this call site's memory, aligned to 16 bytes. */
    long reserve(Space space, long bytes);

    long dynamicShared();

    /** All memory, with addresses as offsets. Simulated shared and private memory has ordinary addresses too. */
    MemorySegment memory();

    void barrier();

    /** Waits for the warp, and gives every lane's value; a lane that does not exist has {@code null}. */
    @Nullable
    Object[] exchange(@Nullable Object value);

    /** Lets other threads run. Called around atomics and fences, where one thread may wait for another. */
    void pause();

    void print(String text);
}

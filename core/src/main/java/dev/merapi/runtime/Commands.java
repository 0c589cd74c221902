package dev.merapi.runtime;

import dev.merapi.error.ComputeException;
import dev.merapi.kernel.DevicePtr;
import dev.merapi.kernel.KernelBody;

/**
 * The work that a {@link CommandQueue} runs and a {@link Recorder} records. Counts and pitches are in elements, and may
 * be zero. Each command is checked before it is accepted:
 *
 * <ul>
 *   <li>closed memory throws {@code IllegalStateException};
 *   <li>a negative count or an overrun is {@code INVALID_SIZE};
 *   <li>memory that is unmapped, read-only where it may be written, or of another context is {@code INVALID_ACCESS}.
 * </ul>
 */
public sealed interface Commands permits CommandQueue, Recorder, dev.merapi.internal.runtime.CommandSink {
    /**
     * Runs a lambda in every thread of a grid. It compiles once; the values that it captures are read at each call.
     *
     * @throws ComputeException {@code UNSUPPORTED_CODE}, with the file and line; {@code INVALID_GRID}
     */
    void launch(Grid grid, KernelBody body);

    /**
     * Runs a kernel in every thread of a grid.
     *
     * @throws ComputeException {@code MISSING_ARGUMENT}; {@code INVALID_GRID}; {@code INVALID_VALUE} for a kernel of
     *     another context
     */
    void launch(Grid grid, Kernel kernel);

    /**
     * Copies elements. A queue also copies from and to other contexts and devices, and then waits for the copy.
     *
     * @throws ComputeException {@code INVALID_VALUE} if the source and the target overlap
     */
    <T> void copy(DevicePtr<T> source, DevicePtr<T> target, long count);

    /**
     * Copies {@code height} rows of {@code width} elements. A pitch is the distance from one row's start to the next's.
     *
     * @throws ComputeException {@code INVALID_VALUE} if a pitch is less than the width, or the rectangles overlap
     */
    <T> void copy2d(
            DevicePtr<T> source, long sourcePitch, DevicePtr<T> target, long targetPitch, long width, long height);

    /** Sets {@code count} elements to one value. */
    <T> void fill(DevicePtr<T> target, T value, long count);

    /**
     * Sets {@code height} rows of {@code width} elements to one value.
     *
     * @throws ComputeException {@code INVALID_VALUE} if the pitch is less than the width
     */
    <T> void fill2d(DevicePtr<T> target, long pitch, T value, long width, long height);

    /**
     * Writes the bytes of {@code pattern}, which are read now, {@code times} times in a row.
     *
     * @throws ComputeException {@code INVALID_SIZE} for an empty pattern
     */
    void fillPattern(DevicePtr<?> target, byte[] pattern, long times);
}

package dev.merapi.runtime;

import dev.merapi.error.ComputeException;
import dev.merapi.internal.runtime.program.LambdaKernel;
import dev.merapi.internal.runtime.program.RuntimeKernel;
import dev.merapi.kernel.KernelBody;
import java.util.Objects;
import java.util.function.IntToLongFunction;

/**
 * Compiled code with the arguments that are set so far. It is immutable, so threads may share it.
 *
 * {@snippet :
 * Kernel fill = program.kernel("fill").withArgument(0, out.pointer()).withArgument(1, 42);
 * queue.launch(Grid.of(out.size()), fill);
 * }
 */
public sealed interface Kernel permits RuntimeKernel {
    /**
     * {@return the PTX, HIP C++ or OpenCL C that a lambda compiles to} It needs no GPU and runs nothing but the static
     * initializers of the lambda's classes. Captured pointers and vectors may belong to any device, such as {@code cpu}.
     * The text is for reading: its form and its kernel's parameters change between releases. Where a kernel has a
     * second version for unusual arguments, such as misaligned pointers, this is the usual one.
     *
     * {@snippet :
     * String ptx = Kernel.source("sm_90", t -> out.set(t.globalIndex(), 2 * in.get(t.globalIndex())));
     * }
     *
     * @param target an architecture of NVIDIA such as {@code sm_90}, one of AMD such as {@code gfx942}, or {@code opencl}
     * @throws ComputeException {@code INVALID_VALUE} for another target; {@code UNSUPPORTED_CODE} as a launch would
     * @since 0.2.0
     */
    static String source(String target, KernelBody body) {
        return LambdaKernel.source(Objects.requireNonNull(target, "target"), Objects.requireNonNull(body, "body"));
    }

    /** {@return its name in its program, or the name of a lambda's kernel} */
    String name();

    /** {@return the number of its arguments} A lambda has none. */
    int argumentCount();

    /**
     * {@return this kernel with one argument set}
     *
     * @param index the argument's position, from 0
     * @param value a pointer, a boxed primitive, or a record for a struct or a vector
     * @throws ComputeException {@code INVALID_ARGUMENT_INDEX}; {@code INVALID_ARGUMENT} for a wrong kind or size
     */
    Kernel withArgument(int index, Object value);

    /**
     * {@return this kernel with one of OpenCL's {@code local} pointer arguments set to so many bytes of shared memory}
     *
     * @throws ComputeException {@code INVALID_ARGUMENT_INDEX}; {@code INVALID_ARGUMENT} for another kind of argument;
     *     {@code INVALID_SIZE} for no bytes, or more than a block has
     */
    Kernel withSharedArgument(int index, int bytes);

    /** {@return the most threads that a block of this kernel can have} */
    int maxBlockSize();

    /** {@return the registers that one thread takes, or 0 if the device does not tell} */
    int registers();

    /** {@return the shared memory that the code itself declares} */
    int staticSharedBytes();

    /**
     * {@return how many such blocks one compute unit runs at once; 0 if the kernel cannot run in them}
     *
     * @throws ComputeException {@code INVALID_VALUE} unless the block has threads and both values are within the
     *     device's limits
     */
    int activeBlocksPerUnit(int blockSize, long dynamicSharedBytes);

    /** {@return the best block size with no dynamic shared memory and no limit} */
    default BlockSuggestion suggestBlockSize() {
        return suggestBlockSize(0, 0);
    }

    /**
     * {@return the largest block size that keeps the most threads running}
     *
     * @param dynamicSharedBytes what each block needs
     * @param limit the largest block size to consider, or 0 for none
     * @throws ComputeException {@code INVALID_VALUE} for a negative value, or if no block fits
     */
    default BlockSuggestion suggestBlockSize(long dynamicSharedBytes, int limit) {
        return suggestBlockSize(_ -> dynamicSharedBytes, limit);
    }

    /**
     * {@return the largest block size that keeps the most threads running}
     *
     * @param dynamicSharedBytes what a block of each size needs
     * @param limit the largest block size to consider, or 0 for none
     * @throws ComputeException {@code INVALID_VALUE} for a negative value, or if no block fits
     */
    BlockSuggestion suggestBlockSize(IntToLongFunction dynamicSharedBytes, int limit);

    /**
     * {@return the most dynamic shared memory with which one unit still runs {@code blocksPerUnit} blocks at once}
     *
     * @throws ComputeException {@code INVALID_VALUE} if it never runs that many
     */
    int availableSharedBytes(int blocksPerUnit, int blockSize);
}

package dev.merapi.internal.runtime.program;

import static dev.merapi.error.ErrorCode.INVALID_ARGUMENT_INDEX;
import static dev.merapi.error.ErrorCode.INVALID_VALUE;

import dev.merapi.error.ComputeException;
import dev.merapi.internal.runtime.lifetime.ContextCore;
import dev.merapi.internal.runtime.queue.Encoder;
import dev.merapi.runtime.BlockSuggestion;
import dev.merapi.runtime.Kernel;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.IntToLongFunction;

/** The questions that every kernel answers alike. */
public abstract sealed class RuntimeKernel implements Kernel permits LambdaKernel, ForeignKernel {
    public final ContextCore core;

    RuntimeKernel(ContextCore core) {
        this.core = core;
    }

    /** The caller is outside the gate. */
    public abstract void launch(Encoder out, GridShape grid);

    /** Asks while the kernel cannot be unloaded. */
    abstract <T> T ask(Function<LoadedKernel, T> question);

    /** The only block size that the kernel runs in, or 0. */
    int requiredBlockSize() {
        return 0;
    }

    /** The dynamic shared memory of a block, if the grid asks for {@code gridBytes}. */
    long withSharedArguments(long gridBytes) {
        return gridBytes;
    }

    final void requireIndex(int index) {
        if (index < 0 || index >= argumentCount()) {
            throw new ComputeException(
                    INVALID_ARGUMENT_INDEX,
                    name() + " has " + argumentCount() + " arguments, and none at index " + index);
        }
    }

    @Override
    public final int maxBlockSize() {
        int most = ask(kernel -> kernel.maxBlockSize);
        return requiredBlockSize() == 0 ? most : Math.min(most, requiredBlockSize());
    }

    @Override
    public final int registers() {
        return ask(kernel -> kernel.driver.registers());
    }

    @Override
    public final int staticSharedBytes() {
        return ask(kernel -> kernel.staticSharedBytes);
    }

    @Override
    public final int activeBlocksPerUnit(int blockSize, long dynamicSharedBytes) {
        requireWithin("the block size", blockSize, 1, core.info().maxBlockSize());
        requireWithin(
                "the dynamic shared memory", dynamicSharedBytes, 0, core.info().sharedBytesPerBlock());
        int blocks = ask(kernel -> kernel.activeBlocks(blockSize, withSharedArguments(dynamicSharedBytes)));
        return requiredBlockSize() == 0 || blockSize == requiredBlockSize() ? blocks : 0;
    }

    @Override
    public final BlockSuggestion suggestBlockSize(IntToLongFunction dynamicSharedBytes, int limit) {
        Objects.requireNonNull(dynamicSharedBytes, "dynamicSharedBytes");
        requireWithin("the limit", limit, 0, Integer.MAX_VALUE);
        int required = requiredBlockSize();
        if (required == 0)
            return ask(
                    kernel -> kernel.suggest(size -> withSharedArguments(dynamicSharedBytes.applyAsLong(size)), limit));
        int blocks = activeBlocksPerUnit(required, dynamicSharedBytes.applyAsLong(required));
        if (blocks == 0 || (limit != 0 && limit < required)) {
            throw new ComputeException(
                    INVALID_VALUE, name() + " runs only in blocks of " + required + " threads, which do not fit");
        }
        return new BestBlock(required, blocks * core.info().units());
    }

    @Override
    public final int availableSharedBytes(int blocksPerUnit, int blockSize) {
        requireWithin("the number of blocks", blocksPerUnit, 1, Integer.MAX_VALUE);
        requireWithin("the block size", blockSize, 1, core.info().maxBlockSize());
        long left = ask(kernel -> kernel.availableSharedBytes(blocksPerUnit, blockSize)) - withSharedArguments(0);
        if (left < 0)
            throw new ComputeException(
                    INVALID_VALUE,
                    "the shared arguments of " + name() + " leave no room for " + blocksPerUnit + " blocks");
        return (int) left;
    }

    private static void requireWithin(String what, long value, long least, long most) {
        if (value < least || value > most) {
            throw new ComputeException(
                    INVALID_VALUE, what + " is " + value + ", but must be from " + least + " to " + most);
        }
    }

    @Override
    public final String toString() {
        return "Kernel[" + name() + "]";
    }
}

package dev.merapi.kernel;

import static dev.merapi.internal.kernel.Invocation.rankInBlock;
import static dev.merapi.internal.kernel.Invocation.threadsInBlock;

import dev.merapi.internal.kernel.Intrinsics;
import dev.merapi.internal.kernel.Pointer;
import dev.merapi.internal.kernel.Space;

/**
 * Reductions and scans over one value from each thread of a block. Every thread of the block must make the call, as it
 * must reach a barrier. They work for every element type and block size, on devices without warps too.
 *
 * <p>The operator need only be associative. It sees the values in the order of the threads: x first, then y, then z.
 * Each call in the code takes shared memory for 32 elements.
 *
 * {@snippet :
 * queue.launch(Grid.blocks(rows, 256), t -> {
 *     float sum = Blocks.reduce(t, matrix.get(t.globalIndex()), Float::sum);
 *     if (t.threadIndex() == 0) rowSums.set(t.blockIndex(), sum);
 * });
 * }
 */
public final class Blocks {
    /** How many warps' totals pass through shared memory at once: all, where 1024 threads form warps of 32. */
    private static final int SLOTS = 32;

    private Blocks() {}

    /** {@return the combination of all threads' values, in every thread} */
    public static <T> T reduce(KernelThread thread, T value, DeviceBinaryOperator<T> operator) {
        return throughWarp(thread, scanWarp(thread, value, operator), warpCount(thread) - 1, operator);
    }

    /** {@return the combination of the values of all earlier threads and this one} */
    public static <T> T inclusiveScan(KernelThread thread, T value, DeviceBinaryOperator<T> operator) {
        int warp = rankInBlock(thread) / thread.warpSize();
        T inWarp = scanWarp(thread, value, operator);
        T earlierWarps = throughWarp(thread, inWarp, warp - 1, operator);
        return warp == 0 ? inWarp : operator.apply(earlierWarps, inWarp);
    }

    /** {@return the combination of {@code initial} and the values of all earlier threads} */
    public static <T> T exclusiveScan(KernelThread thread, T value, T initial, DeviceBinaryOperator<T> operator) {
        int warp = rankInBlock(thread) / thread.warpSize();
        T inWarp = scanWarp(thread, value, operator);
        T earlierLanes = thread.warpSize() == 1 ? inWarp : thread.shuffleUp(inWarp, 1);
        T earlierWarps = throughWarp(thread, inWarp, warp - 1, operator);
        T result = warp == 0 ? initial : operator.apply(initial, earlierWarps);
        return lane(thread) == 0 ? result : operator.apply(result, earlierLanes);
    }

    /** Reads only lower lanes, so a last warp that is not full needs no care. A warp of one never shuffles. */
    private static <T> T scanWarp(KernelThread thread, T value, DeviceBinaryOperator<T> operator) {
        T total = value;
        for (int distance = 1; distance < thread.warpSize(); distance *= 2) {
            T earlier = thread.shuffleUp(total, distance);
            if (lane(thread) >= distance) total = operator.apply(earlier, total);
        }
        return total;
    }

    /** The combination of warps 0 to {@code wanted}, given each warp's scan; {@code inWarp} if there are none. */
    private static <T> T throughWarp(KernelThread thread, T inWarp, int wanted, DeviceBinaryOperator<T> operator) {
        Pointer<T> slots = Pointer.reserve(Space.SHARED, Intrinsics.typeOfValue(inWarp), SLOTS);
        int rank = rankInBlock(thread);
        int warp = rank / thread.warpSize();
        boolean endsWarp = lane(thread) == thread.warpSize() - 1 || rank == threadsInBlock(thread) - 1;
        T running = inWarp;
        T result = inWarp;
        for (int first = 0; first < warpCount(thread); first += SLOTS) {
            int count = Math.min(SLOTS, warpCount(thread) - first);
            if (endsWarp && warp >= first && warp < first + count) slots.setUnchecked(warp - first, inWarp);
            thread.barrier();
            for (int slot = 0; rank == 0 && slot < count; slot++) {
                T total = slots.getUnchecked(slot);
                running = first + slot == 0 ? total : operator.apply(running, total);
                slots.setUnchecked(slot, running);
            }
            thread.barrier();
            if (wanted >= first && wanted < first + count) result = slots.getUnchecked(wanted - first);
            // The next round, or this call's next turn in the caller's loop, overwrites the slots.
            thread.barrier();
        }
        return result;
    }

    private static int lane(KernelThread thread) {
        return rankInBlock(thread) & (thread.warpSize() - 1);
    }

    private static int warpCount(KernelThread thread) {
        return (threadsInBlock(thread) + thread.warpSize() - 1) / thread.warpSize();
    }
}

package dev.merapi.internal.runtime.operation;

import dev.merapi.internal.driver.DeviceInfo;
import dev.merapi.internal.kernel.BlockShape;
import dev.merapi.internal.kernel.Intrinsics;
import dev.merapi.internal.kernel.Invocation;
import dev.merapi.internal.runtime.program.GridShape;
import dev.merapi.internal.runtime.program.KernelLoader;
import dev.merapi.internal.runtime.program.LambdaKernel;
import dev.merapi.internal.runtime.queue.Encoder;
import dev.merapi.kernel.KernelBody;
import dev.merapi.kernel.KernelThread;

/**
 * Launches the library's own kernels. A grid that is too long for the device runs as slices, one after another, whose
 * blocks have their numbers in the whole grid. So a block can still wait for any earlier one.
 */
final class LibraryLaunches {
    private static final int BLOCK_SIZE = 256;

    private LibraryLaunches() {}

    private record Slice(KernelBody whole, int first, int blocks) implements KernelBody {
        @Override
        public void run(KernelThread thread) {
            Intrinsics.numberBlocks(first, blocks);
            whole.run(thread);
        }
    }

    /** Independent threads, in whole blocks. */
    private record Masked(KernelBody body, long threads) implements KernelBody {
        @Override
        public void run(KernelThread thread) {
            if (thread.globalIndex() < threads) body.run(thread);
        }
    }

    static void threads(KernelLoader kernels, Encoder out, DeviceInfo device, long threads, KernelBody body) {
        if (takesAtOnce(device, threads)) {
            LambdaKernel.launch(kernels, out, GridShape.threads(1, threads, 1, 1), BlockShape.ANY, body);
        } else {
            int size = Math.min(BLOCK_SIZE, device.maxBlockSize());
            blocks(
                    kernels,
                    out,
                    device,
                    Math.ceilDiv(threads, size),
                    new BlockShape(size, 0),
                    0,
                    new Masked(body, threads));
        }
    }

    /** The runtime will choose a block of a warp or more, and the last may reach past the threads. */
    private static boolean takesAtOnce(DeviceInfo device, long threads) {
        int warp = device.warpSize();
        return threads <= device.maxBlocks(0, warp) * warp - device.maxBlockSize();
    }

    static void blocks(
            KernelLoader kernels,
            Encoder out,
            DeviceInfo device,
            long blocks,
            BlockShape shape,
            int sharedBytes,
            KernelBody body) {
        GridShape whole = gridOf(blocks, shape, sharedBytes);
        long most = device.maxBlocks(0, shape.threads());
        if (blocks <= most) {
            LambdaKernel.launch(kernels, out, whole, shape, body);
            return;
        }
        for (long first = 0; first < blocks; first += most) {
            Slice slice = new Slice(body, (int) first, (int) blocks);
            LambdaKernel.launch(
                    kernels,
                    out,
                    gridOf(Math.min(most, blocks - first), shape, sharedBytes),
                    new Invocation(slice, shape, whole.x(), 1, 1, sharedBytes));
        }
    }

    private static GridShape gridOf(long blocks, BlockShape shape, int sharedBytes) {
        return GridShape.blocks(1, blocks, 1, 1, shape.threads(), 1, 1).withSharedBytes(sharedBytes);
    }
}

package dev.merapi.internal.primitive.tuned;

import dev.merapi.internal.primitive.Sink;
import dev.merapi.internal.primitive.Source;
import dev.merapi.internal.primitive.tuned.tile.Share;
import dev.merapi.internal.primitive.tuned.tile.Threads;
import dev.merapi.internal.primitive.tuned.tile.Tiling;
import dev.merapi.internal.runtime.operation.Workspace;
import dev.merapi.kernel.KernelBody;
import dev.merapi.kernel.KernelThread;

/** Moves each element to a sink. */
record Transform<T>(Tiling tiling, Source<T> in, Sink<T> out) implements KernelBody {
    static <T> void launch(Workspace work, Tiling tiling, Source<T> in, Sink<T> out) {
        work.launch(tiling.blocks(), tiling.geometry().shape(), 0, new Transform<>(tiling, in, out));
    }

    @Override
    public void run(KernelThread thread) {
        int block = Threads.block();
        if (tiling.isWhole(block)) move(tiling.whole(block));
        else move(tiling.ragged(block));
    }

    private void move(Share share) {
        share.write(out, share.read(in));
    }
}

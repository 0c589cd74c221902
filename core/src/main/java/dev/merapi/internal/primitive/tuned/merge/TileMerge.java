package dev.merapi.internal.primitive.tuned.merge;

import dev.merapi.internal.primitive.Storage;
import dev.merapi.internal.primitive.tuned.tile.Threads;
import dev.merapi.internal.runtime.operation.Workspace;
import dev.merapi.kernel.KernelBody;
import dev.merapi.kernel.KernelThread;
import java.util.function.UnaryOperator;

/** Merges each tile of a path in shared memory, and writes it where its pair lay. */
public record TileMerge<T>(TilePath<T> path, Storage<T> out) implements KernelBody {
    public void launch(Workspace work, UnaryOperator<KernelBody> guard) {
        work.launch(path.seams().tiles(), path.cut().geometry().shape(), 0, guard.apply(this));
    }

    @Override
    public void run(KernelThread thread) {
        TilePath.Window window = path.window(Threads.block());
        if (window.size() == 0) return;
        Merger<T> merger = Merger.reserve(path.cut().geometry(), out.type(), path.order(), window.size());
        merger.load(path.left(), path.right(), window);
        merger.merge(0, 0, window.fromLeft(), window.size());
        merger.store(out, window.start());
    }
}

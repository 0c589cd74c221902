package dev.merapi.internal.driver.cudalike;

import dev.merapi.internal.driver.DriverGraph;
import dev.merapi.internal.driver.DriverQueue;
import dev.merapi.internal.driver.ffi.Scratch;
import java.util.function.Consumer;

/** Commands captured from a stream, as an executable graph. */
final class GpuGraph implements DriverGraph {
    private final Api api;
    private final long instance;

    private GpuGraph(Api api, long instance) {
        this.api = api;
        this.instance = instance;
    }

    /** Only the relaxed mode lets other threads allocate meanwhile, and a capture end on another carrier thread. */
    static GpuGraph capture(GpuContext context, Consumer<DriverQueue> commands) {
        Api api = context.api();
        try (GpuQueue queue = context.newQueue();
                Scratch scratch = new Scratch()) {
            long graph = scratch.word();
            api.call(Call.BEGIN_CAPTURE, queue.nativeHandle(), api.value(Constant.RELAXED_CAPTURE));
            try {
                int status;
                try {
                    commands.accept(queue);
                } finally {
                    status = api.status(Call.END_CAPTURE, queue.nativeHandle(), graph);
                }
                api.check(Call.END_CAPTURE, status);
                return new GpuGraph(api, api.get(Call.INSTANTIATE_GRAPH, Scratch.wordAt(graph), 0));
            } finally {
                if (Scratch.wordAt(graph) != 0) api.release(Call.DESTROY_GRAPH, Scratch.wordAt(graph));
            }
        }
    }

    /** Graphs are the one kind of object that the drivers do not lock themselves. */
    @Override
    public synchronized void replay(DriverQueue queue) {
        api.call(Call.LAUNCH_GRAPH, instance, queue.nativeHandle());
    }

    @Override
    public synchronized void close() {
        api.release(Call.DESTROY_INSTANCE, instance);
    }
}

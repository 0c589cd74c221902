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
            api.call(DriverCall.BEGIN_CAPTURE, queue.nativeHandle(), api.value(DriverConstant.RELAXED_CAPTURE));
            try {
                int status;
                try {
                    commands.accept(queue);
                } finally {
                    status = api.status(DriverCall.END_CAPTURE, queue.nativeHandle(), graph);
                }
                api.check(DriverCall.END_CAPTURE, status);
                return new GpuGraph(api, api.get(DriverCall.INSTANTIATE_GRAPH, Scratch.wordAt(graph), 0));
            } finally {
                if (Scratch.wordAt(graph) != 0) api.release(DriverCall.DESTROY_GRAPH, Scratch.wordAt(graph));
            }
        }
    }

    /** Graphs are the one kind of object that the drivers do not lock themselves. */
    @Override
    public synchronized void replay(DriverQueue queue) {
        api.call(DriverCall.LAUNCH_GRAPH, instance, queue.nativeHandle());
    }

    @Override
    public synchronized void close() {
        api.release(DriverCall.DESTROY_INSTANCE, instance);
    }
}

package dev.merapi.internal.runtime;

import dev.merapi.internal.runtime.operation.Recording;
import dev.merapi.internal.runtime.queue.Encoder;
import dev.merapi.internal.runtime.queue.Resource;
import dev.merapi.runtime.Recorder;
import java.lang.System.Logger.Level;
import java.util.function.Consumer;

/** Collects checked commands. No driver is in a recording state meanwhile, so the user's code may do anything. */
public final class GraphRecorder extends CommandSink implements Recorder {
    private static final ScopedValue<GraphRecorder> CURRENT = ScopedValue.newInstance();

    private final Class<?> code;
    final Recording recording;

    private GraphRecorder(RuntimeContext context, Class<?> code) {
        super(context);
        this.code = code;
        this.recording = new Recording(context.kernels);
    }

    static RuntimeGraph record(RuntimeContext context, Consumer<? super Recorder> recording) {
        GraphRecorder recorder = new GraphRecorder(context, recording.getClass());
        context.hasRecorded = true;
        try {
            ScopedValue.where(CURRENT, recorder).run(() -> recording.accept(recorder));
            Recording.Content content = recorder.recording.end();
            try (var _ = context.core.gate.enter()) {
                return RuntimeGraph.of(context.core, content);
            }
        } catch (Throwable e) {
            recorder.recording.end().owned().forEach(Resource::close);
            throw e;
        }
    }

    /** Warns, once for each piece of code that records on a context, if this thread is inside one. */
    static void noteAlgorithm(RuntimeContext context) {
        if (!CURRENT.isBound() || !CURRENT.get().context.equals(context) || !context.warned.add(CURRENT.get().code))
            return;
        System.getLogger("dev.merapi")
                .log(
                        Level.WARNING,
                        "An algorithm was called inside Context.record. It runs once, now, on its queue, and is not recorded:"
                                + " the graph's replays will not repeat it. To record it, call it on range.on(recorder).");
    }

    void requireOpen() {
        context.core.gate.requireOpen();
        recording.requireOpen();
    }

    @Override
    void encode(Consumer<Encoder> commands) {
        requireOpen();
        commands.accept(recording);
    }
}

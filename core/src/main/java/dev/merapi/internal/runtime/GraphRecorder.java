package dev.merapi.internal.runtime;

import dev.merapi.internal.runtime.queue.Command;
import dev.merapi.internal.runtime.queue.Encoder;
import dev.merapi.internal.runtime.queue.Resource;
import dev.merapi.internal.runtime.queue.Use;
import dev.merapi.runtime.Recorder;
import java.lang.System.Logger.Level;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Collects checked commands. No driver is in a recording state meanwhile, so the user's code may do anything. */
public final class GraphRecorder extends CommandSink implements Recorder {
    private static final ScopedValue<GraphRecorder> CURRENT = ScopedValue.newInstance();

    private final Class<?> code;
    private final List<Command> commands = new ArrayList<>();
    private final List<Resource> snapshots = new ArrayList<>();
    private boolean ended;

    private final Encoder encoder = new Encoder() {
        @Override
        public void submit(Command command) {
            for (Use use : command.uses()) use.verify();
            add(commands, command);
        }

        @Override
        public Use snapshot(MemorySegment bytes) {
            try (var _ = context.core.gate.enter()) {
                Use copy = memories.borrow(memories.queues.transfers(), bytes.byteSize());
                add(snapshots, copy.resource());
                if (copy.bytes() > 0) memories.uploadNow(bytes, copy);
                return copy;
            }
        }

        @Override
        public boolean runsOnce() {
            return false;
        }
    };

    private GraphRecorder(RuntimeContext context, Class<?> code) {
        super(context);
        this.code = code;
    }

    static RuntimeGraph record(RuntimeContext context, Consumer<? super Recorder> recording) {
        GraphRecorder recorder = new GraphRecorder(context, recording.getClass());
        context.hasRecorded = true;
        try {
            ScopedValue.where(CURRENT, recorder).run(() -> recording.accept(recorder));
        } finally {
            recorder.end();
        }
        try (var _ = context.core.gate.enter()) {
            return RuntimeGraph.of(context.core, recorder.commands, recorder.snapshots);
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
                                + " the graph's replays will not repeat it. A graph holds only the commands given to its Recorder.");
    }

    private synchronized void end() {
        ended = true;
    }

    private synchronized void requireOpen() {
        if (ended) throw new IllegalStateException("the recording has ended");
    }

    private synchronized <T> void add(List<T> list, T element) {
        requireOpen();
        list.add(element);
    }

    @Override
    void encode(Consumer<Encoder> commands) {
        context.core.gate.requireOpen();
        requireOpen();
        commands.accept(encoder);
    }
}

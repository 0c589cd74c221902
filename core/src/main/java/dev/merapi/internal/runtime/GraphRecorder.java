package dev.merapi.internal.runtime;

import dev.merapi.internal.driver.Placement;
import dev.merapi.internal.kernel.ElementType;
import dev.merapi.internal.kernel.Pointer;
import dev.merapi.runtime.Recorder;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Collects checked commands. No driver is in a recording state meanwhile, so the user's code may do anything. */
public final class GraphRecorder extends CommandSink implements Recorder {
    private final List<Command> commands = new ArrayList<>();
    private final List<Resource> snapshots = new ArrayList<>();
    private boolean ended;

    private GraphRecorder(RuntimeContext context) {
        super(context);
    }

    static RuntimeGraph record(RuntimeContext context, Consumer<? super Recorder> recording) {
        GraphRecorder recorder = new GraphRecorder(context);
        try {
            recording.accept(recorder);
        } finally {
            recorder.end();
        }
        try (var _ = context.gate.enter()) {
            return RuntimeGraph.of(context, recorder.commands, recorder.snapshots);
        }
    }

    private synchronized void end() {
        ended = true;
    }

    @Override
    synchronized void requireOpen() {
        if (ended) throw new IllegalStateException("the recording has ended");
    }

    @Override
    synchronized void submit(Command command) {
        requireOpen();
        for (Use use : command.uses()) use.verify();
        commands.add(command);
    }

    @Override
    synchronized Use snapshot(MemorySegment bytes) {
        requireOpen();
        Pointer<Byte> copy = context.pool
                .allocate(context.transfers(), ElementType.BYTE, bytes.byteSize(), Placement.DEVICE, false)
                .pointer();
        Use whole = Extents.ofBounds(context, copy, true);
        snapshots.add(whole.resource());
        if (whole.bytes() > 0) context.uploadNow(bytes, whole);
        return whole;
    }

    @Override
    void release(Use snapshot) {}
}

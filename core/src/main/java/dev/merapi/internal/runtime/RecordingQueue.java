package dev.merapi.internal.runtime;

import static dev.merapi.error.ErrorCode.INVALID_VALUE;

import dev.merapi.error.ComputeException;
import dev.merapi.internal.runtime.operation.Operation;
import dev.merapi.internal.runtime.operation.Recording;
import dev.merapi.internal.runtime.queue.Encoder;
import dev.merapi.kernel.DevicePtr;
import dev.merapi.runtime.Allocation;
import dev.merapi.runtime.CommandQueue;
import dev.merapi.runtime.Context;
import dev.merapi.runtime.Event;
import dev.merapi.runtime.Graph;
import dev.merapi.runtime.MemoryKind;
import dev.merapi.runtime.Recorder;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * The queue of a range that is on a recorder. So stages keep the recorder as they keep any queue, and code that launches
 * its own kernels on a range's queue is recorded too.
 */
public final class RecordingQueue extends CommandSink implements CommandQueue {
    /** The range's queue before, whose waits stand for the replays that write the range. */
    final RuntimeQueue home;

    private final GraphRecorder recorder;

    private RecordingQueue(GraphRecorder recorder, RuntimeQueue home) {
        super(recorder.context);
        this.recorder = recorder;
        this.home = home;
    }

    /** The queue that a range on {@code queue} has on a recorder. */
    public static RecordingQueue of(Recorder recorder, CommandQueue queue) {
        GraphRecorder own = (GraphRecorder) Objects.requireNonNull(recorder, "recorder");
        own.requireOpen();
        if (!own.context.equals(queue.context()))
            throw new ComputeException(INVALID_VALUE, "the recorder belongs to another context than the range");
        return new RecordingQueue(own, RuntimeQueue.homeOf(queue));
    }

    public Recorder recorder() {
        return recorder;
    }

    /** Throws {@code IllegalStateException} if the recording has ended. */
    public void requireOpen() {
        recorder.requireOpen();
    }

    /** Records one call of an algorithm, as {@link Recording#record} does. */
    public void record(Consumer<Operation> call) {
        requireOpen();
        recorder.recording.record(call);
    }

    @Override
    void encode(Consumer<Encoder> commands) {
        recorder.encode(commands);
    }

    @Override
    public Context context() {
        return context;
    }

    /** It has nothing to free. */
    @Override
    public void close() {}

    static ComputeException refusal(String what) {
        return new ComputeException(
                INVALID_VALUE,
                what + " cannot be recorded, and this queue stands for a recorder; use a queue of the context, before"
                        + " or after a replay");
    }

    @Override
    public <T> Allocation<T> allocate(Class<T> type, long count, MemoryKind kind) {
        throw refusal("allocate");
    }

    @Override
    public void closeAllocations() {
        throw refusal("closeAllocations");
    }

    @Override
    public void copy(MemorySegment source, DevicePtr<?> target) {
        throw refusal("copy with a MemorySegment");
    }

    @Override
    public void copy(DevicePtr<?> source, MemorySegment target) {
        throw refusal("copy with a MemorySegment");
    }

    @Override
    public void copyAsync(MemorySegment source, DevicePtr<?> target) {
        throw refusal("copyAsync");
    }

    @Override
    public CompletableFuture<Void> copyAsync(DevicePtr<?> source, MemorySegment target) {
        throw refusal("copyAsync");
    }

    @Override
    public void prefetch(DevicePtr<?> memory, long count, MemoryKind destination) {
        throw refusal("prefetch");
    }

    @Override
    public void replay(Graph graph) {
        throw refusal("replay");
    }

    @Override
    public Event mark() {
        throw refusal("mark");
    }

    @Override
    public void waitFor(Event event) {
        throw refusal("waitFor");
    }

    @Override
    public void finish() {
        throw refusal("finish");
    }

    @Override
    public long nativeHandle() {
        throw refusal("nativeHandle");
    }
}

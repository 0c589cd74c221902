package dev.merapi.internal.algorithm;

import dev.merapi.error.ComputeException;
import dev.merapi.error.ErrorCode;
import dev.merapi.internal.kernel.ElementType;
import dev.merapi.internal.primitive.Primitives;
import dev.merapi.internal.primitive.Sink;
import dev.merapi.internal.primitive.Source;
import dev.merapi.internal.primitive.Stored;
import dev.merapi.internal.primitive.portable.Passes;
import dev.merapi.internal.primitive.portable.PortablePrimitives;
import dev.merapi.internal.primitive.tuned.TunedPrimitives;
import dev.merapi.internal.runtime.RuntimeQueue;
import dev.merapi.internal.runtime.operation.Workspace;
import dev.merapi.runtime.CommandQueue;
import java.util.ArrayList;
import java.util.List;

/** One operation on a queue: its workspace, its primitives, and its order with the other queues that it touches. */
final class Call implements AutoCloseable {
    private final CommandQueue queue;
    private final List<CommandQueue> others;
    private final Workspace work;

    private Call(CommandQueue queue, List<CommandQueue> others) {
        this.queue = queue;
        this.others = others;
        this.work = RuntimeQueue.of(queue).workspace();
    }

    static Call on(CommandQueue queue, Footprint.Holder... touched) {
        List<CommandQueue> others = new ArrayList<>(0);
        for (Footprint.Holder holder : touched) {
            for (Footprint footprint : holder.footprints()) {
                CommandQueue other = footprint.queue();
                if (other.equals(queue) || others.contains(other)) continue;
                if (!other.context().equals(queue.context())) {
                    throw new ComputeException(
                            ErrorCode.INVALID_ACCESS,
                            "the ranges of a call belong to different contexts; copy between them with CommandQueue.copy");
                }
                others.add(other);
                queue.waitFor(other.mark());
            }
        }
        return new Call(queue, others);
    }

    /** A part of this call, whose scratch returns when it closes. */
    Call nested() {
        return new Call(queue, List.of());
    }

    Workspace work() {
        return work;
    }

    Passes passes() {
        return Passes.of(work);
    }

    Primitives primitives() {
        Primitives portable = new PortablePrimitives(work);
        return TunedPrimitives.suits(work.device()) ? new TunedPrimitives(work, portable) : portable;
    }

    <T> Stored<T> scratch(ElementType<T> type, long count) {
        return Stored.of(work.scratch(type, count), count);
    }

    /** {@link Primitives#transform}, for a count that may be 0. */
    <T> void transform(Source<T> in, long count, Sink<T> out) {
        if (count > 0) primitives().transform(in, count, out);
    }

    /** {@link Primitives#compact}, for a count that may be 0. */
    <T> long compact(Source<T> in, long count, ElementType<T> type, Sink<T> out) {
        return count == 0 ? 0 : primitives().compact(in, count, type, out);
    }

    @Override
    public void close() {
        work.close();
        for (CommandQueue other : others) other.waitFor(queue.mark());
    }
}

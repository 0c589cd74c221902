package dev.merapi.internal.runtime;

import dev.merapi.error.ComputeException;
import dev.merapi.internal.runtime.fault.Fault;
import dev.merapi.internal.runtime.fault.Outcome;
import dev.merapi.internal.runtime.lifetime.Gate;
import dev.merapi.internal.runtime.lifetime.Waits;
import dev.merapi.internal.runtime.queue.Queues;
import dev.merapi.internal.runtime.queue.Resource;
import dev.merapi.internal.runtime.queue.Sequencer;
import dev.merapi.internal.runtime.queue.Use;
import dev.merapi.internal.runtime.queue.Verdicts;
import dev.merapi.runtime.Event;
import java.lang.ref.Reference;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A timed driver event, which is released when it is unreachable. It keeps its queue reachable. */
public final class RuntimeEvent extends Resource implements Event {
    private final RuntimeQueue owner;
    private final Sequencer queue;
    private final Sequencer.Mark mark;

    RuntimeEvent(RuntimeQueue owner, Sequencer.Mark mark) {
        super(owner.context.core, "event", _ -> mark.event().close(), false);
        this.owner = owner;
        this.queue = mark.queue();
        this.mark = mark;
    }

    /** Makes a queue of the same context wait for this. */
    void holdUp(Sequencer waiter) {
        Use.of(this).pinned(() -> {
            waiter.waitFor(mark);
            return this;
        });
    }

    @Override
    public boolean isDone() {
        try (var _ = core.gate.enter()) {
            if (!queue.hasPassed(mark.number()) && mark.event().isDone()) queue.notePassed(mark.number());
            return queue.hasPassed(mark.number());
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    @Override
    public void await() {
        Fault fault;
        try (var _ = core.gate.enter()) {
            reach();
            fault = verdicts().settle(queue, Thread.currentThread(), mark.number());
        } catch (ComputeException e) {
            throw core.loss.seen(e);
        }
        Queues.throwIfAny(fault);
    }

    private Verdicts verdicts() {
        return owner.memories.queues.verdicts;
    }

    private void reach() {
        try {
            if (!queue.hasPassed(mark.number())) Waits.on(mark.event());
            queue.notePassed(mark.number());
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    @Override
    public CompletableFuture<Void> future() {
        return then(maker -> verdicts().settle(queue, maker, mark.number()), () -> {}, () -> {});
    }

    /**
     * A future that gives the host the value of a command before this event.
     *
     * @param give runs unless there is a fault
     * @param atLast runs in any case
     */
    CompletableFuture<Void> futureOf(@Nullable Outcome value, Runnable give, Runnable atLast) {
        return then(maker -> verdicts().take(queue, maker, mark.number(), value), give, atLast);
    }

    /**
     * The future stands in for the thread that makes it. The context stays open until both steps have run, but not for the
     * future's dependents, which may close it. A future that was cancelled or has timed out stops neither step, and leaves a
     * fault to the next wait.
     */
    private CompletableFuture<Void> then(Function<Thread, @Nullable Fault> takeFault, Runnable give, Runnable atLast) {
        Gate.Pass pass = core.gate.enter();
        Thread maker = Thread.currentThread();
        CompletableFuture<Void> future = new CompletableFuture<>();
        Thread.startVirtualThread(() -> {
            try {
                Fault fault;
                try (pass) {
                    try {
                        reach();
                        fault = future.isDone() ? null : takeFault.apply(maker);
                        if (fault == null) give.run();
                    } finally {
                        atLast.run();
                    }
                }
                if (fault == null) future.complete(null);
                else if (!future.completeExceptionally(fault.exception()))
                    verdicts().putBack(queue, maker, mark.number(), fault);
            } catch (RuntimeException | Error e) {
                future.completeExceptionally(e instanceof ComputeException refusal ? core.loss.seen(refusal) : e);
            }
        });
        return future;
    }

    @Override
    public Duration since(Event start) {
        RuntimeEvent earlier = (RuntimeEvent) Objects.requireNonNull(start, "start");
        try (var _ = core.gate.enter()) {
            core.requireOwn(earlier.core, "event");
            earlier.await();
            await();
            return Duration.ofNanos(mark.event().nanosSince(earlier.mark.event()));
        } finally {
            Reference.reachabilityFence(this);
            Reference.reachabilityFence(earlier);
        }
    }
}

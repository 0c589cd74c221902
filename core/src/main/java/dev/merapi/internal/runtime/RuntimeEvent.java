package dev.merapi.internal.runtime;

import dev.merapi.error.ComputeException;
import dev.merapi.internal.driver.DriverEvent;
import dev.merapi.runtime.Event;
import java.lang.ref.Reference;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;

/** A timed driver event, which is released when it is unreachable. */
public final class RuntimeEvent extends Resource implements Event {
    private final Sequencer queue;
    private final DriverEvent event;
    private final long number;

    RuntimeEvent(RuntimeContext context, Sequencer queue, Sequencer.Mark mark) {
        super(context, "event", _ -> mark.event().close());
        this.queue = queue;
        this.event = mark.event();
        this.number = mark.number();
    }

    Command asBarrier() {
        return Command.of(
                null,
                waiter -> Use.of(this).holding(() -> {
                    waiter.waitFor(event);
                    return this;
                }));
    }

    @Override
    public boolean isDone() {
        try (var _ = context.gate.enter()) {
            if (!queue.hasPassed(number) && event.isDone()) queue.notePassed(number);
            return queue.hasPassed(number);
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    @Override
    public void await() {
        try (var _ = context.gate.enter()) {
            awaitInGate();
        }
    }

    private void awaitInGate() {
        try {
            reach();
            queue.reportFaults();
        } catch (ComputeException e) {
            throw context.loss.seen(e);
        }
    }

    private void reach() {
        try {
            if (!queue.hasPassed(number)) Waits.on(event);
            queue.notePassed(number);
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    @Override
    public CompletableFuture<Void> future() {
        return thenInGate(() -> {}, () -> {});
    }

    /**
     * The context stays open until both steps have run, but not for the future's dependents, which may close it. A future
     * that was cancelled or has timed out stops neither step, and leaves a fault to the next wait.
     *
     * @param then runs unless the wait fails
     * @param atLast runs in any case
     */
    CompletableFuture<Void> thenInGate(Runnable then, Runnable atLast) {
        Gate.Pass pass = context.gate.enter();
        Thread maker = Thread.currentThread();
        CompletableFuture<Void> future = new CompletableFuture<>();
        Thread.startVirtualThread(() -> settle(future, maker, pass, then, atLast));
        return future;
    }

    private void settle(CompletableFuture<Void> future, Thread maker, Gate.Pass pass, Runnable then, Runnable atLast) {
        Throwable fault;
        try (pass) {
            try {
                reach();
                fault = future.isDone() ? null : queue.takeFault(maker, number);
                if (fault == null) then.run();
            } finally {
                atLast.run();
            }
        } catch (RuntimeException | Error e) {
            future.completeExceptionally(e instanceof ComputeException refusal ? context.loss.seen(refusal) : e);
            return;
        }
        if (fault == null) future.complete(null);
        else if (!future.completeExceptionally(KernelFaults.forThisWait(fault))) queue.putBack(fault);
    }

    @Override
    public Duration since(Event start) {
        RuntimeEvent earlier = (RuntimeEvent) Objects.requireNonNull(start, "start");
        try (var _ = context.gate.enter()) {
            context.requireOwn(earlier.context, "event");
            earlier.awaitInGate();
            awaitInGate();
            return Duration.ofNanos(event.nanosSince(earlier.event));
        } finally {
            Reference.reachabilityFence(this);
            Reference.reachabilityFence(earlier);
        }
    }
}

package dev.merapi.internal.runtime.queue;

import dev.merapi.internal.runtime.fault.Epochs;
import dev.merapi.internal.runtime.fault.Outcome;
import dev.merapi.internal.runtime.lifetime.ContextCore;
import dev.merapi.internal.runtime.lifetime.Positions;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** One context's order of reads and writes. Each command takes its place in it at once, under the context's lock. */
final class Order {
    final ContextCore core;
    final Epochs epochs = new Epochs();

    /** How often a vector has changed its size or moved. */
    volatile long reshapes;

    private long ticks;
    private int claimants;

    Order(ContextCore core) {
        this.core = core;
    }

    /**
     * What a command needs before it goes to the driver.
     *
     * @param after the commands of other queues that it must wait for
     * @param readsFrom the last command of its own queue by which an algorithm wrote what it only reads, or 0
     */
    record Admission(@Nullable Positions after, long readsFrom, Reporter reporter) {}

    /** Null if the command must first wait: for its {@linkplain Attempt#awaitTurn turn}, or for room in the status. */
    @Nullable
    Admission admit(Sequencer queue, long number, Command command, Attempt attempt, boolean waited) {
        Use[] uses = command.uses();
        synchronized (core.lock) {
            if (queue.reporting.isFull() || !attempt.mayBegin(uses)) return null;
            boolean owed = true;
            boolean stained = false;
            for (Use use : uses) {
                use.verify();
                owed &= use.access() != Access.CREATE;
                stained |= use.tracked()
                        && use.access().reads()
                        && !use.traffic().stains.isEmpty();
            }
            boolean speaks = command.speakers().length > 0;
            Outcome outcome = speaks || stained ? new Outcome(queue, number, epochs.now(), owed) : null;
            Positions after = null;
            long readsFrom = 0;
            for (Use use : uses) {
                after = afterBirth(use.resource(), queue, after);
                if (!use.tracked() || use.access() == Access.NONE) continue;
                Traffic traffic = use.traffic();
                after = traffic.predecessors(use, queue, attempt.ordered, after);
                if (use.access() == Access.READ) readsFrom = Math.max(readsFrom, traffic.lastOrderedWrite(use, queue));
                if (outcome != null && use.access().reads()) traffic.stains.read(use.address(), use.end(), outcome);
            }
            if (outcome != null && !speaks && !outcome.hasInputs()) outcome = null;
            long tick = tick();
            for (Use use : uses) {
                use.resource().lifetime.use(queue, number);
                if (!use.tracked() || use.access() == Access.NONE) continue;
                use.traffic().record(use, queue, number, attempt.ordered && !queue.equals(use.movedTo()));
                if (use.access().writes()) write(use, outcome, tick);
            }
            attempt.outcome = outcome;
            attempt.admitted(tick, waited);
            return new Admission(after, readsFrom, queue.reporting.begin(outcome, command));
        }
    }

    private static @Nullable Positions afterBirth(Resource resource, Sequencer queue, @Nullable Positions after) {
        Sequencer birth = resource.birthQueue;
        if (birth == null || birth.equals(queue)) return after;
        if (birth.hasPassed(resource.birthNumber)) {
            resource.birthQueue = null;
            return after;
        }
        Positions more = after == null ? new Positions() : after;
        more.add(birth, resource.birthNumber);
        return more;
    }

    /** Under the lock: notes a write, by the host or by a sound command if there is no outcome. */
    static void write(Use use, @Nullable Outcome outcome, long tick) {
        Traffic traffic = use.traffic();
        traffic.writtenAt = tick;
        if (use.access() == Access.OVERWRITE) traffic.stains.overwrite(use.address(), use.end(), outcome);
        if (outcome == null || use.access() == Access.MOVE) return;
        if (use.access() == Access.CREATE) traffic.stains.create(use.address(), use.end(), outcome);
        else traffic.stains.write(use.address(), use.end(), outcome);
    }

    /** Under the lock: a number above all earlier ones. */
    long tick() {
        return ++ticks;
    }

    long countReshape() {
        long count = reshapes + 1;
        reshapes = count;
        return count;
    }

    /** Under the lock, which it gives up while it waits. An interrupt does not end the wait. */
    void awaitClaims(BooleanSupplier granted) {
        boolean interrupted = false;
        claimants++;
        while (!granted.getAsBoolean()) {
            try {
                core.lock.wait();
            } catch (InterruptedException _) {
                interrupted = true;
            }
        }
        claimants--;
        if (interrupted) Thread.currentThread().interrupt();
    }

    void wakeClaimants() {
        if (claimants > 0) core.lock.notifyAll();
    }
}

package dev.merapi.internal.runtime.queue;

import dev.merapi.error.ComputeException;
import dev.merapi.internal.driver.DriverEvent;
import dev.merapi.internal.driver.DriverQueue;
import dev.merapi.internal.profile.QueueProfile;
import dev.merapi.internal.runtime.lifetime.Closing;
import dev.merapi.internal.runtime.lifetime.ContextCore;
import dev.merapi.internal.runtime.lifetime.Positions;
import dev.merapi.internal.runtime.lifetime.Progress;
import dev.merapi.internal.runtime.lifetime.Waits;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * A driver's queue whose commands are numbered from 1. A resource remembers the numbers of its last uses, so tracking
 * costs no event and no driver call. Callers are inside the context's gate.
 */
public final class Sequencer implements Progress {
    /** Keeps the backlog of followings as short as that of the device. */
    private static final int FOLLOWINGS_BETWEEN_POLLS = 256;

    final Reporting reporting;
    final QueueProfile profile;
    private final Queues queues;
    final ContextCore core;
    private final DriverQueue driver;
    private final Checkpoints checkpoints;
    private final UploadRing ring;
    private final Watchdog watchdog;

    /** Held while a command is numbered and issued. Its holder waits only for commands that were admitted before. */
    private final ReentrantLock issuing = new ReentrantLock();

    /** Held by the one thread that drains the queue. It is taken before {@link #issuing}. */
    private final ReentrantLock waiting = new ReentrantLock();

    private final AtomicLong numbered = new AtomicLong();
    private final AtomicLong issued = new AtomicLong();
    private final AtomicLong completed = new AtomicLong();

    /** The commands of other queues that this one has been made to wait for. It is replaced, and never changed. */
    private volatile Positions followed = new Positions();

    /** What was {@link #followed} from which command on, for as long as that has not passed. */
    private final Queue<Following> followings = new ConcurrentLinkedQueue<>();

    private record Following(long number, Positions positions) {}

    /** The last calls on other queues that wrote the ranges of this one. The context's lock guards it. */
    private volatile @Nullable Positions guests;

    private int followCount;
    private volatile long lastPoller;
    private volatile boolean opaque;
    private volatile boolean closed;

    Sequencer(Queues queues, boolean runsKernels) {
        this.queues = queues;
        this.core = queues.core;
        this.driver = core.driver.newQueue();
        try {
            QueueStatus status = runsKernels ? new QueueStatus(queues.heap, driver, this::drain) : null;
            this.reporting = new Reporting(this, queues, status);
        } catch (RuntimeException e) {
            driver.close();
            throw e;
        }
        this.profile = new QueueProfile(core.device.name(), driver);
        this.checkpoints = new Checkpoints(driver, this::notePassed);
        this.ring = new UploadRing(queues.heap);
        this.watchdog = new Watchdog(reporting);
    }

    /** Queues a command on the runtime's own memory, and gives its number. */
    public long submit(Command command) {
        return submit(command, new Attempt(queues.order, false));
    }

    /** Queues a command, and gives its number. */
    public long submit(Command command, Attempt attempt) {
        if (command.mayHang() && !reporting.isLive()) {
            // Nothing could end it later, so it must be known now whether what it reads is spoilt.
            await(last());
            queues.verdicts.collect(this);
        }
        for (boolean waited = false; ; waited |= attempt.awaitTurn(command.uses())) {
            long number = trySubmit(command, attempt, waited);
            if (number != 0) {
                if (command.readsHost()) await(number);
                return number;
            }
            makeRoom();
        }
    }

    private long trySubmit(Command command, Attempt attempt, boolean waited) {
        issuing.lock();
        long number = numbered.getPlain() + 1;
        try {
            requireOpen();
            numbered.setRelease(number);
            for (Use use : command.uses()) {
                if (use.resource().isForeign()) queues.noteForeignUse(this);
            }
            Reporter reporter = queues.order.admit(this, number, command, attempt, waited);
            if (reporter == null) return 0;
            prepare(number, command, reporter);
            reporter.issue(command, driver);
            return number;
        } catch (ComputeException e) {
            throw core.loss.seen(e);
        } finally {
            issued.setRelease(numbered.getPlain());
            issuing.unlock();
            Reference.reachabilityFence(command);
        }
    }

    private void prepare(long number, Command command, Reporter reporter) {
        // Readers on other queues will want the write, and must not have to wait for this reader too.
        boolean hidesWrite = reporter.readsFrom > checkpoints.latest() && !hasPassed(reporter.readsFrom);
        boolean polls = command.polls();
        boolean needed = polls || reporter.isWatched || reporter.wantsCheckpoint;
        if ((needed || (hidesWrite && queues.areSeveral())) && !hasPassed(number - 1))
            checkpoints.set(number - 1, followed, !needed);
        if (polls) lastPoller = number;
        if (reporter.isWatched && reporting.isLive()) watchdog.start();
        Positions after = reporter.after;
        if (after != null) {
            for (int i = 0; i < after.size(); i++) waitInDriver(number, (Sequencer) after.queue(i), after.number(i));
        }
        if (reporter.clearsClaim || reporter.setsClaim || reporter.setsReplaySlot)
            reporting.status().prepare(reporter, driver);
    }

    /** Waits until there is a slot for another command. */
    private void makeRoom() {
        long oldest = reporting.oldestIfCrowded();
        if (oldest != 0) await(oldest);
        Waits.until(() -> !reporting.isInterrupting());
        queues.verdicts.collect(this);
        reporting.takeOutputIfInTheWay();
    }

    /** Makes later commands wait, on the device, for a command of another queue. */
    public void follow(Sequencer other, long number) {
        if (other.equals(this) || other.hasPassed(number)) return;
        submit(Command.of(null, (_, _) -> waitInDriver(numbered.getPlain(), other, number)));
    }

    /** Notes a call that has written a range of this queue. */
    public void noteGuest(Sequencer other, long number) {
        synchronized (core.lock) {
            Positions all = Objects.requireNonNullElseGet(guests, Positions::new);
            all.add(other, number);
            guests = all;
        }
    }

    /** Makes the end of this queue stand for the calls that have written its ranges too. */
    public void followGuests() {
        if (guests == null) return;
        Positions all;
        synchronized (core.lock) {
            all = Objects.requireNonNullElseGet(guests, Positions::new).copy();
            if (all.precede(this)) guests = null;
        }
        for (int i = 0; i < all.size(); i++) followUnlessClosed((Sequencer) all.queue(i), all.number(i));
    }

    /** {@link #follow}, for a queue that its user may have closed. */
    public void followUnlessClosed(Sequencer other, long number) {
        try {
            follow(other, number);
        } catch (IllegalStateException e) {
            if (!closed) throw e;
        }
    }

    private void waitInDriver(long own, Sequencer other, long number) {
        if (other.hasPassed(number) || followed.of(other) >= number) return;
        try (Checkpoints.Checkpoint checkpoint = other.checkpointFrom(number)) {
            // Only a queue that has run dry has none.
            if (checkpoint != null)
                waitInDriver(own, new Mark(other, checkpoint.event, checkpoint.number, checkpoint.implies));
        }
    }

    private void waitInDriver(long own, Mark mark) {
        driver.waitFor(mark.event());
        if (mark.queue().mayBeStuck()) lastPoller = own;
        Positions more = followed.copy();
        more.addAll(mark.implies());
        more.add(mark.queue(), mark.number());
        followed = more;
        followings.add(new Following(own, more));
        if (++followCount % FOLLOWINGS_BETWEEN_POLLS == 0) {
            checkpoints.set(own - 1, followed, false);
            checkpoints.dropDone();
        }
    }

    private Checkpoints.@Nullable Checkpoint checkpointFrom(long number) {
        if (checkpoints.latest() < number) {
            awaitIssued(number);
            // What it follows is read first: a command has told the driver to wait before it says so here.
            Positions implies = followed;
            checkpoints.set(issued.get(), implies, false);
        }
        return checkpoints.from(number);
    }

    private void awaitIssued(long number) {
        if (issued.get() < number) Waits.until(() -> issued.get() >= number);
    }

    /**
     * An event, with the number of the command that it is.
     *
     * @param implies the commands of other queues that have run when it is done
     */
    public record Mark(Sequencer queue, DriverEvent event, long number, Positions implies) {}

    public Mark mark(boolean timed) {
        issuing.lock();
        try {
            requireOpen();
            return new Mark(this, driver.mark(timed), skipNumber(), followed);
        } finally {
            issuing.unlock();
        }
    }

    private long skipNumber() {
        long number = numbered.getPlain() + 1;
        numbered.setRelease(number);
        issued.setRelease(number);
        return number;
    }

    /** Makes later commands wait for a mark, whose event the caller keeps open. */
    public void waitFor(Mark mark) {
        submit(Command.of(null, (_, _) -> waitInDriver(numbered.getPlain(), mark)));
    }

    /** Queues a copy of at most {@link UploadRing#LARGEST} bytes, which are read now. */
    public void uploadSmall(MemorySegment source, LongFunction<Command> copyFrom, Attempt attempt) {
        ring.upload(this, source, copyFrom, attempt);
    }

    @Override
    public long last() {
        if (!opaque) return numbered.get();
        issuing.lock();
        try {
            return closed ? numbered.get() : skipNumber();
        } finally {
            issuing.unlock();
        }
    }

    @Override
    public boolean hasPassed(long number) {
        return completed.get() >= number;
    }

    long lastPassed() {
        return completed.get();
    }

    /** Notes that a command has run. Whoever learns that also learns it of all that the command waited for. */
    public void notePassed(long number) {
        if (!followings.isEmpty()) noteImplied(number);
        for (long seen = completed.get(); seen < number && !completed.compareAndSet(seen, number); )
            seen = completed.get();
    }

    private void noteImplied(long number) {
        for (Following next = followings.peek(); next != null && next.number() <= number; next = followings.peek()) {
            Positions positions = next.positions();
            for (int i = 0; i < positions.size(); i++) {
                ((Sequencer) positions.queue(i)).completed.accumulateAndGet(positions.number(i), Math::max);
            }
            followings.remove(next);
        }
    }

    /** Whether a use would wait for nothing, as far as is known. */
    public boolean isIdleFor(Use use) {
        return hasPassed(last()) && use.resource().lifetime.lastUses().precede(this);
    }

    /** Whether it holds a kernel that polls, or waits for one. That may wait for the very thread that asks. */
    boolean mayBeStuck() {
        return !hasPassed(lastPoller);
    }

    @Override
    public void poll() {
        if (hasPassed(numbered.get()) || !issuing.tryLock()) return;
        try {
            if (closed) return;
            if (driver.isIdle()) notePassed(numbered.get());
            else checkpoints.dropDone();
        } finally {
            issuing.unlock();
        }
    }

    /** Asks the driver which checkpoints are done, also while a launch is held up in it. */
    void learnProgress() {
        checkpoints.dropDone();
        poll();
    }

    /** Waits for a command, and for want of a checkpoint, for those that are queued behind it. */
    @Override
    public void await(long number) {
        if (hasPassed(number) || awaitCheckpoint(number)) return;
        waiting.lock();
        try {
            if (hasPassed(number) || awaitCheckpoint(number)) return;
            awaitIssued(number);
            drainIssued();
        } finally {
            waiting.unlock();
        }
    }

    private boolean awaitCheckpoint(long number) {
        if (checkpoints.latest() < number) return false;
        try (Checkpoints.Checkpoint checkpoint = checkpoints.from(number)) {
            if (checkpoint == null) return false;
            Waits.on(checkpoint.event);
            notePassed(checkpoint.number);
            return true;
        }
    }

    void drainIssued() {
        long last = issued.get();
        drain();
        notePassed(last);
    }

    private void drain() {
        if (!Thread.currentThread().isVirtual()) {
            driver.finish();
            return;
        }
        try (DriverEvent end = driver.mark(false)) {
            Waits.on(end);
        }
    }

    /** Uses the driver's queue while no command can be issued, unless it is closed. */
    void exclusively(Consumer<DriverQueue> work) {
        issuing.lock();
        try {
            if (!closed) work.accept(driver);
        } finally {
            issuing.unlock();
        }
    }

    /** Notes that this queue may touch any memory, through wrapped addresses or a native library. */
    void becomeOpaque() {
        if (opaque) return;
        opaque = true;
        core.lifetimes.noteOpaque(this);
    }

    public boolean isOpaque() {
        return opaque;
    }

    public long nativeHandle() {
        requireOpen();
        followGuests();
        becomeOpaque();
        return driver.nativeHandle();
    }

    @Override
    public boolean isClosed() {
        return closed;
    }

    public void requireOpen() {
        if (closed) throw new IllegalStateException("the queue is closed");
    }

    /** Finishes, and frees the queue whatever happens. Its faults stay in its inbox. Tells whether it was open. */
    boolean close(Closing steps) {
        waiting.lock();
        issuing.lock();
        try {
            if (closed) return false;

            steps.run(() -> reporting.readAll(driver));
            steps.run(profile::flush);
            // Before the flag, since whoever sees that forgets this queue's uses.
            notePassed(Long.MAX_VALUE);
            steps.run(reporting::close);
            closed = true;
            steps.run(checkpoints::close);
            steps.run(profile::close);
            steps.run(() -> Waits.blockingRun(driver::close));
        } finally {
            issuing.unlock();
            waiting.unlock();
        }
        steps.run(ring::close);
        return true;
    }
}

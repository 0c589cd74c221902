package dev.merapi.internal.runtime;

import dev.merapi.error.ComputeException;
import dev.merapi.internal.driver.DriverEvent;
import dev.merapi.internal.driver.DriverQueue;
import dev.merapi.internal.profile.Activity;
import dev.merapi.internal.profile.Profiler;
import dev.merapi.internal.profile.QueueProfile;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * A driver's queue whose commands are numbered from 1. A resource remembers the number of its last use, so tracking
 * costs no event and no driver call. Callers are inside the context's gate.
 */
final class Sequencer {
    private final RuntimeContext context;
    private final DriverQueue driver;
    private final QueueProfile profile;
    /** Null for the runtime's own queue, which runs no kernels. */
    private final @Nullable QueueStatus status;

    private final PendingFaults faults = new PendingFaults();
    private final UploadRing ring;

    /** Held while a command is numbered and issued. */
    private final ReentrantLock issuing = new ReentrantLock();
    /** Held by the one thread that waits in the driver. It is taken before {@link #issuing}. */
    private final ReentrantLock waiting = new ReentrantLock();

    private final AtomicLong submitted = new AtomicLong();
    private final AtomicLong completed = new AtomicLong();
    /** No command up to this one has anything to report. */
    private volatile long quietThrough;

    private volatile boolean opaque;
    private volatile boolean closed;

    Sequencer(RuntimeContext context, @Nullable QueueStatus status) {
        this.context = context;
        this.status = status;
        this.driver = context.driver.newQueue();
        this.profile = new QueueProfile(context.device().name(), driver);
        this.ring = new UploadRing(context);
    }

    /** Queues a command, and gives its number. */
    long submit(Command command) {
        Use[] uses = command.uses();
        for (Use use : uses) use.resource().prepareFor(this);
        issuing.lock();
        try {
            requireOpen();
            long number = nextNumber();
            for (Use use : uses) use.begin(this, number);
            Activity activity = Profiler.isOn() ? command.activity() : null;
            if (activity == null) command.issue(driver, this);
            else profile.time(activity, () -> command.issue(driver, this));
            return number;
        } catch (ComputeException e) {
            throw context.loss.seen(e);
        } finally {
            issuing.unlock();
        }
    }

    private long nextNumber() {
        long number = submitted.getPlain() + 1;
        submitted.setRelease(number);
        return number;
    }

    /** An event, with the number of the command that it is. */
    record Mark(DriverEvent event, long number) {}

    Mark mark(boolean timed) {
        issuing.lock();
        try {
            requireOpen();
            return new Mark(driver.mark(timed), nextNumber());
        } finally {
            issuing.unlock();
        }
    }

    /** Makes later commands wait, on the device, for a command of another queue. */
    void follow(Sequencer other, long number) {
        if (other.equals(this) || other.hasPassed(number)) return;
        DriverEvent event = other.markUnlessClosed();
        if (event == null) {
            other.await(number);
            return;
        }
        try (event) {
            submit(Command.of(null, queue -> queue.waitFor(event)));
        }
    }

    private @Nullable DriverEvent markUnlessClosed() {
        issuing.lock();
        try {
            return closed ? null : driver.mark(false);
        } finally {
            issuing.unlock();
        }
    }

    /** Queues a copy of at most {@link UploadRing#LARGEST} bytes, which are read now. */
    void uploadSmall(MemorySegment source, Use target) {
        ring.upload(this, source, target);
    }

    /** The number that stands for all that is queued now. */
    long last() {
        if (!opaque) return submitted.get();
        issuing.lock();
        try {
            return closed ? submitted.get() : nextNumber();
        } finally {
            issuing.unlock();
        }
    }

    boolean hasPassed(long number) {
        return completed.get() >= number;
    }

    void notePassed(long number) {
        for (long seen = completed.get(); seen < number && !completed.compareAndSet(seen, number); )
            seen = completed.get();
    }

    /** Learns whether the queue has run dry, unless that would mean a wait. */
    void poll() {
        if (hasPassed(submitted.get()) || !issuing.tryLock()) return;
        try {
            if (!closed && driver.isIdle()) notePassed(submitted.get());
        } finally {
            issuing.unlock();
        }
    }

    /** Waits for a command, and for want of an event at that place, for those that are queued behind it. */
    void await(long number) {
        if (hasPassed(number)) return;
        waiting.lock();
        try {
            if (hasPassed(number)) return;
            long issued = lastIssued();
            drain();
            notePassed(issued);
        } finally {
            waiting.unlock();
        }
    }

    /** The lock lets a command that has its number reach the driver. */
    private long lastIssued() {
        issuing.lock();
        try {
            return submitted.get();
        } finally {
            issuing.unlock();
        }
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

    /** Waits for all that is queued, and reports. */
    void finish() {
        try {
            await(last());
            reportFaults();
        } catch (ComputeException e) {
            throw context.loss.seen(e);
        }
    }

    /** Notes that the command that is being issued runs kernels. */
    void noteLaunch() {
        faults.noteLaunch(submitted.getPlain());
    }

    /** Prints what kernels have printed, and throws their fault. It follows a wait. */
    void reportFaults() {
        collectNews();
        throwFault();
    }

    private void throwFault() {
        Throwable fault = faults.take(Thread.currentThread(), Long.MAX_VALUE);
        if (fault != null) throw KernelFaults.rethrow(KernelFaults.forThisWait(fault));
    }

    /** The same for a future of command {@code number}, which stands in for the thread that made it. */
    @Nullable
    Throwable takeFault(Thread maker, long number) {
        collectNews();
        return faults.take(maker, number);
    }

    void putBack(Throwable fault) {
        faults.putBack(fault);
    }

    private void collectNews() {
        long done = completed.get();
        if (done == quietThrough) return;
        if (mayHaveNews() || Profiler.isOn()) readReport();
        quietThrough = done;
    }

    private void readReport() {
        issuing.lock();
        try {
            if (closed) return;
            profile.flush();
            if (mayHaveNews()) status().report(driver, this::drain, fault -> faults.conclude(fault, quietThrough));
        } finally {
            issuing.unlock();
        }
    }

    private boolean mayHaveNews() {
        return status != null && status.mayHaveNews();
    }

    /** Notes that this queue may touch any memory, through wrapped addresses or a native library. */
    void becomeOpaque() {
        if (opaque) return;
        opaque = true;
        context.noteOpaque(this);
    }

    long nativeHandle() {
        requireOpen();
        becomeOpaque();
        return driver.nativeHandle();
    }

    QueueStatus status() {
        return Objects.requireNonNull(status);
    }

    boolean isClosed() {
        return closed;
    }

    void requireOpen() {
        if (closed) throw new IllegalStateException("the queue is closed");
    }

    /** Finishes, frees the queue whatever happens, and then throws a fault that was still to be reported. */
    void close() {
        Closing steps = new Closing(context.loss);
        waiting.lock();
        issuing.lock();
        try {
            if (closed) return;
            steps.run(this::drain);
            steps.run(this::readReport);
            steps.run(this::throwFault);
            // Before the flag, since whoever sees that forgets this queue's uses.
            notePassed(Long.MAX_VALUE);
            closed = true;
            steps.run(profile::close);
            steps.run(() -> Waits.blockingRun(driver::close));
        } finally {
            issuing.unlock();
            waiting.unlock();
        }
        steps.run(ring::close);
        if (status != null) steps.run(status::close);
        steps.throwFirstFailure();
    }
}

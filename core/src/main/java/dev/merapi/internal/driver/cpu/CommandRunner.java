package dev.merapi.internal.driver.cpu;

import dev.merapi.error.ComputeException;
import dev.merapi.error.ErrorCode;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Runs commands one at a time, in order. A background thread runs them, but a platform thread that waits for one runs
 * what has not begun itself, which saves two thread switches. A command's ticket is its number, counted from 1.
 */
final class CommandRunner {
    /** The most commands that have not ended. */
    static final int MAX_BACKLOG = 4096;

    private static final long IDLE_NANOS = 2_000_000_000;

    /** The background thread leaves a new command alone for so long, since most callers come to wait for it at once. */
    private static final long GRACE_NANOS = 50_000;

    private final ReentrantLock lock = new ReentrantLock();
    private final Condition workToDo = lock.newCondition();
    private final Condition progress = lock.newCondition();
    private final Deque<Runnable> pending = new ArrayDeque<>();
    private volatile long submitted;
    private volatile long completed;
    private boolean running;
    private boolean attended;

    /** Whether the background thread is in its time of grace, and will look again by itself. */
    private boolean holdsBack;

    /** Whether nobody else will run the pending commands. */
    private boolean urgent;

    private boolean closed;
    private @Nullable Throwable failure;

    /** The ticket of the latest command. */
    long latest() {
        return submitted;
    }

    boolean isDone(long ticket) {
        return completed >= ticket;
    }

    /**
     * Adds a command, once the backlog has room. A brief one runs at once if nothing is ahead of it, since a handover
     * would take longer.
     */
    long submit(Runnable command, boolean brief) {
        lock.lock();
        try {
            long ticket = add(command);
            if (brief && isDone(ticket - 1)) runNext();
            handOver(!helps());
            return ticket;
        } finally {
            lock.unlock();
        }
    }

    /** Waits for a command, and throws what any command has thrown since the last report. */
    void await(long ticket) {
        lock.lock();
        try {
            reach(ticket);
            reportFailure();
        } finally {
            lock.unlock();
        }
    }

    /** Waits for a command, and leaves failures to be reported to this timeline's own users. */
    void awaitQuietly(long ticket) {
        lock.lock();
        try {
            reach(ticket);
        } finally {
            lock.unlock();
        }
    }

    /** Lets the background thread end as soon as it has run everything. */
    void close() {
        lock.lock();
        try {
            closed = true;
            workToDo.signal();
        } finally {
            lock.unlock();
        }
    }

    private long add(Runnable command) {
        // A command only waits for earlier ones, of any timeline, so none needs the command that is held up here.
        while (submitted - completed >= MAX_BACKLOG) {
            handOver(true);
            progress.awaitUninterruptibly();
        }
        pending.add(command);
        long ticket = submitted + 1;
        submitted = ticket;
        return ticket;
    }

    /** A virtual thread that ran a kernel would keep its carrier from all the others. */
    private static boolean helps() {
        return !Thread.currentThread().isVirtual();
    }

    private void reach(long ticket) {
        while (!isDone(ticket)) {
            if (helps() && !running) {
                runNext();
            } else {
                handOver(true);
                progress.awaitUninterruptibly();
            }
        }
        handOver(true);
    }

    private void reportFailure() {
        Throwable cause = failure;
        failure = null;
        if (cause instanceof ComputeException refusal)
            throw new ComputeException(refusal.code(), String.valueOf(refusal.getMessage()), cause);
        if (cause != null)
            throw new ComputeException(ErrorCode.DRIVER_ERROR, "a queued command failed: " + cause, cause);
    }

    /** Sees to it that pending commands run although the current thread does not run them. */
    private void handOver(boolean atOnce) {
        if (running || pending.isEmpty()) return;
        urgent |= atOnce;
        if (attended) {
            if (atOnce || !holdsBack) workToDo.signal();
        } else {
            Thread.ofPlatform()
                    .daemon()
                    .name("merapi-queue")
                    .inheritInheritableThreadLocals(false)
                    .start(this::attend);
            attended = true;
        }
    }

    private void attend() {
        lock.lock();
        try {
            do {
                holdsBack = !urgent && !running;
                if (holdsBack) awaitSignal(GRACE_NANOS);
                holdsBack = urgent = false;
                while (!running && !pending.isEmpty()) runNext();
            } while (awaitSignal(IDLE_NANOS) || (!running && !pending.isEmpty()));
        } finally {
            attended = false;
            lock.unlock();
        }
    }

    @SuppressWarnings("WaitNotInLoop") // The loop is the caller's.
    private boolean awaitSignal(long nanos) {
        try {
            return !closed && workToDo.await(nanos, TimeUnit.NANOSECONDS);
        } catch (InterruptedException _) {
            return false;
        }
    }

    /** Called with the lock held once, which it gives up while the command runs. */
    private void runNext() {
        Runnable command = pending.remove();
        Throwable thrown = null;
        running = true;
        lock.unlock();
        try {
            command.run();
        } catch (Throwable e) {
            thrown = e;
        } finally {
            lock.lock();
        }
        if (failure == null) failure = thrown;
        running = false;
        completed = submitted - pending.size();
        progress.signalAll();
    }
}

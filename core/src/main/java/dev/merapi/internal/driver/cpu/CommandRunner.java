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

    private static final long IDLE_SECONDS = 2;

    private final ReentrantLock lock = new ReentrantLock();
    private final Condition workToDo = lock.newCondition();
    private final Condition progress = lock.newCondition();
    private final Deque<Runnable> pending = new ArrayDeque<>();
    private volatile long submitted;
    private volatile long completed;
    private boolean running;
    private boolean attended;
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
            handOver();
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
            handOver();
            progress.awaitUninterruptibly();
        }
        pending.add(command);
        long ticket = submitted + 1;
        submitted = ticket;
        return ticket;
    }

    private void reach(long ticket) {
        // A virtual thread that ran a kernel would keep its carrier from all the others.
        boolean helps = !Thread.currentThread().isVirtual();
        while (!isDone(ticket)) {
            if (helps && !running) {
                runNext();
            } else {
                handOver();
                progress.awaitUninterruptibly();
            }
        }
        handOver();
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
    private void handOver() {
        if (running || pending.isEmpty()) return;
        if (attended) {
            workToDo.signal();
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
                while (!running && !pending.isEmpty()) runNext();
            } while (awaitWork() || (!running && !pending.isEmpty()));
        } finally {
            attended = false;
            lock.unlock();
        }
    }

    @SuppressWarnings("WaitNotInLoop") // The loop is the caller's.
    private boolean awaitWork() {
        try {
            return !closed && workToDo.await(IDLE_SECONDS, TimeUnit.SECONDS);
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

package dev.merapi.internal.runtime.operation;

import dev.merapi.internal.runtime.memory.Memories;
import dev.merapi.internal.runtime.program.KernelLoader;
import dev.merapi.internal.runtime.queue.Sequencer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Runs the algorithms' calls on one queue, and keeps a few scratchpads for those that run at once. */
public final class Operations {
    private static final int MOST_SCRATCHPADS = 4;

    final KernelLoader kernels;
    final Memories memories;
    final Sequencer queue;
    final Runnable onWork;
    private final Deque<Scratchpad> idle = new ArrayDeque<>();
    private int scratchpads;
    private boolean closed;

    /** {@code onWork} is told of each call that queues something. */
    public Operations(KernelLoader kernels, Sequencer queue, Runnable onWork) {
        this.kernels = kernels;
        this.memories = kernels.memories;
        this.queue = queue;
        this.onWork = onWork;
    }

    /** Runs a call, which may be started over: it changes nothing on the host but through its operation. */
    public <R extends @Nullable Object> R run(Function<Operation, R> call) {
        return memories.queues.ordered(attempt -> {
            QueuedOperation operation = new QueuedOperation(this, attempt);
            boolean done = false;
            try {
                R result = call.apply(operation);
                operation.flush();
                done = true;
                return result;
            } finally {
                operation.end(done);
            }
        });
    }

    synchronized Scratchpad takeScratchpad() {
        Scratchpad used = idle.pollFirst();
        if (used != null) return used;
        boolean lasting = scratchpads < MOST_SCRATCHPADS;
        if (lasting) scratchpads++;
        return new Scratchpad(memories, queue, lasting);
    }

    void giveBack(Scratchpad pad) {
        pad.scratch.top = 0;
        pad.mailboxes.top = 0;
        synchronized (this) {
            if (pad.lasting && !closed) {
                idle.addFirst(pad);
                return;
            }
        }
        pad.close();
    }

    /** The queue has closed. */
    public void close() {
        List<Scratchpad> all;
        synchronized (this) {
            closed = true;
            all = List.copyOf(idle);
            idle.clear();
        }
        all.forEach(Scratchpad::close);
    }
}

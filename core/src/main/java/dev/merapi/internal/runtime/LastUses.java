package dev.merapi.internal.runtime;

import java.util.Arrays;

/** The last command of each queue that uses one resource. Its owner guards it. */
final class LastUses {
    private static final Sequencer[] NO_QUEUES = {};
    private static final long[] NO_NUMBERS = {};

    private Sequencer[] queues = NO_QUEUES;
    private long[] numbers = NO_NUMBERS;

    void add(Sequencer queue, long number) {
        int free = queues.length;
        for (int i = 0; i < queues.length; i++) {
            if (queues[i].equals(queue)) {
                numbers[i] = Math.max(numbers[i], number);
                return;
            }
            if (queues[i].isClosed()) free = i;
        }
        if (free == queues.length) {
            queues = Arrays.copyOf(queues, free + 1);
            numbers = Arrays.copyOf(numbers, free + 1);
        }
        queues[free] = queue;
        numbers[free] = number;
    }

    LastUses copy() {
        LastUses copy = new LastUses();
        copy.queues = queues.clone();
        copy.numbers = numbers.clone();
        return copy;
    }

    /** What a pooled block's next owner inherits. The uses of other queues have passed, and their faults are not its concern. */
    LastUses on(Sequencer queue) {
        if (queues.length == 1 && queues[0].equals(queue)) return this;
        LastUses kept = new LastUses();
        for (int i = 0; i < queues.length; i++) {
            if (queues[i].equals(queue)) kept.add(queue, numbers[i]);
        }
        return kept;
    }

    /** Whether a new command on {@code queue} comes after every use, as far as is known without asking the driver. */
    boolean precede(Sequencer queue) {
        for (int i = 0; i < queues.length; i++) {
            if (!queues[i].equals(queue) && !queues[i].hasPassed(numbers[i])) return false;
        }
        return true;
    }

    /** Asks the driver how far the queues are. It never blocks. */
    void poll() {
        for (Sequencer queue : queues) queue.poll();
    }

    void await() {
        for (int i = 0; i < queues.length; i++) queues[i].await(numbers[i]);
    }

    void reportFaults() {
        for (Sequencer queue : queues) queue.reportFaults();
    }
}

package dev.merapi.internal.runtime.lifetime;

import java.util.Arrays;

/** A command's number for each of some queues, such as the last uses of one resource. Its owner guards it. */
public final class Positions {
    private static final Progress[] NO_QUEUES = {};
    private static final long[] NO_NUMBERS = {};

    private Progress[] queues = NO_QUEUES;
    private long[] numbers = NO_NUMBERS;

    /** Moves a queue's position on to a number, unless it is there already. */
    public void add(Progress queue, long number) {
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

    public void addAll(Positions others) {
        for (int i = 0; i < others.size(); i++) add(others.queues[i], others.numbers[i]);
    }

    public int size() {
        return queues.length;
    }

    public Progress queue(int index) {
        return queues[index];
    }

    public long number(int index) {
        return numbers[index];
    }

    /** A queue's position, or 0. */
    public long of(Progress queue) {
        for (int i = 0; i < queues.length; i++) {
            if (queues[i].equals(queue)) return numbers[i];
        }
        return 0;
    }

    public Positions copy() {
        Positions copy = new Positions();
        if (queues.length == 0) return copy;
        copy.queues = queues.clone();
        copy.numbers = numbers.clone();
        return copy;
    }

    /** Whether a new command on {@code queue} comes after all of these, as far as is known without asking the driver. */
    public boolean precede(Progress queue) {
        for (int i = 0; i < queues.length; i++) {
            if (!queues[i].equals(queue) && !queues[i].hasPassed(numbers[i])) return false;
        }
        return true;
    }

    public void poll() {
        for (Progress queue : queues) queue.poll();
    }

    public void await() {
        for (int i = 0; i < queues.length; i++) queues[i].await(numbers[i]);
    }
}

package dev.merapi.service;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;

/** What the contract says of faults, for operations that happen one after another. Threads and queues are numbers. */
final class Model {
    /** A fault that spoils a vector until it is thrown to a thread, or by a read of the vector. */
    private record Stain(int fault, int thread) {}

    private record Debt(int fault, int thread, int queue) {}

    private record Listed(int fault, int queue) {}

    /** One vector. */
    final class Content {
        /** Null if they are unspecified. */
        int[] values;

        int size;
        private int lasting;
        private final Set<Stain> stains = new HashSet<>();

        Content(int[] values) {
            this.values = values;
            this.size = values.length;
            contents.add(this);
        }

        Set<Integer> faults() {
            Set<Integer> faults = stains.stream().map(Stain::fault).collect(Collectors.toCollection(HashSet::new));
            if (lasting != 0) faults.add(lasting);
            return faults;
        }

        void overwrite(int[] all) {
            values = all;
            lasting = 0;
            stains.clear();
        }

        void close() {
            contents.remove(this);
        }
    }

    private final List<Content> contents = new ArrayList<>();
    private final Set<Debt> debts = new HashSet<>();
    private final Set<Listed> ungiven = new HashSet<>();
    private final Set<Integer> settled = new HashSet<>();

    /** An operation that a fault spoils makes a vector. */
    void spoilNew(Content made, int fault, int queue) {
        made.values = null;
        made.lasting = fault;
        if (!settled.contains(fault)) ungiven.add(new Listed(fault, queue));
    }

    /** An operation that a fault spoils writes a vector, or nothing. */
    void spoil(Content written, int fault, int thread, int queue) {
        if (written != null) {
            written.values = null;
            written.stains.add(new Stain(fault, thread));
        }
        debts.add(new Debt(fault, thread, queue));
        if (!settled.contains(fault)) ungiven.add(new Listed(fault, queue));
    }

    /** The faults that a thread must hear of on the queues that pass a test. */
    Set<Integer> owed(int thread, IntPredicate queues) {
        return debts.stream()
                .filter(debt -> debt.thread() == thread && queues.test(debt.queue()))
                .map(Debt::fault)
                .collect(Collectors.toCollection(HashSet::new));
    }

    Set<Integer> ungiven(int queue) {
        return ungiven.stream()
                .filter(listed -> listed.queue() == queue)
                .map(Listed::fault)
                .collect(Collectors.toCollection(HashSet::new));
    }

    void thrown(int fault, int thread, List<Content> read) {
        settle(fault);
        debts.removeIf(debt -> debt.fault() == fault && debt.thread() == thread);
        for (Content content : contents) {
            content.stains.removeIf(
                    stain -> stain.fault() == fault && (stain.thread() == thread || read.contains(content)));
        }
    }

    void finished(int thread, int queue) {
        ungiven(queue).forEach(this::settle);
        debts.removeIf(debt -> debt.thread() == thread && debt.queue() == queue);
    }

    private void settle(int fault) {
        settled.add(fault);
        ungiven.removeIf(listed -> listed.fault() == fault);
    }
}

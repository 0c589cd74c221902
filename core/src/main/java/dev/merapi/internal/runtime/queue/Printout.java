package dev.merapi.internal.runtime.queue;

import dev.merapi.internal.report.StatusBlock;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** What one queue's kernels have printed, on its way to {@code System.out}. */
final class Printout {
    /** As much text as is held between two waits. */
    private static final int LONGEST = 4 << 20;

    private static final int LINE_WEIGHT = 16;
    private static final String DROPPED =
            "[printf: the buffer is full; later output was dropped]" + System.lineSeparator();

    /** Making a text may run the user's code, so that waits until no lock is held. */
    private List<Supplier<String>> texts = new ArrayList<>(0);

    private volatile int length;

    void addSimulated(String text) {
        add(() -> text, text.length());
    }

    void add(Speaker speaker, StatusBlock.Printed printed) {
        add(() -> speaker.reports().text(printed, speaker.hostValues()), LINE_WEIGHT);
    }

    void addOverflow() {
        addSimulated(DROPPED);
    }

    private synchronized void add(Supplier<String> text, int weight) {
        int before = length;
        if (before > LONGEST) return;
        texts.add(text);
        length = before + Math.max(1, weight);
        if (length > LONGEST) texts.add(() -> DROPPED);
    }

    boolean isEmpty() {
        return length == 0;
    }

    void print() {
        if (isEmpty()) return;
        List<Supplier<String>> taken;
        synchronized (this) {
            taken = texts;
            texts = new ArrayList<>(0);
            length = 0;
        }
        StringBuilder output = new StringBuilder();
        try {
            for (Supplier<String> text : taken) output.append(text.get());
        } finally {
            System.out.print(output);
        }
    }
}

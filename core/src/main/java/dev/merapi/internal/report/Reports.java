package dev.merapi.internal.report;

import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What each of a kernel's faults and printed lines means. Sites go by their number from 1. The kernel's last argument is
 * its tag, which names its slot in the {@link StatusBlock}, and by which the host finds this object again.
 */
public final class Reports {
    /** The most values that one fault can carry to the host. */
    public static final int MAX_FAULT_VALUES = StatusBlock.MAX_FAULT_VALUES;

    /**
     * A place that throws or prints.
     *
     * @param values how many it gathers
     */
    public record Site(Message message, @Nullable Location location, int values) {}

    private final List<Site> faults;
    private final List<Site> prints;
    private final boolean polls;
    private final boolean openLoop;
    private final boolean mayFault;
    private final boolean mayPrint;

    public Reports(List<Site> faults, List<Site> prints, boolean polls, boolean openLoop) {
        this.faults = faults;
        this.prints = prints;
        this.polls = polls;
        this.openLoop = openLoop;
        this.mayFault = !faults.isEmpty() || openLoop;
        this.mayPrint = !prints.isEmpty();
    }

    /** Sets the first and the last of a launch's words, of which there is one more than before the lowering. */
    public static void complete(long[] words, long status, int tag) {
        words[0] = status;
        words[words.length - 1] = tag;
    }

    /** Whether a thread may end early: by a fault, or in a loop that is ended because its data is spoilt. */
    public boolean mayFault() {
        return mayFault;
    }

    public boolean prints() {
        return mayPrint;
    }

    /** Whether the kernel may spin until memory changes, which could be up to the host or to another kernel. */
    public boolean polls() {
        return polls;
    }

    /** Whether it has a loop that only its data ends. */
    public boolean hasOpenLoop() {
        return openLoop;
    }

    public List<Site> faultSites() {
        return faults;
    }

    public List<Site> printSites() {
        return prints;
    }

    /** Makes a fault's exception, which runs the user's code. */
    public Throwable exception(StatusBlock.Thrown thrown, Object[] hostValues) {
        Message message = faults.get(thrown.site() - 1).message;
        return (Throwable) Objects.requireNonNull(message.build(thrown.values(), hostValues));
    }

    public @Nullable Location location(StatusBlock.Thrown thrown) {
        return faults.get(thrown.site() - 1).location;
    }

    /** Makes a printed text, which may run the user's code. */
    public String text(StatusBlock.Printed printed, Object[] hostValues) {
        return String.valueOf(prints.get(printed.site() - 1).message.build(printed.values(), hostValues));
    }

    int printedValues(int site) {
        return prints.get(site - 1).values;
    }
}

package dev.merapi.internal.report;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntFunction;

/**
 * The memory through which one queue's kernels report to the host. The status block, in device memory, holds what
 * threads contend for, and the address of the report. The report is only stored to, so it may be host memory. Both start
 * as zeros.
 *
 * <p>Each operation in flight has a <i>slot</i> for its first fault. A launch's <i>tag</i> names the slot, and which of
 * the operation's kernels it is.
 */
public final class StatusBlock {
    /** The slot in the tags of a graph's kernels, which cannot change. They use the one at {@link #REPLAY_SLOT}. */
    public static final int REPLAYED = 0;

    /** How many slots from 1 on take turns. */
    public static final int RING_SLOTS = 2048;

    /** The slot of operations that cannot fault. */
    public static final int QUIET = RING_SLOTS + 1;

    public static final int SLOTS = QUIET + 1;

    static final int SLOT_BITS = 12;
    public static final int SLOT_MASK = (1 << SLOT_BITS) - 1;

    /** The most kernels that may fault or print in one operation. */
    public static final int MOST_SPEAKERS = 1 << (Integer.SIZE - SLOT_BITS);

    /** In the status block: the bytes of printing that have been handed out, as an int. */
    public static final int CURSOR = 0;

    /** In the status block: an int. */
    public static final int REPLAY_SLOT = 4;

    /** In the status block: a long. */
    public static final int REPORT_ADDRESS = 8;

    /** In the status block: for each slot, an int that the first fault sets. */
    public static final int CLAIMS = 16;

    /** The size of the status block. */
    public static final int BYTES = CLAIMS + Integer.BYTES * SLOTS;

    // The report's head: ints that tell of printing, and of a fault in each slot.
    public static final int PRINTED = 0;
    public static final int OVERFLOWED = 4;
    public static final int FAULTED = 8;

    /** The size of the report's head, which is zero unless there is something to read. */
    public static final int HEAD_BYTES = FAULTED + Integer.BYTES * SLOTS;

    // Then the printing, and a record for each slot. Both start with a site: its number from 1, and then the tag.
    public static final int OUTPUT_BYTES = 256 << 10;

    /** Where the records start. All before them must be zero before kernels use the report. */
    public static final int RECORDS = HEAD_BYTES + OUTPUT_BYTES;

    public static final int PLACE = 8;
    public static final int VALUES = 32;
    public static final int MAX_FAULT_VALUES = 26;
    public static final int RECORD_BYTES = VALUES + Long.BYTES * MAX_FAULT_VALUES;

    /** The size of the whole report. */
    public static final int REPORT_BYTES = RECORDS + RECORD_BYTES * SLOTS;

    /**
     * An operation's first fault, as raw numbers.
     *
     * @param blockAndThread the x, y and z of the block, and then of the thread
     */
    @SuppressWarnings("ArrayRecordComponent") // never changed and never compared
    public record Thrown(int tag, int site, long[] values, List<Integer> blockAndThread) {}

    /** One call of {@code printf}, as raw numbers. */
    @SuppressWarnings("ArrayRecordComponent") // never changed and never compared
    public record Printed(int tag, int site, long[] values) {}

    private StatusBlock() {}

    public static int tag(int slot, int speaker) {
        return speaker << SLOT_BITS | slot;
    }

    public static int slotOf(int tag) {
        return tag & SLOT_MASK;
    }

    public static int speakerOf(int tag) {
        return tag >>> SLOT_BITS;
    }

    /** Where the status block has the int that must be zero again before a slot's next operation. */
    public static long claimOf(int slot) {
        return CLAIMS + (long) Integer.BYTES * slot;
    }

    /** Where the report has the int that tells of a slot's fault. */
    public static long flagOf(int slot) {
        return FAULTED + (long) Integer.BYTES * slot;
    }

    public static boolean hasFault(MemorySegment report, int slot) {
        return intAt(report, flagOf(slot)) != 0;
    }

    /** Reads and clears the fault of a slot whose operation has ended. */
    public static Thrown takeFault(MemorySegment report, int slot) {
        report.set(ValueLayout.JAVA_INT_UNALIGNED, flagOf(slot), 0);
        long at = RECORDS + (long) RECORD_BYTES * slot;
        int[] place = report.asSlice(at + PLACE, VALUES - PLACE).toArray(ValueLayout.JAVA_INT_UNALIGNED);
        return new Thrown(
                intAt(report, at + Integer.BYTES),
                intAt(report, at),
                values(report, at + VALUES, MAX_FAULT_VALUES),
                Arrays.stream(place).boxed().toList());
    }

    public static boolean hasOutput(MemorySegment report) {
        return intAt(report, PRINTED) != 0;
    }

    /**
     * Passes on what was printed, clears it, and tells whether more did not fit. No kernel may be running.
     *
     * @param kernels finds a kernel's reports by its tag
     */
    public static boolean takeOutput(MemorySegment report, IntFunction<Reports> kernels, Consumer<Printed> output) {
        try {
            for (long at = HEAD_BYTES; at < RECORDS && intAt(report, at) != 0; ) {
                int site = intAt(report, at);
                int tag = intAt(report, at + Integer.BYTES);
                int count = kernels.apply(tag).printedValues(site);
                output.accept(new Printed(tag, site, values(report, at + Long.BYTES, count)));
                at += Long.BYTES * (1L + count);
            }
            return intAt(report, OVERFLOWED) != 0;
        } finally {
            report.asSlice(0, FAULTED).fill((byte) 0);
            report.asSlice(HEAD_BYTES, OUTPUT_BYTES).fill((byte) 0);
        }
    }

    private static int intAt(MemorySegment report, long offset) {
        return report.get(ValueLayout.JAVA_INT_UNALIGNED, offset);
    }

    private static long[] values(MemorySegment report, long offset, int count) {
        return report.asSlice(offset, (long) Long.BYTES * count).toArray(ValueLayout.JAVA_LONG_UNALIGNED);
    }
}

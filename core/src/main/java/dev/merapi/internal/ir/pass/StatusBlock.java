package dev.merapi.internal.ir.pass;

import dev.merapi.internal.ir.Location;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * The memory through which kernels report to the host. The status block, in device memory, holds what threads contend
 * for, and the address of the report. The report is only stored to, so it may be host memory. It starts as zeros.
 */
public final class StatusBlock {
    /** The size of the status block. Its first long must be zero again after a report has been read. */
    public static final int BYTES = 16;

    /** Where the status block holds the report's address. */
    public static final int REPORT_ADDRESS = 8;

    /** The size of the report's head, whose first long is zero unless there is something to {@link #read}. */
    public static final int HEAD_BYTES = 256;

    /** The size of the whole report. Printed text that does not fit is dropped, with a line that says so. */
    public static final int REPORT_BYTES = HEAD_BYTES + (256 << 10);

    // In the status block: the int that the first fault sets, and the bytes of printing that have been handed out.
    static final int CLAIM = 0;
    static final int CURSOR = 4;

    // In the report. A site is a long: the kernel's tag above the site's number, which starts at 1.
    static final int FAULTED = 0;
    static final int PRINTED = 4;
    static final int OVERFLOWED = 8;
    static final int SITE = 16;
    static final int PLACE = 24;
    static final int VALUES = 48;
    static final int MAX_FAULT_VALUES = (HEAD_BYTES - VALUES) / Long.BYTES;

    /**
     * A launch's first fault.
     *
     * @param blockAndThread the x, y and z of the block, and then of the thread
     */
    public record Fault(Throwable exception, @Nullable Location location, List<Integer> blockAndThread) {}

    private StatusBlock() {}

    /**
     * Passes on what was printed, clears the report, and gives its fault if it has one. No kernel may be running.
     *
     * @param kernels finds a kernel's reports by its tag
     * @param hostValues finds the host values of a kernel's launch by its tag
     */
    public static @Nullable Fault read(
            MemorySegment report,
            IntFunction<Reports> kernels,
            IntFunction<Object[]> hostValues,
            Consumer<String> output) {
        long end = HEAD_BYTES;
        try {
            while (end < REPORT_BYTES && report.get(ValueLayout.JAVA_LONG_UNALIGNED, end) != 0) {
                long site = report.get(ValueLayout.JAVA_LONG_UNALIGNED, end);
                Reports.PrintSite print = kernels.apply((int) (site >> 32)).print((int) site);
                output.accept(print.text()
                        .apply(values(report, end + Long.BYTES, print.values()), hostValues.apply((int) (site >> 32))));
                end += Long.BYTES * (1L + print.values());
            }
            if (report.get(ValueLayout.JAVA_INT_UNALIGNED, OVERFLOWED) != 0) {
                output.accept("[printf: the buffer is full; later output was dropped]" + System.lineSeparator());
            }
            return report.get(ValueLayout.JAVA_INT_UNALIGNED, FAULTED) == 0 ? null : fault(report, kernels, hostValues);
        } finally {
            report.asSlice(0, REPORT_BYTES).fill((byte) 0);
        }
    }

    private static Fault fault(MemorySegment report, IntFunction<Reports> kernels, IntFunction<Object[]> hostValues) {
        long site = report.get(ValueLayout.JAVA_LONG_UNALIGNED, SITE);
        Reports.FaultSite fault = kernels.apply((int) (site >> 32)).fault((int) site);
        int[] place = report.asSlice(PLACE, VALUES - PLACE).toArray(ValueLayout.JAVA_INT_UNALIGNED);
        return new Fault(
                fault.exception().apply(values(report, VALUES, fault.values()), hostValues.apply((int) (site >> 32))),
                fault.location(),
                Arrays.stream(place).boxed().toList());
    }

    private static long[] values(MemorySegment report, long offset, int count) {
        return report.asSlice(offset, (long) Long.BYTES * count).toArray(ValueLayout.JAVA_LONG_UNALIGNED);
    }
}

package dev.merapi.internal.driver.cpu;

import static dev.merapi.internal.emit.jvm.ProcessMemory.ALL;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.merapi.error.ComputeException;
import dev.merapi.error.ErrorCode;
import dev.merapi.internal.driver.ffi.NativeFunction;
import dev.merapi.internal.driver.ffi.NativeLibrary;
import java.nio.file.Files;
import java.nio.file.Path;

/** Aligned native memory. The two longs before an allocation hold what {@code malloc} gave and the size. */
final class HostHeap {
    private static final int ALIGNMENT = 256;
    private static final int HEADER = 2 * Long.BYTES;
    private static final long HUGE_PAGE = 2 << 20;
    private static final int MADV_HUGEPAGE = 14;
    private static final boolean HUGE_PAGES =
            Libc.LINUX && Files.exists(Path.of("/sys/kernel/mm/transparent_hugepage"));

    private final NativeLibrary libc = NativeLibrary.standard();
    private final NativeFunction malloc = libc.function("malloc", 1);
    private final NativeFunction free = libc.function("free", 1);

    long allocate(long bytes) {
        MemoryBudget.take(bytes);
        long start = malloc.call(bytes + HEADER + ALIGNMENT);
        if (start == 0) {
            MemoryBudget.giveBack(bytes);
            throw new ComputeException(ErrorCode.OUT_OF_MEMORY, "malloc cannot give " + bytes + " bytes");
        }
        long address = (start + HEADER + ALIGNMENT - 1) & -ALIGNMENT;
        ALL.set(JAVA_LONG, address - HEADER, start);
        ALL.set(JAVA_LONG, address - Long.BYTES, bytes);
        if (HUGE_PAGES && bytes >= 2 * HUGE_PAGE) askForHugePages(address, bytes);
        return address;
    }

    /** They spare the first touch most of its page faults, and a scatter most of its TLB misses. */
    private void askForHugePages(long address, long bytes) {
        long first = (address + HUGE_PAGE - 1) & -HUGE_PAGE;
        // It is only advice, and the memory works without it.
        libc.function("madvise", 3).call(first, (address + bytes - first) & -HUGE_PAGE, MADV_HUGEPAGE);
    }

    void free(long address) {
        MemoryBudget.giveBack(ALL.get(JAVA_LONG, address - Long.BYTES));
        free.call(ALL.get(JAVA_LONG, address - HEADER));
    }
}

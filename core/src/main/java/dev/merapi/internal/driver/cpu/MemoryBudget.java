package dev.merapi.internal.driver.cpu;

import com.sun.management.OperatingSystemMXBean;
import dev.merapi.error.ComputeException;
import dev.merapi.error.ErrorCode;
import java.lang.management.ManagementFactory;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The memory that all host devices of the process may take together: the machine's or the container's, less the Java
 * heap's limit. The operating system cannot be left to refuse, as it promises any amount and later kills the process.
 */
final class MemoryBudget {
    static final long TOTAL = total();

    private static final AtomicLong FREE = new AtomicLong(TOTAL);

    private MemoryBudget() {}

    private static long total() {
        long machine = ((OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean()).getTotalMemorySize();
        return Math.max(machine - Runtime.getRuntime().maxMemory(), machine / 4);
    }

    static long free() {
        return FREE.get();
    }

    static void take(long bytes) {
        long before = FREE.getAndUpdate(free -> free < bytes ? free : free - bytes);
        if (before < bytes) {
            throw new ComputeException(
                    ErrorCode.OUT_OF_MEMORY, "the host cannot give " + bytes + " bytes: " + before + " are free");
        }
    }

    static void giveBack(long bytes) {
        FREE.addAndGet(bytes);
    }
}

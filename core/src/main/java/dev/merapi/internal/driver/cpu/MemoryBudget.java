package dev.merapi.internal.driver.cpu;

import dev.merapi.error.ComputeException;
import dev.merapi.error.ErrorCode;
import java.util.OptionalLong;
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
        long heap = Runtime.getRuntime().maxMemory();
        OptionalLong machine = MachineMemory.bytes();
        // With nothing better to go by, the JDK too allows as much outside the heap as in it.
        return machine.isEmpty() ? heap : Math.max(machine.getAsLong() - heap, machine.getAsLong() / 4);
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

package dev.merapi.internal.emit.jvm;

import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;

/**
 * Loads and stores of native memory, as methods that all kernels share.
 *
 * <p>An access through a variable handle is some 25 methods. HotSpot's first compiler would copy them into each kernel
 * with a counter for every call and branch, and a young kernel would run a hundred times slower than an old one. That
 * compiler does not inline a method that needs more than four words of stack and locals, as each of these does, so a
 * young kernel calls their finished code. The second compiler inlines them all the same.
 */
final class NativeAccess {
    private static final VarHandle BYTE = ValueLayout.JAVA_BYTE.varHandle();
    private static final VarHandle SHORT = ValueLayout.JAVA_SHORT_UNALIGNED.varHandle();
    private static final VarHandle INT = ValueLayout.JAVA_INT_UNALIGNED.varHandle();
    private static final VarHandle LONG = ValueLayout.JAVA_LONG_UNALIGNED.varHandle();

    private NativeAccess() {}

    static int load8(long address) {
        byte value = (byte) BYTE.get(ProcessMemory.ALL, address);
        return value;
    }

    static void store8(long address, int value) {
        BYTE.set(ProcessMemory.ALL, address, (byte) value);
    }

    static int load16(long address) {
        short value = (short) SHORT.get(ProcessMemory.ALL, address);
        return value;
    }

    static void store16(long address, int value) {
        SHORT.set(ProcessMemory.ALL, address, (short) value);
    }

    static int load32(long address) {
        int value = (int) INT.get(ProcessMemory.ALL, address);
        return value;
    }

    static void store32(long address, int value) {
        INT.set(ProcessMemory.ALL, address, value);
    }

    static long load64(long address) {
        long value = (long) LONG.get(ProcessMemory.ALL, address);
        return value;
    }

    static void store64(long address, long value) {
        LONG.set(ProcessMemory.ALL, address, value);
    }
}

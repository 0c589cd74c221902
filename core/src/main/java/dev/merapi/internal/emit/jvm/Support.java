package dev.merapi.internal.emit.jvm;

import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** What generated code refers to: handles for memory, and the operations that neither the JVM nor the JDK has. */
final class Support {
    static final VarHandle ATOMIC_INT = ValueLayout.JAVA_INT.varHandle();
    static final VarHandle ATOMIC_LONG = ValueLayout.JAVA_LONG.varHandle();
    static final VarHandle ATOMIC_FLOAT = ValueLayout.JAVA_FLOAT.varHandle();
    static final VarHandle ATOMIC_DOUBLE = ValueLayout.JAVA_DOUBLE.varHandle();

    static final VarHandle ARRAY_SHORT = view(short[].class);
    static final VarHandle ARRAY_CHAR = view(char[].class);
    static final VarHandle ARRAY_INT = view(int[].class);
    static final VarHandle ARRAY_LONG = view(long[].class);
    static final VarHandle ARRAY_FLOAT = view(float[].class);
    static final VarHandle ARRAY_DOUBLE = view(double[].class);

    private Support() {}

    private static VarHandle view(Class<?> type) {
        return MethodHandles.byteArrayViewVarHandle(type, ByteOrder.LITTLE_ENDIAN);
    }

    /** A dynamic constant can make an array only through a method with variable arguments. */
    static int[] array(int... values) {
        return values;
    }

    static long[] array(long... values) {
        return values;
    }

    static int multiplyHigh(int a, int b) {
        return (int) (((long) a * b) >> 32);
    }

    static int unsignedMultiplyHigh(int a, int b) {
        return (int) ((Integer.toUnsignedLong(a) * Integer.toUnsignedLong(b)) >>> 32);
    }

    static double truncate(double x) {
        return x < 0 ? Math.ceil(x) : Math.floor(x);
    }
}

package dev.merapi.internal.algorithm;

import dev.merapi.error.ComputeException;
import dev.merapi.error.ErrorCode;

/** The refusals of sizes. */
public final class Sizes {
    private Sizes() {}

    static long nonNegative(long size, String name) {
        if (size < 0) throw invalid(name + " is " + size + ", and must not be negative");
        return size;
    }

    public static long same(long first, long second) {
        if (first != second) throw invalid("the sizes must be equal, and are " + first + " and " + second);
        return first;
    }

    public static long sum(long first, long second) {
        if (first + second < 0) throw invalid("sizes of " + first + " and " + second + " are together too large");
        return first + second;
    }

    /** The bytes that a radix sort must look at, of numbers below a bound. */
    public static int bytesBelow(long bound) {
        return Math.ceilDiv(Long.SIZE - Long.numberOfLeadingZeros(Math.max(1, bound - 1)), Byte.SIZE);
    }

    public static ComputeException invalid(String message) {
        return new ComputeException(ErrorCode.INVALID_SIZE, message);
    }
}

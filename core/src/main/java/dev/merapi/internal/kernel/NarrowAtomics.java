package dev.merapi.internal.kernel;

import java.util.function.IntUnaryOperator;

/**
 * For device code: atomics on elements of one or two bytes, which devices lack. Each works on the aligned int around its element. That
 * may reach past an allocation's end but never into another page, and an exchange leaves the other bytes as they are.
 */
public final class NarrowAtomics {
    private NarrowAtomics() {}

    /** The element's bits, with their sign extended. */
    public static int load(Pointer<?> source, long index) {
        long address = source.checkedAddress(index);
        return element(source, address, (int) Intrinsics.atomicLoad(Scalar.INT, source.space(), wordAt(address)));
    }

    /** Replaces such bits by the low ones of what a function makes of them, and gives the old ones. It may call the function often. */
    public static int update(Pointer<?> target, long index, IntUnaryOperator function) {
        long address = target.checkedAddress(index);
        int mask = ((1 << bits(target)) - 1) << shift(address);
        int word = (int) Intrinsics.atomicLoad(Scalar.INT, target.space(), wordAt(address));
        while (true) {
            int old = element(target, address, word);
            int next = (word & ~mask) | ((function.applyAsInt(old) << shift(address)) & mask);
            int seen = next == word
                    ? word
                    : (int) Intrinsics.compareAndExchange(Scalar.INT, target.space(), wordAt(address), word, next);
            if (seen == word) return old;
            word = seen;
        }
    }

    private static int element(Pointer<?> pointer, long address, int word) {
        int rest = Integer.SIZE - bits(pointer);
        return word << (rest - shift(address)) >> rest;
    }

    private static int bits(Pointer<?> pointer) {
        return pointer.type().bytes() * Byte.SIZE;
    }

    private static long wordAt(long address) {
        return address - (address & (Integer.BYTES - 1));
    }

    /** All devices are little-endian. */
    private static int shift(long address) {
        return ((int) address & (Integer.BYTES - 1)) * Byte.SIZE;
    }
}

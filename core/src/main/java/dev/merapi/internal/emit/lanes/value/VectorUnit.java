package dev.merapi.internal.emit.lanes.value;

import dev.merapi.internal.ir.Type;

/**
 * The vectors that code is made for.
 *
 * @param bits their size: 128, 256 or 512
 * @param hardwareBits the size of the processor's own, which tells what else it has
 * @param vectors how many a group has for a value of 32 bits, which is half as many as for one of 64
 */
public record VectorUnit(int bits, int hardwareBits, int vectors) {
    /** A set of lanes is a long. */
    public static final int MOST_LANES = Long.SIZE;

    /** How many threads run together. */
    public int lanes() {
        return vectors * bits / Integer.SIZE;
    }

    /** As on x86. Arm has 32 of the smallest too, but lanes of those gain little from more. */
    public int registers() {
        return hardwareBits >= 512 ? 32 : 16;
    }

    /** Whether a masked access leaves the other lanes' memory alone. With no such instruction, HotSpot loads all lanes and blends. */
    boolean masksAccesses() {
        return Math.min(bits, hardwareBits) >= 256;
    }

    /** Whether it converts between longs and floats, which x86 does only since AVX-512. */
    boolean convertsLongs() {
        return Math.min(bits, hardwareBits) >= 512;
    }

    public int partsOf(Type type) {
        return type.isWide() ? 2 * vectors : vectors;
    }

    /** The type of each vector that holds a number's lanes. */
    Type partOf(Type type) {
        return type.times(lanes() / partsOf(type));
    }
}

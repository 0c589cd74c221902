package dev.merapi.internal.primitive.array;

import dev.merapi.internal.kernel.Specialized;

/** How the elements of a row lie. It is part of a kernel's shape, so it tells few cases apart. */
public enum Gait implements Specialized {
    /** All are one. */
    REPEATED(1),
    STRIDED(1),
    /** They are neighbours. */
    DENSE(1),
    /** They are neighbours, and every row starts at a multiple of 2. And so on. */
    DENSE_2(2),
    DENSE_4(4),
    DENSE_8(8),
    DENSE_16(16);

    public static final int WIDEST = 16;

    private static final int USUAL = 4;

    final int alignment;

    Gait(int alignment) {
        this.alignment = alignment;
    }

    /**
     * The gait for runs of a width.
     *
     * @param starts all bits of the numbers whose multiples the rows start at
     */
    public static Gait of(long stride, long starts, int width) {
        if (stride != 1) return stride == 0 ? REPEATED : STRIDED;
        return switch (fitting(width, starts)) {
            case 1 -> DENSE;
            case 2 -> DENSE_2;
            case 4 -> DENSE_4;
            case 8 -> DENSE_8;
            default -> DENSE_16;
        };
    }

    /** A power of two that divides a number: the one that is wanted, or else one of two smaller ones. */
    public static int fitting(int wanted, long number) {
        if (number % wanted == 0) return wanted;
        return wanted > USUAL && number % USUAL == 0 ? USUAL : 1;
    }
}

package dev.merapi.internal.kernel.matrix;

/**
 * How a factor lies in shared memory for a group's product: in panels of 64 lines of 128 bytes. The 16-byte pieces of
 * a line are swapped by its number, so that 8 lines never meet in a bank. The first panel starts at a multiple of 1,024.
 *
 * <p>A panel has 64 of the factor's rows or columns. Each is a line; or, if the factor lies <em>across</em>, which only
 * elements of two bytes can, each step of the sum is one.
 */
public final class Panels {
    public static final int LINES = 64;
    public static final int LINE_BYTES = 128;
    public static final int BYTES = LINES * LINE_BYTES;
    public static final int ALIGNMENT = 1024;

    private Panels() {}

    /** Where a byte of a line lies. */
    public static int offset(int line, int place) {
        return line * LINE_BYTES + (place ^ ((line & 7) << 4));
    }

    /** Where an element lies, given its row or column and its step of the sum. */
    public static int offset(int index, int step, int bytes, boolean across) {
        return across
                ? (index >> 6) * BYTES + offset(step, (index & (LINES - 1)) * bytes)
                : offset(index, step * bytes);
    }
}

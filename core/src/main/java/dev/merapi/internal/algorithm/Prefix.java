package dev.merapi.internal.algorithm;

/**
 * The start of a stream, as one call sees it. A reader that needs only a few elements asks for longer and longer ones.
 *
 * @param whole whether it is sure that no element follows
 */
public record Prefix<T>(FusedStream<T> stream, boolean whole) {
    /** The horizon of a reader that needs every element. */
    public static final long ALL = Long.MAX_VALUE;

    /** So many elements cost little more than a launch. */
    static final long FIRST_WINDOW = 1 << 14;

    private static final int GROWTH = 8;

    /** The horizon to try after one that gave too few elements. */
    public static long beyond(long horizon) {
        return horizon > ALL / GROWTH ? ALL : Math.max(FIRST_WINDOW, horizon * GROWTH);
    }

    public <R> Prefix<R> with(FusedStream<R> other) {
        return new Prefix<>(other, whole);
    }
}

package dev.merapi.internal.primitive.portable;

import dev.merapi.kernel.DeviceBinaryOperator;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * In device code: the running total of a chunk, which is folded in strips. A float that takes one element after another
 * soon grows too large to notice them. Here a strip takes a few thousand elements, {@code near} a few strips, and
 * {@code far} a few of those, so rounding costs at most 4 parts in 10,000.
 */
record Cascade<T>(@Nullable T far, @Nullable T near, int strips) {
    /** Long enough that HotSpot's vectorised loops spend little on their starts and ends. */
    static final int STRIP = 1 << 12;

    private static final int FAN_IN = 1 << 10;

    /** The most elements that one cascade takes. */
    static final long CAPACITY = (long) STRIP * FAN_IN * FAN_IN;

    static <T> Cascade<T> from(@Nullable T start) {
        return new Cascade<>(start, null, 0);
    }

    /** With the total of one more strip, which is null if a filter has dropped all of it. */
    Cascade<T> plus(@Nullable T strip, DeviceBinaryOperator<T> op) {
        T sum = join(near, strip, op);
        return strips + 1 < FAN_IN ? new Cascade<>(far, sum, strips + 1) : from(join(far, sum, op));
    }

    @Nullable
    T total(DeviceBinaryOperator<T> op) {
        return join(far, near, op);
    }

    private static <T> @Nullable T join(@Nullable T a, @Nullable T b, DeviceBinaryOperator<T> op) {
        if (a == null) return b;
        return b == null ? a : Objects.requireNonNull(op.apply(a, b));
    }
}

package dev.merapi.internal.primitive.array;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A number for each of several axes. Kernels walk it by recursion, so its length is part of their shape and its numbers are not. */
public record Link(long value, @Nullable Link next) {
    public static @Nullable Link of(long... values) {
        Link first = null;
        for (int i = values.length - 1; i >= 0; i--) first = new Link(values[i], first);
        return first;
    }

    /** The offset of a place. Coordinates beyond the last stride do not move it. */
    public static long offset(@Nullable Link strides, @Nullable Link place) {
        if (strides == null || place == null) return 0;
        return strides.value * place.value + offset(strides.next, place.next);
    }

    /** The link after this one, which is there. */
    public Link rest() {
        return Objects.requireNonNull(next);
    }
}

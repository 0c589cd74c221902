package dev.merapi.internal.primitive;

import dev.merapi.internal.kernel.ElementType;
import dev.merapi.internal.kernel.Pointer;

/**
 * Neighbouring results in shared memory, which some threads write out together. Those at {@code from..to} belong at
 * {@code base} plus their index.
 *
 * @param writer this thread's number among the writers
 * @param writers a constant power of two
 */
public record Staged<T>(Pointer<T> elements, int from, int to, long base, int writer, int writers) {
    /** Those that belong below a size. After a fault the base may be any number. */
    Staged<T> within(long size) {
        long first = Math.min(Math.max(from, -base), to);
        long end = Math.max(Math.min(to, size - base), first);
        return new Staged<>(elements, (int) first, (int) end, base, writer, writers);
    }

    /** The same bytes in smaller units. */
    <U> Staged<U> as(ElementType<U> unit) {
        int each = elements.type().bytes() / unit.bytes();
        return new Staged<>(elements.as(unit), from * each, to * each, base * each, writer, writers);
    }

    /** Puts this thread's share, in rows that are aligned in the sink. */
    void putEach(Sink<T> out) {
        for (int i = from + writer - ((int) (base + from) & (writers - 1)); i < to; i += writers) {
            if (i >= from) out.put(base + i, elements.getUnchecked(i));
        }
    }
}

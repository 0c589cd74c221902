package dev.merapi.internal.primitive.array;

import java.util.Objects;

/** The parts of a kernel's work: so many along each of two axes, for each sheet. */
record Jobs(Axes axes, long count) {
    static Jobs of(long[] sheets, long inner, long outer) {
        long[] sizes = new long[sheets.length + 2];
        sizes[0] = inner;
        sizes[1] = outer;
        System.arraycopy(sheets, 0, sizes, 2, sheets.length);
        return new Jobs(Objects.requireNonNull(Axes.of(sizes)), Axes.count(sizes));
    }
}

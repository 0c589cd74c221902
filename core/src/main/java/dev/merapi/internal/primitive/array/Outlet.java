package dev.merapi.internal.primitive.array;

import dev.merapi.internal.kernel.Bank;
import dev.merapi.internal.kernel.ElementType;
import dev.merapi.internal.kernel.Pointer;
import dev.merapi.internal.primitive.Sink;
import dev.merapi.internal.primitive.Source;
import dev.merapi.internal.primitive.tuned.tile.Threads;

/**
 * Where a kernel's results go, and what becomes of them on the way.
 *
 * @param values a formula of the results, which it has as {@link Sheets.Produced}
 */
public record Outlet<T>(Sheets<T> values, Sink<T> sink, Lattice lattice) {
    void put(Run run) {
        store(run, values.read(run));
    }

    void store(Run run, Source<T> results) {
        sink.putAll(lattice.tileOf(run), results);
    }

    /** Puts results from memory, as far as they lie within so many rows and columns. */
    public <A> void putWithin(long rows, long columns, Run place, Pointer<A> results) {
        if (place.row() >= rows) return;
        if (place.column() + place.width() <= columns) {
            put(new Run(place.sheet(), place.row(), place.column(), place.width(), loaded(results, place.width())));
        } else if (place.width() > 1) {
            for (int i = 0; place.column() + i < columns; i++)
                put(new Run(place.sheet(), place.row(), place.column() + i, 1, loaded(results.plus(i), 1)));
        }
    }

    private static <A> Source<A> loaded(Pointer<A> results, int count) {
        return held(results.type(), Bank.of(count, results::getUnchecked));
    }

    /** A bank as a source, whose slots need be constants only once the loops over them are unrolled. */
    static <A> Source<A> held(ElementType<A> type, Bank<A> values) {
        Pointer<A> registers = Threads.registers(type, values.size());
        Bank.each(values.size(), i -> registers.setUnchecked(i, values.get(i)));
        return slot -> registers.getUnchecked(slot);
    }
}

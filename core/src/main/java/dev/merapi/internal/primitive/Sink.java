package dev.merapi.internal.primitive;

import java.io.Serializable;

/** Where a kernel's results go. */
public interface Sink<T> extends Serializable {
    /** Takes the result for an index. A sink over memory checks the index, since user code may have shaped it. */
    void put(long index, T value);

    /** Like {@link #put}, for an index that is surely within the size. Over memory, its kernel gains no place where it can fault. */
    default void putUnchecked(long index, T value) {
        put(index, value);
    }

    /** Takes the results of a tile that lies wholly below the size, by slot. Null ones are left out. */
    default void putAll(Tile tile, Source<T> values) {
        for (int slot = 0; slot < tile.slots(); slot++) {
            T value = values.get(slot);
            if (value != null) put(tile.indexOf(slot), value);
        }
    }

    /** Takes neighbouring results. A sink over memory drops those that lie outside it, and so never faults. */
    default void putRun(Staged<T> run) {
        run.putEach(this);
    }
}

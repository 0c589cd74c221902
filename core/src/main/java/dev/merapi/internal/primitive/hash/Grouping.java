package dev.merapi.internal.primitive.hash;

import dev.merapi.internal.kernel.Pointer;
import dev.merapi.internal.primitive.Pair;
import dev.merapi.internal.primitive.Source;

/**
 * Rows on their way into a table.
 *
 * @param boxes those of the draft, if its merge needs any
 * @param local the form of the smaller tables that merge the rows of one block or core first
 */
record Grouping<K, V>(
        Source<Pair<K, V>> rows, long count, Draft<K> draft, Merge<V> merge, Pointer<Byte> boxes, Slots.Form local) {
    /** In a kernel: the draft's cells. */
    Cells<V> cells(long thread) {
        return merge.cells(draft.slots(), boxes, thread, draft);
    }

    /** Empties a slot of a smaller table into the draft, and gives false if that is too small. */
    boolean move(Slots slots, Cells<V> cells, long slot, Cells<V> target) {
        Keys<K> keys = draft.keys();
        if (!keys.isTaken(slots, slot)) return true;
        V value = cells.remove(slot);
        boolean fits = value == null || draft.add(keys.seek(slots, slot), target, value);
        keys.clear(slots, slot);
        return fits;
    }
}

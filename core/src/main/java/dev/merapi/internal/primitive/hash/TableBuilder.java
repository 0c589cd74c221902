package dev.merapi.internal.primitive.hash;

import dev.merapi.internal.artifact.Target;
import dev.merapi.internal.kernel.ElementType;
import dev.merapi.internal.kernel.Intrinsics;
import dev.merapi.internal.kernel.Pointer;
import dev.merapi.internal.kernel.Scalar;
import dev.merapi.internal.primitive.Pair;
import dev.merapi.internal.primitive.Primitives;
import dev.merapi.internal.primitive.Source;
import dev.merapi.internal.primitive.Stages;
import dev.merapi.internal.primitive.portable.Passes;
import dev.merapi.internal.runtime.operation.Workspace;
import dev.merapi.kernel.DeviceBinaryOperator;
import dev.merapi.kernel.DeviceConsumer;
import java.util.Objects;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** Makes one table of some rows, which may be filtered, and of which there may be none. It waits for the device. */
@SuppressWarnings("serial") // lambdas are serializable only so that the compiler can find their code
public final class TableBuilder<K, V> {
    private static final long LEAST_SLOTS = 8;

    /** No memory holds more, and their bytes still fit a long. */
    private static final long MOST_SLOTS = 1L << 44;

    private final Workspace work;
    private final Primitives primitives;
    private final Source<Pair<K, V>> rows;
    private final long count;
    private final ElementType<K> keyType;
    private final ElementType<V> valueType;
    private final LongFunction<Pointer<Byte>> memory;
    private final Scalar widest;

    /** @param memory gives so many bytes for a table. Each call gives up the bytes of the one before */
    public TableBuilder(
            Workspace work,
            Primitives primitives,
            Source<Pair<K, V>> rows,
            long count,
            ElementType<K> keyType,
            ElementType<V> valueType,
            LongFunction<Pointer<Byte>> memory) {
        this.work = work;
        this.primitives = primitives;
        this.rows = rows;
        this.count = count;
        this.keyType = keyType;
        this.valueType = valueType;
        this.memory = memory;
        this.widest = work.device().target().has(Target.Feature.LONG_ATOMICS) ? Scalar.LONG : Scalar.INT;
    }

    /** Each key with its values merged. A small table is tried first, and only if that fails are the keys counted. */
    public HashTable<K, V> grouped(DeviceBinaryOperator<V> op) {
        HashTuning tuning = HashTuning.of(work.device());
        long capacity = Math.min(tuning.firstSlots(), slotsFor(count));
        capacity = Math.min(capacity, HashTuning.FIRST_BYTES / (keyType.bytes() + valueType.bytes()));
        long none = PackedKeys.APART;
        for (long patience = HashTuning.FIRST_PATIENCE; ; patience = Math.max(HashTuning.PATIENCE, 4 * patience)) {
            Merge<V> merge = Merge.of(valueType, op, widest, capacity, none);
            TableLayout<K> layout = new TableLayout<>(rows, count, keyType, valueType, merge.stateBytes(), widest);
            boolean apart = capacity * layout.slotBytes() <= tuning.cachedBytes();
            Draft<K> draft =
                    draft(layout, apart ? Slots.Arrangement.KEYS_APART : Slots.Arrangement.ROWS, capacity, patience);
            group(tuning, layout, draft, merge);
            HashTable<K, V> table = finish(draft);
            if (table != null) return table;
            long keys = patience == HashTuning.FIRST_PATIENCE ? KeyCount.of(work, primitives, rows, count, draft) : 0;
            capacity = Math.min(Math.max(2 * capacity, slotsFor(keys)), slotsFor(count));
            none = draft.seed() | Long.MIN_VALUE;
        }
    }

    private Draft<K> draft(TableLayout<K> layout, Slots.Arrangement arrangement, long capacity, long patience) {
        Slots.Form form = layout.whole(arrangement);
        return Draft.of(work, new Slots(memory.apply(form.bytesFor(capacity)), capacity, form), layout.keys, patience);
    }

    private void group(HashTuning tuning, TableLayout<K> layout, Draft<K> draft, Merge<V> merge) {
        Grouping<K, V> job;
        if (tuning.threads() == 0) {
            job = cleared(draft, merge, work.device().units(), layout.inCore());
            if (count > 0) ChunkGrouping.launch(work, tuning, job);
        } else {
            Slots.Form local = layout.inBlock(merge.stateBytes());
            boolean crowded = draft.slots().capacity() > Integer.getInteger("CR", 8) * tuning.firstSlots();
            BlockPlan plan = BlockPlan.of(
                    work.device(), tuning, rows, count, draft.keys(), merge.boxBytes(), local.slotBytes(), crowded);
            job = cleared(draft, merge, plan.threads(), local);
            if (count > 0) new BlockGrouping<>(job, plan).launch(work);
        }
        if (merge.stateBytes() == 0) return;
        forEachTaken(draft, slot -> {
            V value = job.cells(0).remove(slot);
            if (value != null) draft.slots().value(slot, merge.type()).setUnchecked(0, value);
        });
    }

    private Grouping<K, V> cleared(Draft<K> draft, Merge<V> merge, long threads, Slots.Form local) {
        Slots slots = draft.slots();
        Pointer<Byte> boxes = work.scratch(ElementType.BYTE, (slots.count() + threads) * merge.boxBytes());
        Passes.of(work).forEach(slots.count(), slot -> {
            draft.clear(slot);
            merge.cells(slots, boxes, 0, draft).clear(slot);
        });
        return new Grouping<>(rows, count, draft, merge, boxes, local);
    }

    /** Each key with any one of its values. It is for rows whose keys mostly differ. */
    public HashTable<K, V> indexed() {
        TableLayout<K> layout = new TableLayout<>(rows, count, keyType, valueType, 0, widest);
        Draft<K> draft = draft(layout, Slots.Arrangement.ROWS, slotsFor(count), Long.MAX_VALUE);
        Passes.of(work).forEach(draft.slots().count(), slot -> draft.clear(slot));
        Cells<V> cells = new Cells.First<>(draft.slots(), valueType);
        if (count > 0) {
            primitives.transform(
                    rows, count, (row, entry) -> draft.add(draft.keys().seek(entry.key(), row), cells, entry.value()));
        }
        HashTable<K, V> table = finish(draft);
        // Only chance can crowd the sample of a table that is less than half full.
        return table != null ? table : indexed();
    }

    /** Null if the draft is too small. */
    private @Nullable HashTable<K, V> finish(Draft<K> draft) {
        Keys<K> keys = draft.keys();
        if (keys.keptBytes() > 0) forEachTaken(draft, slot -> keys.keep(draft.slots(), slot));
        Keys<K> kept = keys.kept();
        Slots slots = draft.slots().with(Slots.Company.NONE);
        Source<Long> taken =
                slot -> slot == 0 && draft.isTooSmall() ? Long.MIN_VALUE : kept.isTaken(slots, slot) ? 1L : 0L;
        long size = Objects.requireNonNull(primitives.reduce(
                Stages.eager(taken, ElementType.LONG), slots.count(), ElementType.LONG, 0L, Long::sum));
        return size < 0 ? null : new HashTable<>(slots, kept, keyType, valueType, draft.seed(), size);
    }

    private void forEachTaken(Draft<K> draft, DeviceConsumer<Long> action) {
        Passes.of(work).forEach(draft.slots().count(), slot -> {
            if (draft.keys().isTaken(draft.slots(), slot) && !Intrinsics.hasFaulted()) action.accept(slot);
        });
    }

    private static long slotsFor(long keys) {
        return LEAST_SLOTS + (long) Math.min(MOST_SLOTS, keys * HashTuning.slotsPerKey());
    }
}

package dev.merapi.internal.primitive.hash;

import dev.merapi.error.ComputeException;
import dev.merapi.error.ErrorCode;
import dev.merapi.internal.artifact.Target;
import dev.merapi.internal.compile.Anatomies;
import dev.merapi.internal.kernel.ElementType;
import dev.merapi.internal.kernel.Intrinsics;
import dev.merapi.internal.kernel.Leaves;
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
        for (long patience = HashTuning.FIRST_PATIENCE; ; patience = Math.max(HashTuning.PATIENCE, 4 * patience)) {
            Merge<V> merge = Merge.of(valueType, op, widest, capacity);
            if (merge.isBoxed()) requireWideFor(capacity > HashTuning.NARROW_BOXES, "keys");
            Layout layout = new Layout(merge.isBoxed() ? merge.state().bytes() : 0);
            Draft<K> draft = layout.draft(capacity, patience);
            HashTable<K, V> table = group(tuning, layout, draft, merge);
            if (table != null) return table;
            long keys = patience == HashTuning.FIRST_PATIENCE ? KeyCount.of(work, primitives, rows, count, draft) : 0;
            capacity = Math.min(Math.max(2 * capacity, slotsFor(keys)), slotsFor(count));
        }
    }

    private @Nullable HashTable<K, V> group(HashTuning tuning, Layout layout, Draft<K> draft, Merge<V> merge) {
        boolean inBlocks = tuning.threads() > 0;
        Slots.Form local = layout.local(inBlocks, inBlocks && merge.isBoxed());
        BlockGrouping.Plan plan = inBlocks ? BlockGrouping.Plan.of(tuning, rows, draft.keys(), merge, local) : null;
        long threads = plan == null ? work.device().units() : plan.blocks(work.device(), count) * plan.threads();
        Slots slots = draft.slots();
        Pointer<V> boxes = work.scratch(valueType, merge.boxesFor(slots.capacity(), threads));
        Passes.of(work).forEach(slots.count(), slot -> {
            draft.clear(slot);
            merge.cells(slots, boxes, 0).clear(slot);
        });
        Grouping<K, V> job = new Grouping<>(rows, count, draft, merge, boxes, local);
        if (count > 0 && plan != null) new BlockGrouping<>(job, plan).launch(work);
        else if (count > 0) ChunkGrouping.launch(work, tuning, job);
        if (merge.isBoxed()) {
            forEachTaken(draft, slot -> slots.value(slot, merge.type())
                    .setUnchecked(0, Objects.requireNonNull(job.cells(0).remove(slot))));
        }
        return finish(draft);
    }

    /** Each key with any one of its values. It is for rows whose keys mostly differ. */
    public HashTable<K, V> indexed() {
        Layout layout = new Layout(0);
        Draft<K> draft = layout.draft(slotsFor(count), Long.MAX_VALUE);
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
        Slots slots = new Slots(draft.slots().memory(), draft.slots().capacity(), draft.slots().form().uncontended());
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
        return LEAST_SLOTS + (long) Math.min(MOST_SLOTS, keys * HashTuning.SLOTS_PER_KEY);
    }

    private void requireWideFor(boolean needed, String what) {
        if (needed && widest != Scalar.LONG) {
            throw new ComputeException(
                    ErrorCode.UNSUPPORTED_FEATURE,
                    "a hash table of so many " + what + " needs atomics on longs, which this device lacks");
        }
    }

    /** A slot: the key's words, the value or the state of its box, and perhaps the key itself. */
    private final class Layout {
        private final Keys<K> keys;
        private final int wordBytes;
        private final Slots.Form form;

        Layout(int stateBytes) {
            Leaves<K> leaves = new Leaves<>(keyType);
            boolean plain = keyType.scalar() != null || Anatomies.hasPlainEquals(keyType);
            Keys<K> packed = plain && keyType.bytes() <= HashTuning.PACKED_BYTES ? new PackedKeys<>(leaves, widest) : null;
            boolean wide = count >= Integer.MAX_VALUE;
            if (packed == null) requireWideFor(wide, "rows");
            Scalar word = packed != null ? packed.word() : wide ? Scalar.LONG : Scalar.INT;
            this.wordBytes = word.bytes() * (packed != null ? packed.words() : 1);
            int alignment = Math.max(Math.max(valueType.alignment(), stateBytes), word.bytes());
            int valueOffset = aligned(wordBytes, Math.max(valueType.alignment(), stateBytes));
            int end = valueOffset + Math.max(valueBytes(), stateBytes);
            if (packed == null) {
                Source<Pair<K, V>> input = rows;
                int keptOffset = aligned(end, keyType.alignment());
                this.keys = new RowKeys<>(new RowKeys.Kind<>(leaves, plain, word, keptOffset), Stages.mapped(input, Pair::key));
                alignment = Math.max(alignment, keyType.alignment());
                end = keptOffset + keyType.bytes();
            } else {
                this.keys = packed;
            }
            this.form = new Slots.Form(aligned(end, alignment), valueOffset, false, true);
        }

        Draft<K> draft(long capacity, long patience) {
            return Draft.of(work, new Slots(memory.apply(form.bytesFor(capacity)), capacity, form), keys, patience);
        }

        /** The form of a block's table or a core's, which keeps no keys. */
        Slots.Form local(boolean shared, boolean boxed) {
            int alignment = boxed ? Integer.BYTES : valueType.alignment();
            int valueOffset = aligned(wordBytes, alignment);
            int end = valueOffset + (boxed ? Integer.BYTES : valueBytes());
            int unit = shared ? Integer.BYTES : Math.max(alignment, keys.word().bytes());
            return new Slots.Form(aligned(end, unit), valueOffset, shared, shared);
        }

        /** A set's values take no room. */
        private int valueBytes() {
            return valueType.scalar() == null && valueType.components().isEmpty() ? 0 : valueType.bytes();
        }

        private static int aligned(int bytes, int alignment) {
            return Math.ceilDiv(bytes, alignment) * alignment;
        }
    }
}

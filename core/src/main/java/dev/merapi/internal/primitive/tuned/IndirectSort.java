package dev.merapi.internal.primitive.tuned;

import dev.merapi.internal.kernel.ElementType;
import dev.merapi.internal.primitive.Columns;
import dev.merapi.internal.primitive.KeyBits;
import dev.merapi.internal.primitive.Pair;
import dev.merapi.internal.primitive.Primitives;
import dev.merapi.internal.primitive.Stages;
import dev.merapi.internal.primitive.Storage;
import dev.merapi.internal.primitive.Stored;
import dev.merapi.internal.runtime.operation.Workspace;
import dev.merapi.kernel.DeviceFunction;

/** The radix sort of large elements: it copies them aside, sorts their keys and indices, and gathers them back. */
@SuppressWarnings("serial") // Its lambdas are serializable only so that the compiler can read them.
final class IndirectSort {
    /** Indices are unsigned ints. */
    static final long MAX_COUNT = 1L << Integer.SIZE;

    private IndirectSort() {}

    static <T, K extends Number> void run(
            Workspace work, Primitives primitives, Storage<T> data, long count, KeyBits<T, K> key) {
        Storage<T> twin = data.twin(work, count);
        Columns<K, Integer> pairs =
                Columns.of(Stored.scratch(work, key.type(), count), Stored.scratch(work, ElementType.INT, count));
        DeviceFunction<T, K> bits = key.of();
        primitives.transform(data, count, (index, element) -> {
            twin.putUnchecked(index, element);
            pairs.putUnchecked(index, new Pair<>(bits.apply(element), (int) index));
        });
        // The sort waits for its counts, so a key that faults is thrown before the data is written.
        key.sort(primitives, pairs);
        primitives.transform(
                Stages.mapped(pairs.values(), index -> twin.at(Integer.toUnsignedLong(index))), count, data);
    }
}

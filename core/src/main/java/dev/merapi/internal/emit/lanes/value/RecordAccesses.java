package dev.merapi.internal.emit.lanes.value;

import dev.merapi.internal.emit.lanes.work.Work;
import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.KnownBits;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Sums;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.kernel.Scalar;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Finds the accesses to one record's fields, whose lanes lie in the same few vectors. */
public final class RecordAccesses {
    /** The most scalars from one lane's place to the next for which whole vectors are moved. */
    private static final int WIDEST_PITCH = 8;

    /** An access that lies {@code index} scalars after the first one. */
    public record Field(Value access, Scalar scalar, int index) {}

    private final Sums sums;

    /** For each access, the instructions from it to its block's end. */
    private final Map<Value, List<Value>> following = new HashMap<>();

    public RecordAccesses(Work work) {
        sums = new Sums(new KnownBits(work.code));
        for (Block block : work.code.blocks()) {
            List<Value> body = block.body();
            for (int i = 0; i < body.size(); i++) {
                if (scalarOf(body.get(i)) != null) following.put(body.get(i), body.subList(i, body.size()));
            }
        }
    }

    private static @Nullable Scalar scalarOf(Value value) {
        return value.op() instanceof Op.Load load
                ? load.scalar()
                : value.op() instanceof Op.Store store ? store.scalar() : null;
    }

    /**
     * A load and the later ones that may be done with it; or a store and those that it may wait for, if they fill the record. It gives none
     * where that does not pay.
     *
     * @param pitch the scalars from one lane's place to the next
     */
    public List<Field> of(Value first, long pitch) {
        int bytes = Objects.requireNonNull(scalarOf(first)).bytes();
        boolean stores = first.op() instanceof Op.Store;
        List<Field> fields = new ArrayList<>();
        if (pitch == 0 || pitch == 1 || pitch < -WIDEST_PITCH || pitch > WIDEST_PITCH || bytes < Integer.BYTES)
            return fields;
        Sums.Sum start = sums.of(first.operand(0));
        for (Value value : Objects.requireNonNull(following.get(first))) {
            Scalar scalar = scalarOf(value);
            Sums.Sum place = scalar == null ? start : sums.of(value.operand(0));
            long distance = place.constant() - start.constant();
            if (scalar != null
                    && scalar.bytes() == bytes
                    && value.op() instanceof Op.Store == stores
                    && place.terms().equals(start.terms())
                    && distance % bytes == 0
                    && distance / bytes > -Math.abs(pitch)
                    && distance / bytes < Math.abs(pitch))
                fields.add(new Field(value, scalar, (int) (distance / bytes)));
            else if (stores ? !value.effects().isPure() : value.effects().mustStay()) break;
        }
        return !stores || fill(fields, pitch) ? fields : List.of();
    }

    private static boolean fill(List<Field> fields, long pitch) {
        int[] indices =
                fields.stream().mapToInt(Field::index).distinct().sorted().toArray();
        return fields.size() == pitch
                && indices.length == pitch
                && indices[indices.length - 1] - indices[0] == pitch - 1;
    }
}

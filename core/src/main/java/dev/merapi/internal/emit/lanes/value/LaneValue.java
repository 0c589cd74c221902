package dev.merapi.internal.emit.lanes.value;

import dev.merapi.internal.ir.Builder;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What holds a value for all lanes of a group. Lanes that are not running may hold anything. */
public sealed interface LaneValue {
    Type type();

    /** The IR's values that it consists of. */
    List<Value> pieces();

    /** The same form, of other pieces. */
    LaneValue with(List<Value> pieces);

    default boolean isUniform() {
        return false;
    }

    static Affine uniform(Value value) {
        return new Affine(value, 0, null, null);
    }

    /**
     * The first lane's value, which grows by a constant from lane to lane. Only integers have a stride.
     *
     * @param ranks if not null, it grows only after the lanes in this set
     * @param doubt if not null, it may be wrong
     */
    record Affine(
            Value base,
            long stride,
            @Nullable Value ranks,
            @Nullable Doubt doubt) implements LaneValue {
        @Override
        public Type type() {
            return base.type();
        }

        @Override
        public boolean isUniform() {
            return stride == 0 && doubt == null;
        }

        /** A BOOL: whether it is right. */
        Value holds(Builder out) {
            return doubt == null ? out.bool(true) : doubt.holds;
        }

        /** Whether the base and the stride say all. */
        public boolean isPlain() {
            return ranks == null && doubt == null;
        }

        @Override
        public List<Value> pieces() {
            return List.of(base);
        }

        @Override
        public LaneValue with(List<Value> pieces) {
            return new Affine(pieces.getFirst(), stride, null, null);
        }
    }

    /**
     * A stride may fail in some groups: an int that wraps in one has none once it is a long.
     *
     * @param holds a BOOL: whether this is no such group
     * @param source the instruction that gives the true value from the operands
     * @param depth the longest chain of doubts, this one included
     */
    record Doubt(Value holds, Value source, List<LaneValue> operands, int depth) {}

    /** Numbers in one vector, or wide ones in two. */
    record Varying(List<Value> pieces) implements LaneValue {
        @Override
        public Type type() {
            return pieces.getFirst().type().lane();
        }

        @Override
        public LaneValue with(List<Value> others) {
            return new Varying(others);
        }
    }

    /**
     * BOOLs, as the set of lanes where they are true.
     *
     * @param masks the same as vectors, if that is how they were made
     */
    public record Flags(Value set, List<Value> masks) implements LaneValue {
        public Flags(Value set) {
            this(set, List.of());
        }

        @Override
        public Type type() {
            return Type.BOOL;
        }

        @Override
        public List<Value> pieces() {
            return List.of(set);
        }

        @Override
        public LaneValue with(List<Value> pieces) {
            return new Flags(pieces.getFirst());
        }
    }
}

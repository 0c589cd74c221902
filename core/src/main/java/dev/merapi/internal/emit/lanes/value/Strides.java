package dev.merapi.internal.emit.lanes.value;

import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What becomes of values that grow evenly over a run of lanes. Arithmetic on them is done once, on the first lane's, so indices and their
 * checks need no vectors.
 */
public final class Strides {
    /** A result's stride, and a BOOL that tells whether it has that. */
    public record Step(long stride, Value holds) {}

    private final LaneBuilder out;
    private final Set<Value> offsets;
    private final Value lastLane;
    private final int mostLanes;

    /**
     * @param offsets casts to I64 of places within a variable, which cannot wrap
     * @param lastLane an I32 below {@code mostLanes}
     */
    public Strides(LaneBuilder out, Set<Value> offsets, Value lastLane, int mostLanes) {
        this.out = out;
        this.offsets = offsets;
        this.lastLane = lastLane;
        this.mostLanes = mostLanes;
    }

    /**
     * That of an instruction on operands which are not all uniform, or null if it has none. A comparison's is 0, and holds if all lanes
     * agree with the first. One of unsigned numbers is mostly a bounds check, and holds only if it is true.
     */
    public @Nullable Step stepOf(Value source, List<LaneValue.Affine> operands) {
        Op op = source.op();
        LaneValue.Affine a = operands.getFirst();
        LaneValue.Affine b = operands.getLast();
        if (op instanceof Op.Compare compare) return a.type().isInteger() ? agreement(compare, a, b) : null;
        if (!source.type().isInteger() || !a.type().isInteger() || (op instanceof Op.Binary binary && binary.divides()))
            return null;
        if (a.stride() == 0 && b.stride() == 0) return always(0);
        if (op == Op.Binary.ADD) return always(a.stride() + b.stride());
        if (op == Op.Binary.SUBTRACT) return always(a.stride() - b.stride());
        if (op == Op.Unary.NEGATE || op == Op.Unary.NOT) return always(-a.stride());
        if (op == Op.Binary.MULTIPLY && isConstant(a)) return always(a.base().bits() * b.stride());
        if (op == Op.Binary.MULTIPLY && isConstant(b))
            return always(a.stride() * b.base().bits());
        if (op == Op.Binary.SHIFT_LEFT && isConstant(b))
            return always(a.stride() << (b.base().bits() & (Byte.SIZE * a.type().bytes() - 1)));
        if (op == Op.Binary.AND && isConstant(b) && aligns(b.base().bits(), a.stride())) return always(a.stride());
        if (op == Op.Convert.CAST && (!source.type().isWide() || offsets.contains(source))) return always(a.stride());
        return isShort(a) && isShort(b) ? likelyStepOf(op, a, b) : null;
    }

    /** Whether a mask only clears low bits that a stride does not touch. */
    private static boolean aligns(long mask, long stride) {
        return mask == -Long.lowestOneBit(mask) && (stride & ~mask) == 0;
    }

    private Step always(long stride) {
        return new Step(stride, out.bool(true));
    }

    private @Nullable Step likelyStepOf(Op op, LaneValue.Affine a, LaneValue.Affine b) {
        return switch (op) {
            case Op.Convert.CAST, Op.Convert.ZERO_EXTEND ->
                new Step(a.stride(), staysWhole(a, op == Op.Convert.ZERO_EXTEND));
            case Op.Binary.MIN, Op.Binary.MAX -> {
                // Merged checks take the least and the greatest of neighbouring indices.
                if (a.stride() == b.stride())
                    yield new Step(a.stride(), out.both(staysWhole(a, false), staysWhole(b, false)));
                if (!a.isUniform() && !b.isUniform()) yield null;
                // A clamp mostly leaves its index as it is.
                boolean inOrder = a.isUniform() != (op == Op.Binary.MIN);
                yield new Step(
                        a.stride() + b.stride(),
                        everywhere(Op.Compare.LESS_OR_EQUAL, inOrder ? a : b, inOrder ? b : a));
            }
            case Op.Binary.SHIFT_RIGHT, Op.Binary.UNSIGNED_SHIFT_RIGHT ->
                b.isUniform()
                        ? inOneRow(
                                a,
                                out.offset(out.binary(Op.Binary.SHIFT_LEFT, out.constant(a.type(), 1), b.base()), -1),
                                0)
                        : null;
            case Op.Binary.AND -> {
                if (!b.isUniform()) yield a.isUniform() ? likelyStepOf(op, b, a) : null;
                Value low = out.compare(
                        Op.Compare.EQUAL,
                        out.binary(Op.Binary.AND, b.base(), out.offset(b.base(), 1)),
                        out.constant(b.type(), 0));
                Step step = low.isConstant() && low.bits() == 0 ? null : inOneRow(a, b.base(), a.stride());
                yield step == null ? null : new Step(step.stride(), out.both(low, step.holds()));
            }
            default -> null;
        };
    }

    /**
     * An index that is cut into a row and a column mostly stays in one row for a group, though not for a longer run.
     *
     * @param column the low bits, in which alone the lanes may differ
     */
    private @Nullable Step inOneRow(LaneValue.Affine index, Value column, long stride) {
        long span = index.stride() * (mostLanes - 1);
        if (!lastLane.isConstant()
                || span < 0
                || (column.isConstant() && Long.compareUnsigned(column.bits(), span) < 0)) return null;
        if (column.isConstant() && out.known.alignment(index.base()) > span) return always(stride);
        Value changed = out.binary(Op.Binary.XOR, index.base(), last(index));
        return new Step(
                stride,
                out.both(staysWhole(index, false), out.compare(Op.Compare.UNSIGNED_LESS_OR_EQUAL, changed, column)));
    }

    private @Nullable Step agreement(Op.Compare op, LaneValue.Affine a, LaneValue.Affine b) {
        LaneValue.Affine growing = a.stride() == 0 ? b : a;
        if ((a.stride() != 0 && b.stride() != 0) || !isShort(growing)) return null;
        if (op.isUnsigned()) return new Step(0, everywhere(op, a, b));
        if (op == Op.Compare.EQUAL || op == Op.Compare.NOT_EQUAL) {
            if (growing.stride() == 0) return always(0);
            Value beyondLeast = out.binary(Op.Binary.SUBTRACT, (a.stride() == 0 ? a : b).base(), least(growing));
            return new Step(
                    0,
                    out.compare(
                            Op.Compare.UNSIGNED_LESS, span(growing.type(), Math.abs(growing.stride())), beyondLeast));
        }
        Value differ =
                out.binary(Op.Binary.XOR, out.compare(op, a.base(), b.base()), out.compare(op, last(a), last(b)));
        return new Step(0, out.both(staysWhole(growing, false), out.unary(Op.Unary.NOT, differ)));
    }

    /** A BOOL that is true only if an order holds in all lanes, of which it tests one. One of the values has no stride. */
    private Value everywhere(Op.Compare order, LaneValue.Affine a, LaneValue.Affine b) {
        Value greatest = a.stride() > 0 ? last(a) : a.base();
        return out.both(
                staysWhole(a.stride() == 0 ? b : a, order.isUnsigned()), out.compare(order, greatest, least(b)));
    }

    /** A BOOL: whether a value does not wrap from the first lane to the last, given that it holds. A least or greatest has asked already. */
    private Value staysWhole(LaneValue.Affine value, boolean unsigned) {
        LaneValue.Doubt doubt = value.doubt();
        if (!unsigned
                && doubt != null
                && (doubt.source().op() == Op.Binary.MIN || doubt.source().op() == Op.Binary.MAX))
            return out.bool(true);
        Type type = value.type();
        long most = value.stride() * (mostLanes - 1);
        long greatest = type.isWide() ? Long.MAX_VALUE : Integer.MAX_VALUE;
        long least = unsigned ? 0 : ~greatest;
        if (most == 0
                || (out.known.max(value.base()) <= greatest - Math.max(most, 0)
                        && out.known.min(value.base()) >= least - Math.min(most, 0))) return out.bool(true);
        Op.Compare order = unsigned ? Op.Compare.UNSIGNED_LESS_OR_EQUAL : Op.Compare.LESS_OR_EQUAL;
        Value bound = out.binary(
                Op.Binary.SUBTRACT,
                out.constant(type, most < 0 ? least : unsigned ? -1 : greatest),
                span(type, value.stride()));
        return most < 0 ? out.compare(order, bound, value.base()) : out.compare(order, value.base(), bound);
    }

    private Value span(Type type, long stride) {
        return stride == 0
                ? out.constant(type, 0)
                : out.binary(Op.Binary.MULTIPLY, out.cast(type, lastLane), out.constant(type, stride));
    }

    private Value last(LaneValue.Affine value) {
        return out.binary(Op.Binary.ADD, value.base(), span(value.type(), value.stride()));
    }

    private Value least(LaneValue.Affine value) {
        return value.stride() < 0 ? last(value) : value.base();
    }

    private static boolean isConstant(LaneValue.Affine value) {
        return value.isUniform() && value.base().isConstant();
    }

    /** Whether it can wrap at most once in the run. */
    private boolean isShort(LaneValue.Affine value) {
        long most = Integer.MAX_VALUE / mostLanes;
        return value.stride() >= -most && value.stride() <= most;
    }
}

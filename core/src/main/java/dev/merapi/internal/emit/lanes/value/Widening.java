package dev.merapi.internal.emit.lanes.value;

import dev.merapi.internal.emit.lanes.work.Expansions;
import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Does arithmetic in vectors, and makes vectors of the values that have none yet. */
public final class Widening {
    private final LaneBuilder out;
    private final PerLane perLane;
    private final VectorUnit unit;

    /** A vector is made anew in each block that needs it, since that is cheaper than keeping it. */
    private final Map<LaneValue, List<Value>> made = new HashMap<>();

    private Block madeIn;

    public Widening(LaneBuilder out, PerLane perLane) {
        this.out = out;
        this.perLane = perLane;
        this.unit = out.unit;
        this.madeIn = out.block();
    }

    /** As {@link LaneValue.Varying} or {@link LaneValue.Flags}. */
    public LaneValue widen(LaneValue value) {
        if (!(value instanceof LaneValue.Affine)) return value;
        return value.type() == Type.BOOL ? new LaneValue.Flags(set(value)) : new LaneValue.Varying(parts(value));
    }

    /** In a form whose pieces say all, as they must to pass through a block's parameters. */
    public LaneValue plain(LaneValue value) {
        return value instanceof LaneValue.Affine affine && !affine.isPlain() ? widen(value) : value;
    }

    /** The lanes where a BOOL is true. */
    Value set(LaneValue value) {
        Value piece = value.pieces().getFirst();
        return value.isUniform() ? out.select(piece, out.all(), out.i64(0)) : piece;
    }

    public List<Value> parts(LaneValue value) {
        if (!(value instanceof LaneValue.Affine affine)) return value.pieces();
        if (!madeIn.equals(out.block())) made.clear();
        madeIn = out.block();
        List<Value> parts = made.get(value);
        if (parts == null) parts = make(affine);
        made.put(value, parts);
        return parts;
    }

    private List<Value> make(LaneValue.Affine value) {
        Type type = value.type();
        LaneValue.Doubt doubt = value.doubt();
        if (doubt != null)
            return apply(doubt.source(), doubt.operands(), out.all()).pieces();
        if (value.ranks() != null)
            return perLane.collect(type, out.all(), perLane.reader(value)).pieces();
        Value base = out.splat(value.base());
        int lanes = base.type().lanes();
        return eachPart(type, part -> {
            if (value.stride() == 0) return base;
            Value[] steps = new Value[lanes];
            Arrays.setAll(steps, lane -> out.constant(type, ((long) part * lanes + lane) * value.stride()));
            return out.binary(Op.Binary.ADD, base, out.pack(steps));
        });
    }

    private List<Value> eachPart(Type type, IntFunction<Value> part) {
        return IntStream.range(0, unit.partsOf(type)).mapToObj(part).toList();
    }

    /** An instruction of {@link Op.Lanewise}, for at least the lanes of a set. */
    public LaneValue apply(Value source, List<LaneValue> in, Value lanes) {
        Op op = source.op();
        Type type = source.type();
        Type from = in.getFirst().type();
        if (op instanceof Op.Select) return select(in.get(0), in.get(1), in.get(2));
        if (from == Type.BOOL) return logic(op, in);
        if (!hasInstruction(op, from, type)) {
            out.remark(source, op.toString().toLowerCase(Locale.ROOT) + " runs lane by lane");
            return perLane.collect(type, lanes, perLane.reader(source, in));
        }
        List<Value> first = parts(in.getFirst());
        return switch (op) {
            case Op.Compare compare -> compare(compare, in.get(0), in.get(1));
            case Op.Convert how -> new LaneValue.Varying(convert(how, first, type));
            case Op.Unary count
            when count.counts() -> {
                List<Value> counts =
                        eachPart(from, part -> out.emit(new Op.Alike(count), unit.partOf(from), first.get(part)));
                yield new LaneValue.Varying(convert(Op.Convert.CAST, counts, type));
            }
            case Op.Binary shift
            when shift.shifts() -> {
                LaneValue by = in.get(1);
                List<Value> distances = by.isUniform()
                        ? Collections.nCopies(first.size(), by.pieces().getFirst())
                        : convert(Op.Convert.CAST, parts(by), type);
                yield new LaneValue.Varying(eachPart(
                        type,
                        part -> out.emit(
                                new Op.Alike(shift), unit.partOf(type), first.get(part), distances.get(part))));
            }
            default ->
                new LaneValue.Varying(
                        zip(op, unit.partOf(type), in.stream().map(this::parts).toList()));
        };
    }

    /** {@link Expansions} has replaced those that a few others can do. */
    private boolean hasInstruction(Op op, Type from, Type to) {
        if (op instanceof Op.Binary binary) return !binary.divides() || to.isFloat();
        if (op == Op.Convert.CAST && (from == Type.I64 || to == Type.I64) && (from.isFloat() || to.isFloat()))
            return unit.convertsLongs();
        return op != Op.Convert.FROM_HALF && op != Op.Convert.TO_HALF;
    }

    private List<Value> zip(Op op, Type result, List<List<Value>> operands) {
        return IntStream.range(0, operands.getFirst().size())
                .mapToObj(part -> out.emit(
                        op,
                        result,
                        operands.stream().map(each -> each.get(part)).toArray(Value[]::new)))
                .toList();
    }

    LaneValue.Flags compare(Op.Compare op, LaneValue a, LaneValue b) {
        int lanes = unit.partOf(a.type()).lanes();
        List<Value> masks = zip(op, Type.BOOL.times(lanes), List.of(parts(a), parts(b)));
        Value set = out.emit(Op.Across.TO_SET, Type.I64, masks.getFirst());
        for (int part = 1; part < masks.size(); part++) {
            Value upper = out.emit(Op.Across.TO_SET, Type.I64, masks.get(part));
            set = out.binary(Op.Binary.OR, set, out.binary(Op.Binary.SHIFT_LEFT, upper, out.i32(part * lanes)));
        }
        return new LaneValue.Flags(set, masks);
    }

    /** It makes both the set and the masks. What nothing uses is pruned. */
    private LaneValue logic(Op op, List<LaneValue> in) {
        Value first = set(in.getFirst());
        Value set = op == Op.Unary.NOT
                ? out.complement(first)
                : op == Op.Binary.AND
                        ? out.both(first, set(in.getLast()))
                        : out.emit(op, Type.I64, first, set(in.getLast()));
        List<List<Value>> masks = in.stream().map(Widening::masksOf).toList();
        if (masks.getFirst().isEmpty()
                || masks.getFirst().size() != masks.getLast().size()) return new LaneValue.Flags(set);
        return new LaneValue.Flags(set, zip(op, masks.getFirst().getFirst().type(), masks));
    }

    private static List<Value> masksOf(LaneValue value) {
        return value instanceof LaneValue.Flags flags ? flags.masks() : List.of();
    }

    public LaneValue select(LaneValue condition, LaneValue ifTrue, LaneValue ifFalse) {
        if (ifTrue.equals(ifFalse)) return ifTrue;
        Type type = ifTrue.type();
        if (condition.isUniform()) {
            boolean keeps = ifTrue instanceof LaneValue.Affine a
                    && ifFalse instanceof LaneValue.Affine b
                    && a.isPlain()
                    && b.isPlain()
                    && a.stride() == b.stride();
            LaneValue yes = keeps ? ifTrue : widen(ifTrue);
            List<Value> no = (keeps ? ifFalse : widen(ifFalse)).pieces();
            List<Value> chooser =
                    Collections.nCopies(no.size(), condition.pieces().getFirst());
            return yes.with(zip(new Op.Select(), no.getFirst().type(), List.of(chooser, yes.pieces(), no)));
        }
        Value set = set(condition);
        if (type == Type.BOOL)
            return new LaneValue.Flags(
                    out.binary(Op.Binary.OR, out.both(set, set(ifTrue)), out.both(out.complement(set), set(ifFalse))));
        List<Value> masks = masksOf(condition).size() == unit.partsOf(type)
                ? masksOf(condition)
                : eachPart(type, part -> out.mask(set, type, part));
        return new LaneValue.Varying(
                zip(new Op.Select(), unit.partOf(type), List.of(masks, parts(ifTrue), parts(ifFalse))));
    }

    private List<Value> convert(Op.Convert how, List<Value> from, Type to) {
        Type part = unit.partOf(to);
        if (from.getFirst().type() == part) return from;
        if (from.size() == unit.partsOf(to)) return zip(how, part, List.of(from));
        Op recast = new Op.Recast(how);
        if (to.isWide())
            return eachPart(
                    to, i -> out.emit(recast, part, i % 2 == 0 ? from.get(i / 2) : swapHalves(from.get(i / 2))));
        Value lowerHalf = out.mask(out.below(out.i32(part.lanes() / 2)), to, 0);
        return eachPart(
                to,
                i -> out.select(
                        lowerHalf,
                        out.emit(recast, part, from.get(2 * i)),
                        swapHalves(out.emit(recast, part, from.get(2 * i + 1)))));
    }

    private Value swapHalves(Value vector) {
        int lanes = vector.type().lanes();
        return out.emit(
                new Op.Permute(IntStream.range(0, lanes)
                        .mapToObj(lane -> lane ^ (lanes / 2))
                        .toList()),
                vector.type(),
                vector);
    }
}

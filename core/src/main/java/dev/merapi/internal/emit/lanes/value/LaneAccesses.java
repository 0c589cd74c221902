package dev.merapi.internal.emit.lanes.value;

import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.kernel.AtomicKind;
import dev.merapi.internal.kernel.Scalar;
import dev.merapi.internal.kernel.Space;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * Loads and stores for a set of lanes. When all lanes run and their places are neighbours, that is one vector's access. Every other case
 * goes through a cell, and a function that touches only the running lanes' memory.
 */
public final class LaneAccesses {
    /** The Vector API has no smaller vectors. */
    private static final int LEAST_VECTOR_BYTES = 8;

    private final LaneBuilder out;
    private final PerLane perLane;
    private final Widening widening;
    private final VectorUnit unit;

    public LaneAccesses(LaneBuilder out, PerLane perLane, Widening widening) {
        this.out = out;
        this.perLane = perLane;
        this.widening = widening;
        this.unit = out.unit;
    }

    /** The scalars from each lane's place to the next, or 0 if that is no constant. */
    public static long pitchOf(LaneValue address, Scalar scalar) {
        return address instanceof LaneValue.Affine affine
                        && affine.ranks() == null
                        && affine.stride() % scalar.bytes() == 0
                ? affine.stride() / scalar.bytes()
                : 0;
    }

    /** What a cell holds for a scalar. */
    private Scalar held(Scalar scalar) {
        return scalar.bytes() * unit.partOf(Type.of(scalar)).lanes() < LEAST_VECTOR_BYTES ? Scalar.INT : scalar;
    }

    private Value holds(LaneValue address) {
        return ((LaneValue.Affine) address).holds(out);
    }

    private Value isWhole(LaneValue address, Value lanes) {
        return out.both(holds(address), out.isAll(lanes));
    }

    public LaneValue load(Value source, Scalar scalar, LaneValue address, Value lanes) {
        Value base = address.pieces().getFirst();
        if (address.isUniform()) return LaneValue.uniform(out.load(Space.GLOBAL, scalar, base));
        if (pitchOf(address, scalar) == 1 && held(scalar) == scalar)
            return new LaneValue.Varying(out.loadAll(
                    scalar, out.usually(isWhole(address, lanes), base, () -> fetch(scalar, address, 0, lanes))));
        out.remark(source, "a load is gathered where its lanes are not neighbours");
        return new LaneValue.Varying(out.loadAll(held(scalar), fetch(scalar, address, 0, lanes)));
    }

    /** Gives a cell with what lies so many bytes after the lanes' places. */
    private Value fetch(Scalar scalar, LaneValue address, int offset, Value lanes) {
        Value cell = out.cell(Type.of(scalar));
        move(scalar, address, offset, cell, lanes, true);
        return cell;
    }

    /** Loads fields that lie about the first one's places. */
    public List<LaneValue> load(List<RecordAccesses.Field> fields, LaneValue.Affine address, Value lanes) {
        List<Value> vectors = out.either(
                isWhole(address, lanes),
                () -> new Picking(out, fields, address).load(),
                () -> fields.stream()
                        .flatMap(field -> out
                                .loadAll(
                                        field.scalar(),
                                        fetch(
                                                field.scalar(),
                                                address,
                                                field.index() * field.scalar().bytes(),
                                                lanes))
                                .stream())
                        .toList());
        int parts = vectors.size() / fields.size();
        return IntStream.range(0, fields.size())
                .<LaneValue>mapToObj(i -> new LaneValue.Varying(vectors.subList(i * parts, (i + 1) * parts)))
                .toList();
    }

    /** Stores fields that lie about the first one's places. */
    public void store(
            List<RecordAccesses.Field> fields, LaneValue.Affine address, List<LaneValue> values, Value lanes) {
        List<List<Value>> parts = values.stream().map(widening::parts).toList();
        out.branch(isWhole(address, lanes), () -> new Picking(out, fields, address).store(parts), () -> {
            for (int i = 0; i < fields.size(); i++) {
                Scalar scalar = fields.get(i).scalar();
                move(
                        scalar,
                        address,
                        fields.get(i).index() * scalar.bytes(),
                        perLane.spill(new LaneValue.Varying(parts.get(i))),
                        lanes,
                        false);
            }
        });
    }

    /** Where lanes store to one place, the highest wins, as the last thread would. */
    public void store(Value source, Scalar scalar, LaneValue address, LaneValue value, Value lanes) {
        Value base = address.pieces().getFirst();
        if (address.isUniform() && value.isUniform()) {
            out.store(Space.GLOBAL, scalar, base, value.pieces().getFirst());
            return;
        }
        List<Value> parts = widening.parts(value);
        Value cell = out.cell(value.type());
        Runnable scatter = () -> {
            out.storeAll(held(scalar), cell, parts);
            move(scalar, address, 0, cell, lanes, false);
        };
        Value ranks =
                address instanceof LaneValue.Affine affine && affine.stride() == scalar.bytes() ? affine.ranks() : null;
        if (pitchOf(address, scalar) == 1 && held(scalar) == scalar) {
            Value whole = isWhole(address, lanes);
            out.storeAll(scalar, out.usually(whole, base, () -> cell), parts);
            out.branch(whole, () -> {}, () -> move(scalar, address, 0, cell, lanes, false));
        } else if (ranks != null && isMaskable(scalar)) {
            out.branch(
                    out.both(holds(address), out.compare(Op.Compare.EQUAL, ranks, lanes)),
                    () -> compress(base, parts, lanes),
                    scatter);
        } else {
            out.remark(source, "a store is scattered where its lanes are not neighbours");
            scatter.run();
        }
    }

    private boolean isMaskable(Scalar scalar) {
        return unit.masksAccesses() && scalar.bytes() >= Integer.BYTES;
    }

    private void compress(Value base, List<Value> parts, Value lanes) {
        Value next = base;
        for (int i = 0; i < parts.size(); i++) {
            Type part = parts.get(i).type();
            Value count = out.unary(
                    Op.Unary.BIT_COUNT, out.both(lanes, out.i64(((1L << part.lanes()) - 1) << (i * part.lanes()))));
            Value packed = out.emit(Op.Across.COMPRESS, part, parts.get(i), out.mask(lanes, part.lane(), i));
            out.emit(new Op.MaskedStore(), Type.VOID, next, packed, out.mask(out.below(count), part.lane(), 0));
            next = out.slot(next, part.scalar(), count);
        }
    }

    /** Copies between a cell and the places of a set of lanes. Only a field has an offset, and its lanes are no neighbours. */
    private void move(Scalar scalar, LaneValue address, int offset, Value cell, Value lanes, boolean toCell) {
        Value places = address instanceof LaneValue.Varying varying ? perLane.spill(varying) : null;
        PerLane.Reader place = places == null ? perLane.reader(address) : PerLane.reader(places, Scalar.LONG);
        perLane.call(in -> {
            Supplier<List<Value>> singly = () -> PerLane.each(in, lanes, lane -> {
                Value far = in.offset(place.read(in, lane), offset);
                Value near = in.slot(cell, held(scalar), lane);
                if (toCell) in.store(Space.GLOBAL, held(scalar), near, in.load(Space.GLOBAL, scalar, far));
                else in.store(Space.GLOBAL, scalar, far, in.load(Space.GLOBAL, held(scalar), near));
            });
            if (!isMaskable(scalar) || (places == null && pitchOf(address, scalar) != 1)) return singly.get();
            Value base;
            Value neighbours;
            if (places == null) {
                base = address.pieces().getFirst();
                neighbours = holds(address);
            } else {
                // Places that the compiler cannot follow are often neighbours all the same, as in a row of an image.
                Value lowest = in.unary(Op.Unary.TRAILING_ZEROS, lanes);
                base = in.slot(place.read(in, lowest), scalar, in.unary(Op.Unary.NEGATE, lowest));
                LaneValue.Flags equal = new Widening(in, perLane)
                        .compare(
                                Op.Compare.EQUAL,
                                new LaneValue.Varying(in.loadAll(Scalar.LONG, places)),
                                new LaneValue.Affine(base, scalar.bytes(), null, null));
                neighbours = in.compare(Op.Compare.EQUAL, in.both(equal.set(), lanes), lanes);
            }
            return in.either(neighbours, () -> moveMasked(in, scalar, base, cell, lanes, toCell), singly);
        });
    }

    private List<Value> moveMasked(LaneBuilder in, Scalar scalar, Value base, Value cell, Value lanes, boolean toCell) {
        Type type = Type.of(scalar);
        Type part = unit.partOf(type);
        for (int i = 0; i < unit.partsOf(type); i++) {
            Value far = in.offset(base, (long) i * part.bytes());
            Value near = in.offset(cell, (long) i * part.bytes());
            Value mask = in.mask(lanes, type, i);
            if (toCell) in.store(Space.GLOBAL, scalar, near, in.emit(new Op.MaskedLoad(), part, far, mask));
            else
                in.emit(
                        new Op.MaskedStore(),
                        Type.VOID,
                        far,
                        in.emit(new Op.Load(Space.GLOBAL, scalar), part, near),
                        mask);
        }
        return List.of();
    }

    /**
     * An atomic update whose result nothing reads.
     *
     * @param alone whether only this core reaches the memory
     */
    public void update(Value source, LaneValue address, LaneValue value, Value lanes, boolean alone) {
        out.remark(source, "an atomic runs lane by lane");
        PerLane.Reader place = perLane.reader(address);
        PerLane.Reader operand = perLane.reader(value);
        AtomicKind kind = ((Op.Atomic) source.op()).kind();
        boolean plain = alone && kind != AtomicKind.UNSIGNED_MIN && kind != AtomicKind.UNSIGNED_MAX;
        Scalar scalar = source.type().scalar();
        perLane.call(in -> PerLane.each(in, lanes, lane -> {
            Value at = place.read(in, lane);
            Value given = operand.read(in, lane);
            if (plain)
                in.store(
                        Space.GLOBAL,
                        scalar,
                        at,
                        in.binary(Op.Binary.valueOf(kind.name()), in.load(Space.GLOBAL, scalar, at), given));
            else in.emit(source.op(), source.type(), at, given);
        }));
    }
}

package dev.merapi.internal.emit.lanes.value;

import dev.merapi.internal.artifact.LaneCode;
import dev.merapi.internal.emit.lanes.work.LaneRefusal;
import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Builder;
import dev.merapi.internal.ir.Edge;
import dev.merapi.internal.ir.KnownBits;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Terminator;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.kernel.Scalar;
import dev.merapi.internal.kernel.Space;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Builds the code of a group of lanes. It knows sets of lanes, and the cells of memory through which vectors meet scalar code. */
public final class LaneBuilder extends Builder {
    private record Constant(Type type, long bits) {}

    public final VectorUnit unit;
    final KnownBits known;

    /** The headers of the loops over groups. */
    public final Set<Block> groupLoops = new HashSet<>();

    private final Block start;
    private final Value memory;
    private final Map<Constant, Value> constants = new HashMap<>();
    private final Map<Value, Integer> births = new HashMap<>();
    private final Set<String> remarks = new LinkedHashSet<>();
    private int usedBytes;

    /** @param memory the address of the group's own memory, of which some bytes are taken */
    public LaneBuilder(VectorUnit unit, KnownBits known, Value memory, int usedBytes) {
        super(new Block());
        this.start = block();
        this.unit = unit;
        this.known = known;
        this.memory = memory;
        this.usedBytes = Math.ceilDiv(usedBytes, LaneCode.ALIGNMENT) * LaneCode.ALIGNMENT;
    }

    /** One for a function that this one's code calls. It must take no cells. */
    LaneBuilder inner() {
        return new LaneBuilder(unit, known, memory, 0);
    }

    public Block start() {
        return start;
    }

    /** Constants go to the first block, so equal ones are one value that all blocks may use. */
    @Override
    public Value emit(Op op, Type type, Value... operands) {
        if (op instanceof Op.Const(long bits)) {
            return constants.computeIfAbsent(new Constant(type, bits), _ -> {
                Value constant = new Value(op, type, null);
                start.body().addFirst(constant);
                known.learn(constant);
                return constant;
            });
        }
        if (op instanceof Op.Select && operands[1].equals(operands[2])) return operands[1];
        Value same = op instanceof Op.Binary binary ? settled(binary, operands[0], operands[1]) : null;
        if (same != null) return same;
        int before = block().body().size();
        Value value = super.emit(op, type, operands);
        if (block().body().size() > before && !value.isConstant()) born(value);
        return value;
    }

    private static @Nullable Value settled(Op.Binary op, Value a, Value b) {
        if (a.type().isFloat() || a.isConstant() == b.isConstant()) return null;
        Value constant = a.isConstant() ? a : b;
        Value other = a.isConstant() ? b : a;
        boolean zero = constant.bits() == 0;
        return switch (op) {
            case ADD, XOR -> zero ? other : null;
            case AND -> zero ? constant : constant.type() == Type.BOOL ? other : null;
            case OR -> zero ? other : constant.type() == Type.BOOL ? constant : null;
            default -> null;
        };
    }

    private Value born(Value value) {
        known.learn(value);
        births.put(value, births.size());
        return value;
    }

    public Value parameter(Block block, Type type) {
        Value parameter = block.addParameter(type);
        births.put(parameter, births.size());
        return parameter;
    }

    /** A moment in the building, for {@link #isOlder}. */
    public int now() {
        return births.size();
    }

    public boolean isOlder(Value value, int moment) {
        return births.getOrDefault(value, -1) < moment;
    }

    /** Branches, and gives what the side that was taken has made. */
    public List<Value> either(Value condition, Supplier<List<Value>> ifTrue, Supplier<List<Value>> ifFalse) {
        if (condition.isConstant()) return (condition.bits() != 0 ? ifTrue : ifFalse).get();
        Block yes = new Block();
        Block no = new Block();
        Block join = new Block();
        branch(condition, yes, no);
        moveTo(yes);
        List<Value> results = ifTrue.get();
        block().terminate(new Terminator.Jump(new Edge(join, results)));
        moveTo(no);
        Edge other = new Edge(join, ifFalse.get());
        block().terminate(new Terminator.Jump(other));
        moveTo(join);
        for (Value result : results) parameter(join, result.type());
        return List.copyOf(join.parameters());
    }

    void branch(Value condition, Runnable ifTrue, Runnable ifFalse) {
        Function<Runnable, List<Value>> withNoResult = side -> {
            side.run();
            return List.of();
        };
        either(condition, () -> withNoResult.apply(ifTrue), () -> withNoResult.apply(ifFalse));
    }

    /** HotSpot leaves out a side that was never taken, and then knows the result. */
    Value usually(Value condition, Value usual, Supplier<Value> otherwise) {
        return either(condition, () -> List.of(usual), () -> List.of(otherwise.get()))
                .getFirst();
    }

    public Value all() {
        return i64(-1L >>> Math.max(0, Long.SIZE - unit.lanes()));
    }

    /** The set of the lanes below one, which is less than 64. */
    public Value below(Value lane) {
        return offset(binary(Op.Binary.SHIFT_LEFT, i64(1), lane), -1);
    }

    /** The set of so many first lanes, or of all. */
    public Value first(Value count) {
        return usually(compare(Op.Compare.LESS_OR_EQUAL, i32(unit.lanes()), count), all(), () -> below(count));
    }

    Value isAll(Value set) {
        return compare(Op.Compare.EQUAL, set, all());
    }

    public Value hasAny(Value set) {
        return compare(Op.Compare.NOT_EQUAL, set, constant(set.type(), 0));
    }

    /** Of two sets, or of two BOOLs. */
    public Value both(Value a, Value b) {
        if (a.equals(all()) || b.equals(all())) return a.equals(all()) ? b : a;
        return binary(Op.Binary.AND, a, b);
    }

    public Value complement(Value set) {
        return binary(Op.Binary.XOR, set, all());
    }

    public Value splat(Value scalar) {
        return emit(Op.Across.SPLAT, unit.partOf(scalar.type()), scalar);
    }

    /** A part's share of a set, as a vector of BOOLs. */
    Value mask(Value set, Type number, int part) {
        int lanes = unit.partOf(number).lanes();
        Value own = part == 0 ? set : binary(Op.Binary.UNSIGNED_SHIFT_RIGHT, set, i32(part * lanes));
        return emit(Op.Across.FROM_SET, Type.BOOL.times(lanes), own);
    }

    /** Takes room for one number of each lane, and gives its place for {@link #cellAt}. */
    public int reserve(Type type) {
        int place = usedBytes;
        usedBytes += Math.max(LaneCode.ALIGNMENT, type.bytes() * unit.lanes());
        return place;
    }

    public Value cellAt(int place) {
        return offset(memory, place);
    }

    public Value cell(Type type) {
        return cellAt(reserve(type));
    }

    public int usedBytes() {
        return usedBytes;
    }

    /** The address of a lane's scalar, among those of all lanes. */
    public Value slot(Value first, Scalar scalar, Value lane) {
        return binary(Op.Binary.ADD, first, cast(Type.I64, binary(Op.Binary.MULTIPLY, lane, i32(scalar.bytes()))));
    }

    /** Loads a scalar for each lane, from neighbouring places. */
    List<Value> loadAll(Scalar scalar, Value address) {
        Type part = unit.partOf(Type.of(scalar));
        List<Value> parts = new ArrayList<>();
        for (int first = 0; first < unit.lanes(); first += part.lanes())
            parts.add(emit(new Op.Load(Space.GLOBAL, scalar), part, offset(address, (long) first * scalar.bytes())));
        return parts;
    }

    void storeAll(Scalar scalar, Value address, List<Value> parts) {
        long partBytes = (long) scalar.bytes() * unit.lanes() / parts.size();
        for (int i = 0; i < parts.size(); i++)
            store(Space.GLOBAL, scalar, offset(address, i * partBytes), parts.get(i));
    }

    /** Notes for the dump what is slower than one might think. */
    void remark(Value source, String text) {
        remarks.add(LaneRefusal.about(source, text));
    }

    public Set<String> remarks() {
        return remarks;
    }
}

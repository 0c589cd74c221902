package dev.merapi.internal.ir;

import dev.merapi.internal.kernel.Scalar;
import dev.merapi.internal.kernel.Space;
import dev.merapi.internal.report.Location;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Appends instructions to a block. It folds constants as it goes, so a front end sees which values are known. */
public class Builder {
    private Block block;
    private @Nullable Location location;

    public Builder(Block block) {
        this.block = block;
    }

    public final Block block() {
        return block;
    }

    public final void moveTo(Block block) {
        this.block = block;
    }

    public final @Nullable Location location() {
        return location;
    }

    /** Sets the source line of the instructions that follow. */
    public final void at(@Nullable Location location) {
        this.location = location;
    }

    /** Appends any operation, or gives a value that equals it. A pass overrides this to simplify further. */
    public Value emit(Op op, Type type, Value... operands) {
        Long folded = Folding.fold(op, type, operands);
        if (folded != null) return constant(type, folded);
        if (op instanceof Op.Select && operands[0].isConstant()) return operands[operands[0].bits() != 0 ? 1 : 2];
        Value value = new Value(op, type, location, operands);
        block.body().add(value);
        return value;
    }

    public final Value constant(Type type, long bits) {
        return emit(new Op.Const(Folding.normalize(type, bits)), type);
    }

    public final Value i32(int value) {
        return constant(Type.I32, value);
    }

    public final Value i64(long value) {
        return constant(Type.I64, value);
    }

    public final Value bool(boolean value) {
        return constant(Type.BOOL, value ? 1 : 0);
    }

    public final Value real(Type type, double value) {
        return constant(type, Folding.bitsOf(type, value));
    }

    public final Value unary(Op.Unary op, Value a) {
        return emit(op, op.counts() ? Type.I32.times(a.type().lanes()) : a.type(), a);
    }

    public final Value binary(Op.Binary op, Value a, Value b) {
        return emit(op, a.type(), a, b);
    }

    public final Value compare(Op.Compare op, Value a, Value b) {
        return emit(op, Type.BOOL.times(a.type().lanes()), a, b);
    }

    public final Value convert(Op.Convert op, Type to, Value a) {
        return emit(op, to, a);
    }

    /** Java's cast, which is nothing when the value has the type already. */
    public final Value cast(Type to, Value a) {
        return a.type() == to ? a : convert(Op.Convert.CAST, to, a);
    }

    public final Value select(Value condition, Value ifTrue, Value ifFalse) {
        return emit(new Op.Select(), ifTrue.type(), condition, ifTrue, ifFalse);
    }

    public final Value address(Variable variable) {
        return emit(new Op.Address(variable), Type.I32);
    }

    /** An address plus a constant number of bytes. */
    public final Value offset(Value address, long bytes) {
        return bytes == 0 ? address : binary(Op.Binary.ADD, address, constant(address.type(), bytes));
    }

    public final Value load(Space space, Scalar scalar, Value address) {
        return emit(new Op.Load(space, scalar), Type.of(scalar), address);
    }

    public final void store(Space space, Scalar scalar, Value address, Value value) {
        emit(new Op.Store(space, scalar), Type.VOID, address, value);
    }

    /** A vector of these lanes, or the one lane itself. */
    public final Value pack(Value... lanes) {
        return lanes.length == 1
                ? lanes[0]
                : emit(new Op.Pack(), lanes[0].type().times(lanes.length), lanes);
    }

    /** A lane of a vector, or a scalar itself. */
    public final Value extract(Value vector, int lane) {
        return vector.type().isVector()
                ? emit(new Op.Extract(lane), vector.type().lane(), vector)
                : vector;
    }

    /** Appends an operation with any number of results, and gives them. */
    public final List<Value> emitAll(Op op, List<Type> types, Value... operands) {
        Value whole = emit(op, Type.of(types), operands);
        if (types.size() == 1) return List.of(whole);
        List<Value> results = new ArrayList<>();
        for (int i = 0; i < types.size(); i++) results.add(emit(new Op.Result(i), types.get(i), whole));
        return results;
    }

    public final List<Value> call(Procedure callee, Value... arguments) {
        return emitAll(new Op.Call(callee), callee.results(), arguments);
    }

    public final void jump(Block target, Value... arguments) {
        block.terminate(new Terminator.Jump(new Edge(target, arguments)));
    }

    public final void branch(Value condition, Block ifTrue, Block ifFalse) {
        block.terminate(new Terminator.Branch(condition, new Edge(ifTrue), new Edge(ifFalse)));
    }

    public final void returns(Value... results) {
        block.terminate(new Terminator.Return(List.of(results)));
    }
}

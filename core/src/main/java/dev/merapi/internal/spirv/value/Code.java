package dev.merapi.internal.spirv.value;

import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Builder;
import dev.merapi.internal.ir.Edge;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Terminator;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.spirv.module.DataType;
import dev.merapi.internal.spirv.module.Instruction;
import dev.merapi.internal.spirv.module.Limits;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** A builder with structured control flow and shorthand, which counts what it builds against a budget. */
public final class Code extends Builder {
    private final long budget;
    private long functionEnd = Long.MAX_VALUE;
    private long spent;
    private long emitted;

    public Code(Block block, long budget) {
        super(block);
        this.budget = budget;
    }

    @Override
    public Value emit(Op op, Type type, Value... operands) {
        emitted++;
        return super.emit(op, type, operands);
    }

    public long spent() {
        return spent + emitted;
    }

    /** Starts a function of its own, which may be as large as a kernel. */
    public void startFunction() {
        moveTo(new Block());
        functionEnd = spent() + Limits.KERNEL_OPERATIONS;
    }

    /** Counts work that emits nothing, and refuses to go on once the budget is used up. */
    public void spend(Instruction at, long operations) {
        spent += operations;
        at.limit(spent(), budget, "operations in all");
        if (spent() > functionEnd) throw at.pastLimit(Limits.KERNEL_OPERATIONS, "operations in a function");
    }

    /** Unfolds the type of a value that is to be held in registers. */
    public List<DataType.Leaf> leaves(Instruction at, DataType type) {
        at.limit(type.parts, Limits.VALUE_PARTS, "parts in one value");
        spend(at, type.parts);
        return type.leaves();
    }

    public List<Value> zeros(Instruction at, DataType type) {
        return leaves(at, type).stream()
                .map(leaf -> constant(leaf.type().irType(), 0))
                .toList();
    }

    /** A value that stands for any other while a module is only checked. */
    public static Value unknown(Type type) {
        return new Value(new Op.Parameter(), type, null);
    }

    /** Runs one of two alternatives, which give values of the same types. */
    List<Value> choose(Value condition, Supplier<List<Value>> ifTrue, Supplier<List<Value>> ifFalse) {
        Block yes = new Block();
        Block no = new Block();
        Block join = new Block();
        branch(condition, yes, no);
        moveTo(yes);
        List<Value> values = ifTrue.get();
        jump(join, values);
        moveTo(no);
        jump(join, ifFalse.get());
        moveTo(join);
        return values.stream().map(value -> join.addParameter(value.type())).toList();
    }

    /** Applies {@code step} to the state while {@code condition} holds of it, and gives the last state. */
    public List<Value> loop(
            List<Value> initial, Function<List<Value>, Value> condition, UnaryOperator<List<Value>> step) {
        Block head = new Block();
        Block body = new Block();
        Block exit = new Block();
        List<Value> state =
                initial.stream().map(value -> head.addParameter(value.type())).toList();
        jump(head, initial);
        moveTo(head);
        branch(condition.apply(state), body, exit);
        moveTo(body);
        jump(head, step.apply(state));
        moveTo(exit);
        return state;
    }

    /** Counts, without a sign, from {@code start} to before {@code end}. */
    public void count(Value start, Value end, Value stride, Consumer<Value> body) {
        loop(List.of(start), state -> below(state.getFirst(), end), state -> {
            body.accept(state.getFirst());
            return List.of(add(state.getFirst(), stride));
        });
    }

    public void jump(Block target, List<Value> arguments) {
        block().terminate(new Terminator.Jump(new Edge(target, arguments)));
    }

    public void effect(Op op, Value... operands) {
        emit(op, Type.VOID, operands);
    }

    /** A number of another value's type. */
    public Value like(Value model, long number) {
        return model.type().isFloat() ? real(model.type(), (double) number) : constant(model.type(), number);
    }

    public static Value fold(List<Value> values, BinaryOperator<Value> operator) {
        return values.stream().reduce(operator).orElseThrow();
    }

    public Value add(Value a, Value b) {
        return binary(Op.Binary.ADD, a, b);
    }

    public Value subtract(Value a, Value b) {
        return binary(Op.Binary.SUBTRACT, a, b);
    }

    public Value multiply(Value a, Value b) {
        return binary(Op.Binary.MULTIPLY, a, b);
    }

    public Value divide(Value a, Value b) {
        return binary(Op.Binary.DIVIDE, a, b);
    }

    public Value fma(Value a, Value b, Value c) {
        return emit(new Op.Fma(), a.type(), a, b, c);
    }

    public Value and(Value a, Value b) {
        return binary(Op.Binary.AND, a, b);
    }

    public Value and(Value a, long mask) {
        return and(a, like(a, mask));
    }

    public Value or(Value a, Value b) {
        return binary(Op.Binary.OR, a, b);
    }

    public Value xor(Value a, Value b) {
        return binary(Op.Binary.XOR, a, b);
    }

    public Value not(Value a) {
        return unary(Op.Unary.NOT, a);
    }

    public Value abs(Value a) {
        return unary(Op.Unary.ABS, a);
    }

    public Value shiftLeft(Value a, int distance) {
        return distance == 0 ? a : binary(Op.Binary.SHIFT_LEFT, a, i32(distance));
    }

    /** Shifts in zeros. */
    public Value shiftRight(Value a, int distance) {
        return distance == 0 ? a : binary(Op.Binary.UNSIGNED_SHIFT_RIGHT, a, i32(distance));
    }

    public Value equal(Value a, Value b) {
        return compare(Op.Compare.EQUAL, a, b);
    }

    public Value equal(Value a, long number) {
        return equal(a, like(a, number));
    }

    public Value less(Value a, Value b) {
        return compare(Op.Compare.LESS, a, b);
    }

    public Value isNegative(Value a) {
        return less(a, like(a, 0));
    }

    /** Less, without a sign. */
    public Value below(Value a, Value b) {
        return compare(Op.Compare.UNSIGNED_LESS, a, b);
    }

    public Value zeroExtend(Value a) {
        return a.type() == Type.I64 ? a : convert(Op.Convert.ZERO_EXTEND, Type.I64, a);
    }
}

package dev.merapi.internal.ir;

import dev.merapi.internal.report.Location;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One instruction and its result. Identity tells values apart. Constants are instructions too, and sit in blocks. */
public final class Value {
    private final Op op;
    private final Type type;
    private final Value[] operands;
    private final @Nullable Location location;
    private @Nullable Effects effects;

    public Value(Op op, Type type, @Nullable Location location, Value... operands) {
        this.op = op;
        this.type = type;
        this.location = location;
        this.operands = operands;
    }

    public Op op() {
        return op;
    }

    public Effects effects() {
        // Those of a call change with its function.
        if (effects == null || op instanceof Op.Call) effects = Effects.of(op);
        return effects;
    }

    public Type type() {
        return type;
    }

    public @Nullable Location location() {
        return location;
    }

    public Value operand(int index) {
        return operands[index];
    }

    /** A view that writes through. */
    public List<Value> operands() {
        return Arrays.asList(operands);
    }

    /** The type that an access to memory moves: that of its result, or else of its last operand. */
    public Type accessed() {
        return type == Type.VOID ? operands[operands.length - 1].type() : type;
    }

    /** Whether it has no operands and no effect, so that any block can make it anew. */
    public boolean isFree() {
        return operands.length == 0 && effects().mayMove();
    }

    public boolean isConstant() {
        return op instanceof Op.Const;
    }

    /** The raw bits of a constant. */
    public long bits() {
        return ((Op.Const) op).bits();
    }
}

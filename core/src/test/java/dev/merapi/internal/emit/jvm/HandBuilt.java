package dev.merapi.internal.emit.jvm;

import dev.merapi.internal.artifact.Targets;
import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Builder;
import dev.merapi.internal.ir.KernelCode;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Procedure;
import dev.merapi.internal.ir.Terminator;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.kernel.BlockShape;
import dev.merapi.internal.kernel.Coordinate;
import dev.merapi.internal.kernel.Scalar;
import dev.merapi.internal.kernel.Space;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.concurrent.atomic.AtomicBoolean;

/** A kernel that a test builds by hand. Its one argument is the address of an array of longs. */
final class HandBuilt extends Builder {
    final Procedure procedure;
    private final Value data;

    HandBuilt() {
        super(new Block());
        procedure = Procedure.kernel("test", block());
        block().addParameter(Type.I64);
        data = block().addParameter(Type.I64);
    }

    Value thread() {
        return emit(new Op.Position(Coordinate.THREAD_INDEX, 0), Type.I32);
    }

    Value add(Value a, Value b) {
        return binary(Op.Binary.ADD, a, b);
    }

    Value times(Value a, int factor) {
        return binary(Op.Binary.MULTIPLY, a, constant(a.type(), factor));
    }

    Value cell(Value index) {
        return add(data, times(cast(Type.I64, index), Long.BYTES));
    }

    Value read(Type type, Value index) {
        Value word = load(Space.GLOBAL, Scalar.LONG, cell(index));
        if (type == Type.BOOL) return compare(Op.Compare.NOT_EQUAL, word, i64(0));
        Value bits = type.isWide() ? word : cast(Type.I32, word);
        return type.isFloat() ? convert(Op.Convert.BITS, type, bits) : bits;
    }

    void write(Value index, Value value) {
        Type type = value.type();
        Value bits = type == Type.BOOL
                ? select(value, i32(1), i32(0))
                : type.isFloat() ? convert(Op.Convert.BITS, type.isWide() ? Type.I64 : Type.I32, value) : value;
        store(Space.GLOBAL, Scalar.LONG, cell(index), cast(Type.I64, bits));
    }

    /** Ends the threads for which the condition holds. */
    void endIf(Value condition, Terminator end) {
        Block yes = new Block();
        Block no = new Block();
        yes.terminate(end);
        branch(condition, yes, no);
        moveTo(no);
    }

    JvmKernel finish() {
        returns();
        return new JvmKernel(JvmEmitter.emit(new KernelCode(procedure, BlockShape.ANY, Targets.cpu())));
    }

    /** Runs one block, and gives the array as it is afterwards. */
    static long[] run(JvmKernel kernel, int threads, long[] data) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment memory = arena.allocateFrom(ValueLayout.JAVA_LONG, data);
            kernel.newRunner(
                            new int[] {1, 1, 1, threads, 1, 1},
                            0,
                            new long[] {0, memory.address()},
                            new AtomicBoolean(),
                            null)
                    .run(0, 0, threads);
            return memory.toArray(ValueLayout.JAVA_LONG);
        }
    }
}

package dev.merapi.internal.emit.jvm;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.merapi.internal.ir.Folding;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

/** Each operation of each type gives what {@link Folding} says. */
class JvmOperationsTest {
    private static final List<Type> INTEGERS = List.of(Type.I32, Type.I64);
    private static final List<Type> FLOATS = List.of(Type.F32, Type.F64);
    private static final List<Type> NUMBERS = List.of(Type.I32, Type.I64, Type.F32, Type.F64);
    private static final List<Type> BITWISE = List.of(Type.BOOL, Type.I32, Type.I64);

    @Test
    void unaryOperationsAgreeWithFolding() {
        for (Op.Unary op : Op.Unary.values()) {
            List<Type> types = switch (op) {
                case NEGATE, ABS -> NUMBERS;
                case NOT -> BITWISE;
                case SQRT, FLOOR, CEIL, RINT, TRUNCATE -> FLOATS;
                case BIT_COUNT, LEADING_ZEROS, TRAILING_ZEROS, REVERSE_BITS -> INTEGERS;
            };
            boolean counts = op == Op.Unary.BIT_COUNT || op.name().endsWith("ZEROS");
            for (Type type : types) check(op, counts ? Type.I32 : type, type);
        }
    }

    @Test
    void binaryOperationsAgreeWithFolding() {
        for (Op.Binary op : Op.Binary.values()) {
            List<Type> types = switch (op) {
                case ADD, SUBTRACT, MULTIPLY, DIVIDE, MIN, MAX -> NUMBERS;
                case AND, OR, XOR -> BITWISE;
                default -> INTEGERS;
            };
            for (Type type : types) check(op, type, type, op.name().contains("SHIFT") ? Type.I32 : type);
        }
        for (Type type : FLOATS) check(new Op.Fma(), type, type, type, type);
    }

    @Test
    void comparisonsAgreeWithFolding() {
        for (Op.Compare op : Op.Compare.values()) {
            for (Type type : op.name().startsWith("UNSIGNED") ? INTEGERS : NUMBERS) check(op, Type.BOOL, type, type);
        }
    }

    @Test
    void conversionsAgreeWithFolding() {
        for (Type from : NUMBERS) {
            for (Type to : NUMBERS) {
                if (from != to) check(Op.Convert.CAST, to, from);
                if (from != to && from.isWide() == to.isWide()) check(Op.Convert.BITS, to, from);
            }
        }
        check(Op.Convert.ZERO_EXTEND, Type.I64, Type.I32);
        check(Op.Convert.BYTE, Type.I32, Type.I32);
        check(Op.Convert.SHORT, Type.I32, Type.I32);
        check(Op.Convert.FROM_HALF, Type.F32, Type.I32);
        check(Op.Convert.TO_HALF, Type.I32, Type.F32);
    }

    private static void check(Op op, Type result, Type... types) {
        HandBuilt kernel = new HandBuilt();
        Value first = kernel.times(kernel.thread(), types.length);
        Value[] operands = new Value[types.length];
        for (int i = 0; i < types.length; i++) operands[i] = kernel.read(types[i], kernel.add(first, kernel.i32(i)));
        kernel.write(first, kernel.emit(op, result, operands));

        SplittableRandom random = new SplittableRandom(1);
        long[] input = new long[1024 * types.length];
        for (int i = 0; i < input.length; i++) input[i] = sample(types[i % types.length], random);
        long[] output = HandBuilt.run(kernel.finish(), 1024, input);

        for (int at = 0; at < input.length; at += types.length) {
            for (int i = 0; i < types.length; i++) operands[i] = new Value(new Op.Const(input[at + i]), types[i], null);
            boolean unspecified =
                    !result.isFloat() && op.toString().matches(".*(DIVIDE|REMAINDER)") && input[at + 1] == 0;
            if (unspecified) continue;
            long expected = Folding.fold(op, result, operands);
            String message =
                    op + " of " + List.of(types) + Arrays.toString(Arrays.copyOfRange(input, at, at + types.length));
            if (result.isFloat())
                assertEquals(Folding.real(result, expected), Folding.real(result, output[at]), message);
            else assertEquals(expected, output[at], message);
        }
    }

    private static long sample(Type type, SplittableRandom random) {
        long[] integers = {0, 1, -1, 2, 31, 32, 64, Integer.MIN_VALUE, Integer.MAX_VALUE, Long.MIN_VALUE, Long.MAX_VALUE
        };
        double[] reals = {
            0, -0.0, 1, -1.5, 2.5, 1e-40, 3e9, -1e19, Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY
        };
        if (random.nextInt(3) == 0) return Folding.normalize(type, random.nextLong());
        if (type.isFloat()) return Folding.bitsOf(type, reals[random.nextInt(reals.length)]);
        return Folding.normalize(type, integers[random.nextInt(integers.length)]);
    }
}

package dev.merapi.internal.ir;

import dev.merapi.internal.kernel.BlockShape;
import dev.merapi.internal.kernel.Coordinate;
import dev.merapi.internal.kernel.Scalar;
import java.util.HashMap;
import java.util.Map;

/** What is known of integer values whatever the arguments are: their signed range and their low zero bits. */
public final class KnownBits {
    /** No device has a larger block. */
    public static final int MAX_BLOCK_SIZE = 1 << 16;

    private static final int MAX_WARP_SIZE = 128;
    private static final Known ANY_INT = new Known(Integer.MIN_VALUE, Integer.MAX_VALUE, 0);
    private static final Known ANY_LONG = new Known(Long.MIN_VALUE, Long.MAX_VALUE, 0);

    private record Known(long min, long max, int zeros) {}

    private final Map<Value, Known> facts = new HashMap<>();
    private final int blockSize;
    private final int warpSize;

    /** Knows nothing until it is told values through {@link #learn}. */
    public KnownBits(BlockShape shape, int warpSize) {
        this.blockSize = shape.threads() == 0 ? MAX_BLOCK_SIZE : shape.threads();
        this.warpSize = warpSize;
    }

    public KnownBits(Procedure procedure) {
        this(procedure, BlockShape.ANY, MAX_WARP_SIZE);
    }

    public KnownBits(Procedure procedure, BlockShape shape, int warpSize) {
        this(shape, warpSize);
        for (Value value : procedure.instructions()) learn(value);
    }

    /** Works out a value's facts from those of its operands. */
    public void learn(Value value) {
        if (value.type() == Type.I32 || value.type() == Type.I64) facts.put(value, derive(value));
    }

    public long min(Value value) {
        return of(value).min;
    }

    public long max(Value value) {
        return of(value).max;
    }

    public boolean isNonNegative(Value value) {
        return min(value) >= 0;
    }

    public int trailingZeros(Value value) {
        return of(value).zeros;
    }

    /** The largest power of two, up to 2^30, that is known to divide the value. */
    public int alignment(Value value) {
        return 1 << Math.min(30, trailingZeros(value));
    }

    private Known of(Value value) {
        return facts.getOrDefault(value, any(value.type()));
    }

    private static Known any(Type type) {
        return type.isWide() ? ANY_LONG : ANY_INT;
    }

    /** A range, or the whole type if the range wraps. */
    private static Known within(Type type, long min, long max, int zeros) {
        Known all = any(type);
        return min >= all.min && max <= all.max ? new Known(min, max, zeros) : new Known(all.min, all.max, zeros);
    }

    private Known derive(Value value) {
        Op op = value.op();
        Type type = value.type();
        if (op instanceof Op.Const(long bits)) return new Known(bits, bits, Long.numberOfTrailingZeros(bits));
        if (op instanceof Op.Binary binary) return binary(binary, type, of(value.operand(0)), of(value.operand(1)));
        if (op instanceof Op.Convert convert && !value.operand(0).type().isFloat())
            return convert(convert, type, of(value.operand(0)));
        if (op instanceof Op.Select) {
            Known a = of(value.operand(1));
            Known b = of(value.operand(2));
            return new Known(Math.min(a.min, b.min), Math.max(a.max, b.max), Math.min(a.zeros, b.zeros));
        }
        if (op instanceof Op.Address(Variable variable))
            return new Known(ANY_INT.min, ANY_INT.max, Integer.numberOfTrailingZeros(variable.alignment()));
        if (op instanceof Op.Bounded(int most)) return new Known(0, most, trailingZeros(value.operand(0)));
        if (op instanceof Op.Position position) return position(position.coordinate());
        if (op instanceof Op.LaneIndex) return new Known(0, warpSize - 1L, 0);
        if (op instanceof Op.Ballot && warpSize < 63) return new Known(0, (1L << warpSize) - 1, 0);
        if (op instanceof Op.Load load) return stored(load.scalar());
        if (op instanceof Op.Extract && value.operand(0).op() instanceof Op.Load load) return stored(load.scalar());
        if (op instanceof Op.Unary unary && unary.counts())
            return new Known(0, value.operand(0).type().isWide() ? 64 : 32, 0);
        return any(type);
    }

    private Known position(Coordinate coordinate) {
        return switch (coordinate) {
            case THREAD_INDEX -> new Known(0, blockSize - 1L, 0);
            case BLOCK_SIZE -> new Known(1, blockSize, 0);
            case BLOCK_INDEX -> new Known(0, Integer.MAX_VALUE - 1, 0);
            case BLOCK_COUNT -> new Known(1, Integer.MAX_VALUE, 0);
        };
    }

    private static Known stored(Scalar scalar) {
        return switch (scalar) {
            case BOOLEAN -> new Known(0, 0xFF, 0);
            case CHAR -> new Known(0, 0xFFFF, 0);
            case BYTE -> new Known(Byte.MIN_VALUE, Byte.MAX_VALUE, 0);
            case SHORT -> new Known(Short.MIN_VALUE, Short.MAX_VALUE, 0);
            case INT, LONG, FLOAT, DOUBLE -> any(Type.of(scalar));
        };
    }

    private static Known convert(Op.Convert op, Type to, Known a) {
        return switch (op) {
            case CAST -> within(to, a.min, a.max, a.zeros);
            case ZERO_EXTEND -> a.min >= 0 ? a : new Known(0, 0xFFFF_FFFFL, a.zeros);
            case BYTE -> stored(Scalar.BYTE);
            case SHORT -> stored(Scalar.SHORT);
            case BITS, FROM_HALF, TO_HALF, TO_BFLOAT -> any(to);
        };
    }

    private static Known binary(Op.Binary op, Type type, Known a, Known b) {
        Known all = any(type);
        int common = Math.min(a.zeros, b.zeros);
        boolean exact = b.min == b.max;
        int distance = (int) b.min & (type.isWide() ? 63 : 31);
        return switch (op) {
            case ADD ->
                isSmall(a) && isSmall(b)
                        ? within(type, a.min + b.min, a.max + b.max, common)
                        : new Known(all.min, all.max, common);
            case SUBTRACT ->
                isSmall(a) && isSmall(b)
                        ? within(type, a.min - b.max, a.max - b.min, common)
                        : new Known(all.min, all.max, common);
            case MULTIPLY -> product(type, a, b);
            case SHIFT_LEFT ->
                exact
                        ? product(type, a, new Known(1L << distance, 1L << distance, distance))
                        : new Known(all.min, all.max, a.zeros);
            case SHIFT_RIGHT ->
                exact
                        ? new Known(a.min >> distance, a.max >> distance, 0)
                        : new Known(Math.min(a.min, 0), Math.max(a.max, 0), 0);
            case UNSIGNED_SHIFT_RIGHT -> {
                if (a.min >= 0) yield new Known(0, exact ? a.max >> distance : a.max, 0);
                yield exact && distance > 0 ? new Known(0, all.max >> (distance - 1), 0) : all;
            }
            case AND -> {
                long max = Math.min(a.min >= 0 ? a.max : all.max, b.min >= 0 ? b.max : all.max);
                yield new Known(a.min >= 0 || b.min >= 0 ? 0 : all.min, max, Math.max(a.zeros, b.zeros));
            }
            case OR, XOR ->
                a.min >= 0 && b.min >= 0
                        ? new Known(0, -1L >>> Long.numberOfLeadingZeros(a.max | b.max | 1), common)
                        : new Known(all.min, all.max, common);
            case MIN -> new Known(Math.min(a.min, b.min), Math.min(a.max, b.max), common);
            case MAX -> new Known(Math.max(a.min, b.min), Math.max(a.max, b.max), common);
            case DIVIDE, UNSIGNED_DIVIDE -> a.min >= 0 && b.min > 0 ? new Known(0, a.max / b.min, 0) : all;
            case REMAINDER -> b.min > 0 ? new Known(a.min >= 0 ? 0 : 1 - b.max, b.max - 1, 0) : all;
            case UNSIGNED_REMAINDER -> b.min > 0 ? new Known(0, b.max - 1, 0) : all;
            case MULTIPLY_HIGH, UNSIGNED_MULTIPLY_HIGH -> all;
        };
    }

    /** Whether sums of two such ranges cannot overflow a long. */
    private static boolean isSmall(Known a) {
        return a.min > -(1L << 62) && a.max < 1L << 62;
    }

    private static Known product(Type type, Known a, Known b) {
        int zeros = Math.min(64, a.zeros + b.zeros);
        if (magnitude(a) + magnitude(b) > 62) return new Known(any(type).min, any(type).max, zeros);
        long min = Math.min(Math.min(a.min * b.min, a.min * b.max), Math.min(a.max * b.min, a.max * b.max));
        long max = Math.max(Math.max(a.min * b.min, a.min * b.max), Math.max(a.max * b.min, a.max * b.max));
        return within(type, min, max, zeros);
    }

    private static int magnitude(Known a) {
        return 64 - Long.numberOfLeadingZeros(Math.abs(a.min) | Math.abs(a.max));
    }
}

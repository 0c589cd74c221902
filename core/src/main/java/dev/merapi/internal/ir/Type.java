package dev.merapi.internal.ir;

import dev.merapi.internal.kernel.Scalar;
import dev.merapi.internal.kernel.Space;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The type of a value: a scalar, or a short vector of them. Narrower integers exist only in memory, and are extended to
 * I32 when loaded. No vector is an integer, a float or wide, so a rule for scalars never applies to one by mistake.
 */
public enum Type {
    VOID,
    /** Several results. Only {@link Op.Result} takes it. */
    TUPLE,
    BOOL,
    I32,
    I64,
    F32,
    F64,
    BOOLX2(BOOL, 2),
    BOOLX4(BOOL, 4),
    BOOLX8(BOOL, 8),
    BOOLX16(BOOL, 16),
    I32X2(I32, 2),
    I32X4(I32, 4),
    I32X8(I32, 8),
    I32X16(I32, 16),
    I64X2(I64, 2),
    I64X4(I64, 4),
    I64X8(I64, 8),
    I64X16(I64, 16),
    F32X2(F32, 2),
    F32X4(F32, 4),
    F32X8(F32, 8),
    F32X16(F32, 16),
    F64X2(F64, 2),
    F64X4(F64, 4),
    F64X8(F64, 8),
    F64X16(F64, 16);

    private final @Nullable Type lane;
    private final int lanes;

    Type() {
        this(null, 1);
    }

    Type(@Nullable Type lane, int lanes) {
        this.lane = lane;
        this.lanes = lanes;
    }

    /** The type that holds a loaded scalar. A BOOLEAN loads as its byte, extended with zeros. */
    public static Type of(Scalar scalar) {
        return switch (scalar) {
            case BOOLEAN, BYTE, SHORT, CHAR, INT -> I32;
            case LONG -> I64;
            case FLOAT -> F32;
            case DOUBLE -> F64;
        };
    }

    /** The type of an operation with these results. */
    public static Type of(List<Type> results) {
        return results.isEmpty() ? VOID : results.size() == 1 ? results.getFirst() : TUPLE;
    }

    public static Type addressIn(Space space) {
        return space == Space.GLOBAL ? I64 : I32;
    }

    /** The type of each lane. A scalar is its own one lane. */
    public Type lane() {
        return lane == null ? this : lane;
    }

    public int lanes() {
        return lanes;
    }

    /** The type with this one's lane, {@code count} times. */
    public Type times(int count) {
        if (count == 1) return lane();
        for (Type type : values()) {
            if (type.lane == lane() && type.lanes == count) return type;
        }
        throw new IllegalArgumentException("no vector has " + count + " lanes of " + lane());
    }

    /** The size of a number, or of a vector of them. */
    public int bytes() {
        return lanes * (lane().isWide() ? Long.BYTES : Integer.BYTES);
    }

    /** What holds a lane whole in memory. */
    public Scalar scalar() {
        return switch (lane()) {
            case I64 -> Scalar.LONG;
            case F32 -> Scalar.FLOAT;
            case F64 -> Scalar.DOUBLE;
            default -> Scalar.INT;
        };
    }

    public boolean isVector() {
        return lanes > 1;
    }

    public boolean isInteger() {
        return this == I32 || this == I64;
    }

    public boolean isFloat() {
        return this == F32 || this == F64;
    }

    public boolean isWide() {
        return this == I64 || this == F64;
    }
}

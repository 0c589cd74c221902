package dev.merapi.internal.ir;

import dev.merapi.internal.kernel.Scalar;
import dev.merapi.internal.kernel.Space;

/** The type of a value. Narrower integers exist only in memory, and are extended to I32 when loaded. */
public enum Type {
    VOID,
    BOOL,
    I32,
    I64,
    F32,
    F64;

    /** The type that holds a loaded scalar. A BOOLEAN loads as its byte, extended with zeros. */
    public static Type of(Scalar scalar) {
        return switch (scalar) {
            case BOOLEAN, BYTE, SHORT, CHAR, INT -> I32;
            case LONG -> I64;
            case FLOAT -> F32;
            case DOUBLE -> F64;
        };
    }

    public static Type addressIn(Space space) {
        return space == Space.GLOBAL ? I64 : I32;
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

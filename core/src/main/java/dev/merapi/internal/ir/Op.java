package dev.merapi.internal.ir;

import dev.merapi.internal.kernel.AtomicKind;
import dev.merapi.internal.kernel.Coordinate;
import dev.merapi.internal.kernel.Scalar;
import dev.merapi.internal.kernel.Scope;
import dev.merapi.internal.kernel.Space;
import dev.merapi.internal.report.Message;

/**
 * What a value computes from its operands. Arithmetic means what it means in Java: integers wrap, floats round to
 * nearest with subnormals, and nothing is fused. No operation traps; front ends put checks before them.
 */
public sealed interface Op {
    /** Whether equal operands give an equal result, with no effect. Such a value may be moved, merged or dropped. */
    default boolean isPure() {
        return this instanceof Pure;
    }

    /** Whether the value must stay although nothing uses it. */
    default boolean hasEffect() {
        return !isPure() && !(this instanceof Load);
    }

    /** The operations for which {@link #isPure} holds. */
    sealed interface Pure extends Op {}

    /** The operations that all live threads of a block or warp must reach together. */
    sealed interface Collective extends Op {}

    /** Raw bits. A 32-bit type's are sign-extended, and a BOOL's are 0 or 1. */
    record Const(long bits) implements Pure {}

    /** A block's parameter. Those of a procedure's entry block are the procedure's. */
    record Parameter() implements Op {}

    /** The address of a variable, as an I32 in its space. */
    record Address(Variable variable) implements Pure {}

    /** An I32. */
    record Position(Coordinate coordinate, int axis) implements Pure {}

    /** The thread's index in its warp, as an I32. */
    record LaneIndex() implements Pure {}

    /** Operands: a BOOL, the value if it is true, the value if it is false. */
    record Select() implements Pure {}

    /** The fused {@code a * b + c}. */
    record Fma() implements Pure {}

    /** One operand. The result has its type, but for the three counts, which are I32. */
    enum Unary implements Pure {
        NEGATE,
        /** Of an integer or a BOOL. */
        NOT,
        ABS,
        SQRT,
        FLOOR,
        CEIL,
        RINT,
        /** Rounds a float towards zero. */
        TRUNCATE,
        BIT_COUNT,
        LEADING_ZEROS,
        TRAILING_ZEROS,
        REVERSE_BITS;

        public boolean counts() {
            return this == BIT_COUNT || this == LEADING_ZEROS || this == TRAILING_ZEROS;
        }
    }

    /** The hardware's approximation of a function of one F32. Results differ between devices, so it is never folded. */
    enum Approximate implements Pure {
        SIN,
        COS,
        EXP2,
        LOG2,
        RECIPROCAL,
        SQRT,
        RECIPROCAL_SQRT,
        TANH
    }

    /**
     * Two operands of the result's type; but a shift's distance is an I32, masked as in Java. An integer division by
     * zero gives an unspecified value, and {@code MIN_VALUE / -1} wraps.
     */
    enum Binary implements Pure {
        ADD,
        SUBTRACT,
        MULTIPLY,
        DIVIDE,
        /** Of integers only: a front end builds the remainder of floats from other operations. */
        REMAINDER,
        UNSIGNED_DIVIDE,
        UNSIGNED_REMAINDER,
        MULTIPLY_HIGH,
        UNSIGNED_MULTIPLY_HIGH,
        /** As {@code Math.min}, for NaN and signed zero too. */
        MIN,
        MAX,
        /** Of integers or BOOLs, as are OR and XOR. */
        AND,
        OR,
        XOR,
        SHIFT_LEFT,
        SHIFT_RIGHT,
        UNSIGNED_SHIFT_RIGHT;

        public boolean shifts() {
            return this == SHIFT_LEFT || this == SHIFT_RIGHT || this == UNSIGNED_SHIFT_RIGHT;
        }
    }

    /** Two numbers of one type give a BOOL, as Java's operators do: with a NaN, only NOT_EQUAL holds. */
    enum Compare implements Pure {
        EQUAL,
        NOT_EQUAL,
        LESS,
        LESS_OR_EQUAL,
        UNSIGNED_LESS,
        UNSIGNED_LESS_OR_EQUAL;

        public boolean isUnsigned() {
            return this == UNSIGNED_LESS || this == UNSIGNED_LESS_OR_EQUAL;
        }
    }

    /** One number, to the value's own type. A BOOL is converted with {@link Select} and {@link Compare}. */
    enum Convert implements Pure {
        /** Java's cast between two different types among I32, I64, F32 and F64. */
        CAST,
        /** From I32 to I64. */
        ZERO_EXTEND,
        /** The same bits, between an integer and a float of one width. */
        BITS,
        /** From I32 to I32: sign-extends the low byte. */
        BYTE,
        /** From I32 to I32: sign-extends the low two bytes. */
        SHORT,
        /** From the low two bytes of an I32 to F32, as {@code Float.float16ToFloat}. */
        FROM_HALF,
        /** From F32 to a sign-extended I32, as {@code Float.floatToFloat16}. */
        TO_HALF
    }

    /** Operand: a naturally aligned address. BYTE and SHORT extend their sign; BOOLEAN and CHAR extend with zeros. */
    record Load(Space space, Scalar scalar) implements Op {}

    /** Operands: a naturally aligned address, and a value of which the scalar's low bytes are stored. */
    record Store(Space space, Scalar scalar) implements Op {}

    /** A relaxed load of an I32 or I64. Operand: the address. Atomics are in global or shared memory. */
    record AtomicLoad(Space space) implements Op {}

    /** A relaxed store of an I32 or I64. Operands: the address and the value. */
    record AtomicStore(Space space) implements Op {}

    /** Operands: the address and a value of the result's type. Gives the old value. */
    record Atomic(Space space, AtomicKind kind) implements Op {}

    /** Operands: the address, the expected I32 or I64, and the new one. Gives the old value. */
    record CompareAndExchange(Space space) implements Op {}

    /** Operand: a valid global address that will soon be read. It is a hint, which an emitter may drop. */
    record Prefetch() implements Op {}

    /** Both an acquire and a release fence. */
    record Fence(Scope scope) implements Op {}

    /** Waits for the block's live threads, and orders their accesses to shared and global memory. */
    record Barrier() implements Collective {}

    /** The same for the warp's live threads. */
    record WarpBarrier() implements Collective {}

    /** Operands: an I32, and the lane to read it from, modulo the warp's size. A dead lane's is unspecified. */
    record Shuffle() implements Collective {}

    /** Operand: a BOOL. Gives an I64 with a bit for each live lane where it is true. */
    record Ballot() implements Collective {}

    /** Calls a function of its operands alone: it has no effect, cannot fault, and sees only its own variables. */
    record Call(Procedure callee) implements Pure {}

    /** A BOOL: whether a kernel of the same operation has faulted. Lowered to a load before any emitter runs. */
    record Faulted() implements Op {}

    /** Prints the text that the host makes with the operands. Lowered to stores before any emitter runs. */
    record Print(Message text) implements Op {}
}

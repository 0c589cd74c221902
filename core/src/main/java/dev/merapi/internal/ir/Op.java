package dev.merapi.internal.ir;

import dev.merapi.internal.artifact.TensorMap;
import dev.merapi.internal.kernel.AtomicKind;
import dev.merapi.internal.kernel.Coordinate;
import dev.merapi.internal.kernel.Scalar;
import dev.merapi.internal.kernel.Scope;
import dev.merapi.internal.kernel.Space;
import dev.merapi.internal.kernel.matrix.Factor;
import dev.merapi.internal.kernel.matrix.TensorCores;
import dev.merapi.internal.kernel.matrix.WarpGroups;
import dev.merapi.internal.report.Message;
import java.util.Collections;
import java.util.List;

/**
 * What a value computes from its operands. Arithmetic means what it means in Java: integers wrap, floats round to
 * nearest with subnormals, and nothing is fused. No operation traps; front ends put checks before them.
 * {@link Effects} says what else each does.
 */
public sealed interface Op {
    /** The types of the results, for an operation that may have several. */
    default List<Type> results() {
        return List.of();
    }

    /** Arithmetic. On vectors of equally many lanes, it is done in each lane as it is on scalars. */
    sealed interface Lanewise extends Op {}

    /** A scalar's raw bits. A 32-bit type's are sign-extended, and a BOOL's are 0 or 1. */
    record Const(long bits) implements Op {}

    /** A block's parameter. Those of a procedure's entry block are the procedure's. */
    record Parameter() implements Op {}

    /** The address of a variable, as an I32 in its space. */
    record Address(Variable variable) implements Op {}

    /** An I32. */
    record Position(Coordinate coordinate, int axis) implements Op {}

    /** The thread's index in its warp, as an I32. */
    record LaneIndex() implements Op {}

    /** Operands: a BOOL, the value if it is true, the value if it is false. One BOOL may choose between vectors. */
    record Select() implements Lanewise {}

    /** The fused {@code a * b + c}. */
    record Fma() implements Lanewise {}

    /** One operand. The result has its type, but for the three counts, which are I32. */
    enum Unary implements Lanewise {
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
    enum Approximate implements Lanewise {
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
    enum Binary implements Lanewise {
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

        public boolean divides() {
            return this == DIVIDE || this == REMAINDER || this == UNSIGNED_DIVIDE || this == UNSIGNED_REMAINDER;
        }

        /** Whether its operands may change places. Of integers, neither does the grouping of several matter. */
        public boolean commutes() {
            return this == ADD
                    || this == MULTIPLY
                    || this == MIN
                    || this == MAX
                    || this == AND
                    || this == OR
                    || this == XOR;
        }

        public boolean shifts() {
            return this == SHIFT_LEFT || this == SHIFT_RIGHT || this == UNSIGNED_SHIFT_RIGHT;
        }
    }

    /** Two numbers of one type give a BOOL, as Java's operators do: with a NaN, only NOT_EQUAL holds. */
    enum Compare implements Lanewise {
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
    enum Convert implements Lanewise {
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
        TO_HALF,
        /** From F32 to a sign-extended I32, as {@code BFloat16.of}. Only for a target whose tensor cores take those. */
        TO_BFLOAT
    }

    /** Gives its operand, an I32 that is known to lie from 0 to {@code most}. The optimizer leaves none for the emitters. */
    record Bounded(int most) implements Op {}

    /** Builds a vector. Operands: its lanes. */
    record Pack() implements Op {}

    /** Operand: a vector. */
    record Extract(int lane) implements Op {}

    /** Operands: a vector, and what the result has in one lane instead. */
    record Insert(int lane) implements Op {}

    /**
     * Loads a scalar for each lane, from neighbouring places. Operand: an address that is aligned to their whole size,
     * or to 16 bytes. BYTE and SHORT extend their sign; BOOLEAN and CHAR extend with zeros.
     */
    record Load(Space space, Scalar scalar) implements Op {}

    /** A load from global memory that nothing writes during the launch. Only for a target that has such loads. */
    record ReadOnlyLoad(Scalar scalar) implements Op {}

    /** Operands: an address as for a load, and a value. Of each lane, the scalar's low bytes are stored. */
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
    record Barrier() implements Op {}

    /** The same for the warp's live threads. */
    record WarpBarrier() implements Op {}

    /** Operands: an I32, and the lane to read it from, modulo the warp's size. A dead lane's is unspecified. */
    record Shuffle() implements Op {}

    /** Operand: a BOOL. Gives an I64 with a bit for each live lane where it is true. */
    record Ballot() implements Op {}

    /** An intrinsic of {@link TensorCores} or {@link WarpGroups}, which say what each does. Only PTX has them. */
    sealed interface Tensor extends Op {}

    /** Operands: a shared address, and the bytes from one row to the next. */
    record TileLoad(boolean transposed) implements Tensor {
        @Override
        public List<Type> results() {
            return Collections.nCopies(4, Type.I32);
        }
    }

    /** Operands: four words of the left factor, two of the right, and four sums. */
    record WarpProduct(Factor factor) implements Tensor {
        @Override
        public List<Type> results() {
            return Collections.nCopies(4, Type.of(factor.sum()));
        }
    }

    /** Operands: the factors' shared addresses, and the sums. */
    record GroupProduct(WarpGroups.Step step) implements Tensor {
        @Override
        public List<Type> results() {
            return Collections.nCopies(step.columns() / 2, Type.of(step.factor().sum()));
        }
    }

    /** Operands: the kernel's parameters that make a {@link TensorMap}, two shared addresses, and three coordinates. */
    record BoxCopy(WarpGroups.Box box) implements Tensor {}

    /** What orders a group's products and copies. All operands are I32s. */
    enum Handshake implements Tensor {
        PREPARE(2),
        ARRIVE(1),
        EXPECT(2),
        AWAIT(2),
        PUBLISH(0),
        AWAIT_PRODUCTS(1);

        final int operands;

        Handshake(int operands) {
            this.operands = operands;
        }
    }

    /**
     * Marks its loop: up to here, a trip touches no memory that another trip writes, and it keeps nothing in private memory for the
     * next. Only for a target with lanes.
     */
    record Independent() implements Op {}

    /**
     * What a processor's vector units need beside {@link Lanewise} arithmetic. It is made after all passes, and only the JVM has it.
     * A set of lanes is an I64 with a bit for each.
     */
    sealed interface Simd extends Op {}

    enum Across implements Simd {
        /** Operand: the scalar for all lanes. */
        SPLAT,
        /** From a vector of BOOLs to the set of those that are true. */
        TO_SET,
        /** The reverse, which ignores the bits beyond its lanes. */
        FROM_SET,
        /** Operands: a vector, and BOOLs. The chosen lanes move to the front. */
        COMPRESS,
        /** An integer: how many lower lanes run this instruction together with this one. Lowered before any emitter runs. */
        RANK
    }

    /**
     * Operands: a uniform start, and a number of each lane. Gives the start with the numbers of the lanes before this one, and with its own
     * too if {@code inclusive}. Lowered before any emitter runs.
     */
    record Prefix(Binary op, boolean inclusive) implements Simd {}

    /** A shift or a count whose vectors all have one type. A shift's distance may also be one I32 for all lanes. */
    record Alike(Lanewise op) implements Simd {}

    /** Converts between vectors of one size whose lanes differ in width. Lanes that do not fit are dropped, and missing ones are 0. */
    record Recast(Convert how) implements Simd {}

    /** Operands: a vector, or two of integers. Each lane of the result names the one that it comes from, counting through both. */
    record Permute(List<Integer> sources) implements Simd {}

    /** Operands: a global address, and BOOLs. The other lanes are 0, and touch no memory. */
    record MaskedLoad() implements Simd {}

    /** Operands: a global address, a vector, and BOOLs. */
    record MaskedStore() implements Simd {}

    /**
     * A BOOL that is false, though no pass knows it. After a branch on it, a fault in the blocks that only its false edge leads to
     * takes its true edge in place of ending the thread. Lowered before any emitter runs.
     */
    record Recovered() implements Op {}

    /** Calls a function, and has its effects. Operands: the arguments. */
    record Call(Procedure callee) implements Op {
        @Override
        public List<Type> results() {
            return callee.results();
        }
    }

    /** One of several results. Operand: the TUPLE, which it follows with nothing but other results in between. */
    record Result(int index) implements Op {}

    /** A BOOL: whether a kernel of the same operation has faulted. Lowered to a load before any emitter runs. */
    record Faulted() implements Op {}

    /** Prints the text that the host makes with the operands. Lowered to stores before any emitter runs. */
    record Print(Message text) implements Op {}
}

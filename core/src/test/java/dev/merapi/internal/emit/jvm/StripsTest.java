package dev.merapi.internal.emit.jvm;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Procedure;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.ir.Variable;
import dev.merapi.internal.ir.Verifier;
import dev.merapi.internal.kernel.Scalar;
import dev.merapi.internal.kernel.Space;
import java.util.List;
import java.util.function.BinaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Long loops run in strips, and give what they would give in one piece. */
class StripsTest {
    private static final long MASK = (1L << 52) - 1;
    /** Around the ends of the first strips, and past the last short one. */
    private static final long[] TRIPS = {-3, 0, 1, 23, 24, 25, 48, 1023, 1024, 1025, 300_000, 24, 2048};

    private final HandBuilt k = new HandBuilt();

    private Value index(int cell) {
        return k.binary(Op.Binary.AND, k.read(Type.I64, k.i32(cell)), k.i64(MASK));
    }

    /** Folds the indices into a long, and gives that. */
    private Value fold(Value begin, Value end, Value initial, BinaryOperator<Value> step) {
        Block header = new Block();
        Block body = new Block();
        Block exit = new Block();
        Value i = header.addParameter(Type.I64);
        Value state = header.addParameter(Type.I64);
        k.jump(header, begin, initial);
        k.moveTo(header);
        k.branch(k.compare(Op.Compare.LESS, i, end), body, exit);
        k.moveTo(body);
        Value next = step.apply(state, i);
        k.jump(header, k.add(i, k.i64(1)), next);
        k.moveTo(exit);
        return state;
    }

    /** The same value. A kernel's only loop would not be cut unless it is a stream. */
    private Value afterAnEmptyLoop(Value value) {
        Value both = index(0);
        return fold(both, both, value, this::hash);
    }

    private Value hash(Value state, Value i) {
        return k.add(k.times(state, 31), i);
    }

    private static long hash(long begin, long end, long initial) {
        long state = initial;
        for (long i = begin; i < end; i++) state = state * 31 + i;
        return state;
    }

    private JvmKernel finish(int stripFunctions) {
        JvmKernel kernel = k.finish();
        List<Procedure> procedures = k.procedure.withCallees();
        procedures.forEach(Verifier::verify);
        assertEquals(
                stripFunctions,
                procedures.stream().filter(each -> each.name().equals("strip")).count());
        return kernel;
    }

    @ParameterizedTest
    @ValueSource(longs = {5, 1L << 32, MASK - 300_000})
    void oneLoopHandsItsResultToTheNext(long begin) {
        Value first = fold(index(0), index(1), k.i64(7), this::hash);
        k.write(k.i32(2), fold(index(0), index(1), first, this::hash));
        JvmKernel kernel = finish(2);
        for (long trips : TRIPS) {
            long end = begin + trips;
            assertEquals(
                    hash(begin, end, hash(begin, end, 7)), HandBuilt.run(kernel, 1, new long[] {begin, end, 0})[2]);
        }
    }

    @Test
    void aLoopLeavesEarlyByItsHeaderOrItsBodyWithTheValuesOfThatTrip() {
        Value end = index(0);
        Value headerStop = index(1);
        Value bodyStop = index(2);
        Block header = new Block();
        Block body = new Block();
        Block latch = new Block();
        Block byHeader = new Block();
        Block byBody = new Block();
        Value i = header.addParameter(Type.I64);
        Value state = header.addParameter(Type.I64);
        k.jump(header, k.i64(0), afterAnEmptyLoop(k.i64(7)));
        k.moveTo(header);
        Value inRange = k.compare(Op.Compare.LESS, i, end);
        k.branch(k.binary(Op.Binary.AND, k.compare(Op.Compare.NOT_EQUAL, i, headerStop), inRange), body, byHeader);
        k.moveTo(body);
        Value next = hash(state, i);
        k.branch(k.compare(Op.Compare.EQUAL, i, bodyStop), byBody, latch);
        k.moveTo(latch);
        k.jump(header, k.add(i, k.i64(1)), next);
        k.moveTo(byBody);
        k.write(k.i32(3), next);
        k.returns();
        k.moveTo(byHeader);
        k.write(k.i32(3), state);
        k.write(k.i32(4), inRange);
        JvmKernel kernel = finish(2);

        long[] stops = {0, 23, 24, 25, 48, 100, 1024};
        for (long last : stops) {
            for (long first : stops) {
                for (long second : stops) {
                    boolean inBody = second < Math.min(first, last);
                    long hash = hash(0, inBody ? second + 1 : Math.min(first, last), 7);
                    assertArrayEquals(
                            new long[] {last, first, second, hash, inBody ? -1 : first < last ? 1 : 0},
                            HandBuilt.run(kernel, 1, new long[] {last, first, second, 0, -1}));
                }
            }
        }
    }

    @Test
    void aPrivateVariableThatALoopNamesStaysTheThreadsOwn() {
        Variable own = Variable.of(Space.PRIVATE, Long.BYTES, Long.BYTES);
        fold(index(0), index(1), afterAnEmptyLoop(k.cast(Type.I64, k.thread())), (state, i) -> {
            Value next = hash(state, i);
            k.store(Space.PRIVATE, Scalar.LONG, k.address(own), next);
            return next;
        });
        k.emit(new Op.Barrier(), Type.VOID);
        k.write(k.thread(), k.load(Space.PRIVATE, Scalar.LONG, k.address(own)));
        assertArrayEquals(
                new long[] {hash(3, 5000, 0), hash(3, 5000, 1), hash(3, 5000, 2)},
                HandBuilt.run(finish(2), 3, new long[] {3, 5000, 0}));
    }

    @Test
    void ofTwoNestedLoopsOnlyTheInnerIsCut() {
        Value end = index(0);
        k.write(k.i32(1), fold(k.i64(0), end, k.i64(7), (state, _) -> fold(k.i64(0), end, state, this::hash)));
        long expected = 7;
        for (int i = 0; i < 100; i++) expected = hash(0, 100, expected);
        assertEquals(expected, HandBuilt.run(finish(1), 1, new long[] {100, 0})[1]);
    }

    @Test
    void aKernelsOnlyLoopStaysWholeIfItIsNoStream() {
        Value last = fold(index(0), index(1), k.i64(2), (cell, _) -> k.read(Type.I64, k.cast(Type.I32, cell)));
        k.write(k.i32(2), last);
        assertEquals(4, HandBuilt.run(finish(0), 1, new long[] {0, 2, 3, 4, 2})[2]);
    }

    @Test
    void aLoopWhoseBoundsMayBeAnyLongStaysWhole() {
        k.write(k.i32(2), fold(k.read(Type.I64, k.i32(0)), k.read(Type.I64, k.i32(1)), k.i64(7), this::hash));
        assertEquals(hash(-50, 50, 7), HandBuilt.run(finish(0), 1, new long[] {-50, 50, 0})[2]);
    }
}

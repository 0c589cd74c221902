package dev.merapi.internal.emit.jvm;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Builder;
import dev.merapi.internal.ir.Edge;
import dev.merapi.internal.ir.Folding;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Procedure;
import dev.merapi.internal.ir.Terminator;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.ir.Variable;
import dev.merapi.internal.kernel.AtomicKind;
import dev.merapi.internal.kernel.Scalar;
import dev.merapi.internal.kernel.Space;
import java.lang.classfile.ClassFile;
import java.lang.classfile.MethodModel;
import java.lang.classfile.attribute.CodeAttribute;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class JvmEmitterTest {
    private final HandBuilt k = new HandBuilt();

    private JvmKernel expect(int threads, IntToLongFunction expected) {
        JvmKernel kernel = k.finish();
        assertArrayEquals(
                IntStream.range(0, threads).mapToLong(expected).toArray(),
                HandBuilt.run(kernel, threads, new long[threads]));
        return kernel;
    }

    @Test
    void aBarrierOrdersSharedMemoryAndKeepsValuesAndPrivateMemory() {
        Value shared = k.address(Variable.of(Space.SHARED, 400, 4));
        Value own = k.address(Variable.of(Space.PRIVATE, 8, 8));
        Value triple = k.times(k.thread(), 3);
        k.store(Space.SHARED, Scalar.INT, k.add(shared, k.times(k.thread(), 4)), triple);
        k.store(Space.PRIVATE, Scalar.SHORT, own, k.times(k.thread(), -1000));
        k.emit(new Op.Barrier(), Type.VOID);
        Value mirrored = k.load(Space.SHARED, Scalar.INT, k.add(k.offset(shared, 396), k.times(k.thread(), -4)));
        k.write(k.thread(), k.add(k.add(k.times(mirrored, 7), triple), k.load(Space.PRIVATE, Scalar.SHORT, own)));
        expect(100, t -> (99 - t) * 21L + t * 3L + (short) (t * -1000));
    }

    @Test
    void threadsThatHaveEndedNeitherVoteNorHoldUpABarrier() {
        Value odd = k.compare(Op.Compare.EQUAL, k.binary(Op.Binary.AND, k.thread(), k.i32(1)), k.i32(1));
        k.endIf(odd, new Terminator.Return(List.of()));
        Value votes = k.emit(new Op.Ballot(), Type.I64, k.bool(true));
        k.emit(new Op.Barrier(), Type.VOID);
        k.write(k.thread(), votes);
        expect(40, t -> t % 2 == 1 ? 0 : t < 32 ? 0x5555_5555L : 0x55);
    }

    @Test
    void aShuffleInALoopSumsEachWarp() {
        Block loop = new Block();
        Block done = new Block();
        Value distance = loop.addParameter(Type.I32);
        Value sum = loop.addParameter(Type.I32);
        k.jump(loop, k.i32(1), k.thread());
        k.moveTo(loop);
        Value partner = k.binary(Op.Binary.XOR, k.emit(new Op.LaneIndex(), Type.I32), distance);
        Value next = k.add(sum, k.emit(new Op.Shuffle(), Type.I32, sum, partner));
        loop.terminate(new Terminator.Branch(
                k.compare(Op.Compare.LESS, distance, k.i32(16)),
                new Edge(loop, k.times(distance, 2), next),
                new Edge(done)));
        k.moveTo(done);
        k.write(k.thread(), next);
        expect(64, t -> IntStream.range(0, 32).map(lane -> t / 32 * 32 + lane).sum());
    }

    @Test
    void aThreadMaySpinOnALaterThreadOfItsBlock() {
        Block spin = new Block();
        Block done = new Block();
        Value last = k.compare(Op.Compare.EQUAL, k.thread(), k.i32(69));
        Value result = done.addParameter(Type.I64);
        k.block().terminate(new Terminator.Branch(last, new Edge(done, k.i64(0)), new Edge(spin)));
        k.moveTo(spin);
        Value seen = k.emit(new Op.AtomicLoad(Space.GLOBAL), Type.I64, k.cell(k.add(k.thread(), k.i32(1))));
        spin.terminate(new Terminator.Branch(
                k.compare(Op.Compare.EQUAL, seen, k.i64(0)), new Edge(spin), new Edge(done, seen)));
        k.moveTo(done);
        k.emit(new Op.AtomicStore(Space.GLOBAL), Type.VOID, k.cell(k.thread()), k.add(result, k.i64(1)));
        expect(70, t -> 70 - t);
    }

    @Test
    void anAbortEndsThoseWhoSpinOrWait() {
        k.endIf(k.compare(Op.Compare.EQUAL, k.thread(), k.i32(50)), new Terminator.Abort());
        Block spin = new Block();
        Block done = new Block();
        k.jump(spin);
        k.moveTo(spin);
        k.branch(
                k.compare(
                        Op.Compare.EQUAL,
                        k.emit(new Op.AtomicLoad(Space.GLOBAL), Type.I64, k.cell(k.i32(0))),
                        k.i64(0)),
                spin,
                done);
        k.moveTo(done);
        k.emit(new Op.Barrier(), Type.VOID);
        k.write(k.thread(), k.i32(1));
        expect(64, _ -> 0);
    }

    @Test
    void atomicsGiveTheOldValueInGlobalAndSharedMemory() {
        long a = -6;
        long b = 12;
        for (Space space : List.of(Space.GLOBAL, Space.SHARED)) {
            for (AtomicKind kind : AtomicKind.values()) {
                HandBuilt one = new HandBuilt();
                Value address = space == Space.GLOBAL ? one.cell(one.i32(0)) : one.address(Variable.of(space, 8, 8));
                one.store(space, Scalar.LONG, address, one.i64(a));
                one.write(one.i32(1), one.emit(new Op.Atomic(space, kind), Type.I64, address, one.i64(b)));
                one.write(one.i32(0), one.load(space, Scalar.LONG, address));
                long expected = switch (kind) {
                    case ADD -> a + b;
                    case MIN, UNSIGNED_MAX -> a;
                    case MAX, UNSIGNED_MIN, EXCHANGE -> b;
                    case AND -> a & b;
                    case OR -> a | b;
                    case XOR -> a ^ b;
                };
                assertArrayEquals(
                        new long[] {expected, a}, HandBuilt.run(one.finish(), 1, new long[2]), kind + " in " + space);
            }
        }
    }

    @Test
    void aHugeLoopAndAHugeFunctionBecomeMethodsThatHotSpotCompiles() {
        Builder function = new Builder(new Block());
        Procedure callee = Procedure.function("mix", List.of(Type.I64), function.block());
        function.returns(mix(function, function.block().addParameter(Type.I64)));

        Block loop = new Block();
        Block done = new Block();
        Value round = loop.addParameter(Type.I32);
        Value state = loop.addParameter(Type.I64);
        k.jump(loop, k.i32(0), k.cast(Type.I64, k.thread()));
        k.moveTo(loop);
        Value next = k.emit(new Op.Call(callee), Type.I64, mix(k, state));
        loop.terminate(new Terminator.Branch(
                k.compare(Op.Compare.LESS, round, k.i32(2)),
                new Edge(loop, k.add(round, k.i32(1)), next),
                new Edge(done)));
        k.moveTo(done);
        k.write(k.thread(), next);

        JvmKernel kernel = expect(
                70,
                t -> LongStream.iterate(t, JvmEmitterTest::mix)
                        .skip(6)
                        .findFirst()
                        .orElseThrow());
        List<MethodModel> methods = ClassFile.of().parse(kernel.code().bytes()).methods();
        assertTrue(methods.size() > 10);
        for (MethodModel method : methods) {
            int bytes = ((CodeAttribute) method.code().orElseThrow()).codeLength();
            assertTrue(bytes <= 8000, method.methodName() + " has " + bytes + " bytes");
        }
    }

    @Test
    void aNestOfLoopsThatFitsAMethodIsNeverCutWhereverTheMethodBeforeItEnds() {
        for (int before = 0; before < 400; before += 3) {
            Builder code = new Builder(new Block());
            Procedure kernel = Procedure.kernel("nest", code.block());
            Value address = code.block().addParameter(Type.I64);
            Block outer = new Block();
            Block inner = new Block();
            Block latch = new Block();
            Block done = new Block();
            count(code, address, before);
            code.jump(outer);
            code.moveTo(outer);
            count(code, address, 5);
            code.jump(inner);
            code.moveTo(inner);
            code.branch(count(code, address, 20), inner, latch);
            code.moveTo(latch);
            code.branch(count(code, address, 5), outer, done);
            code.moveTo(done);
            code.returns();

            Plan plan = new Plan(kernel, true, new ClassLimits(true, ClassLimits.SAFE_REGION_BYTES, 0));
            for (Block head : plan.flow.blocks) {
                for (Block block : plan.flow.spanOf(head))
                    assertEquals(plan.regionOf(head).index, plan.regionOf(block).index, "after " + before + " steps");
            }
            assertEquals(
                    2,
                    plan.flow.blocks.stream()
                            .filter(head -> plan.flow.spanOf(head).size() > 1)
                            .count());
        }
    }

    /** Raises a number in memory step by step, and gives whether it is then negative. */
    private static Value count(Builder code, Value address, int steps) {
        for (int i = 0; i < steps; i++) {
            Value raised = code.binary(Op.Binary.ADD, code.load(Space.GLOBAL, Scalar.INT, address), code.i32(1));
            code.store(Space.GLOBAL, Scalar.INT, address, raised);
        }
        return code.compare(Op.Compare.LESS, code.load(Space.GLOBAL, Scalar.INT, address), code.i32(0));
    }

    /** Each step also reads a much earlier one, so that many values cross between methods. */
    private static Value mix(Builder code, Value seed) {
        List<Value> steps = new ArrayList<>(List.of(seed));
        for (int i = 1; i < 1500; i++) {
            steps.add(code.binary(
                    Op.Binary.ADD, code.binary(Op.Binary.MULTIPLY, steps.getLast(), code.i64(31)), steps.get(i / 2)));
        }
        return code.binary(Op.Binary.XOR, steps.getLast(), code.i64(77));
    }

    private static long mix(long seed) {
        long[] steps = new long[1500];
        steps[0] = seed;
        for (int i = 1; i < steps.length; i++) steps[i] = steps[i - 1] * 31 + steps[i / 2];
        return steps[steps.length - 1] ^ 77;
    }

    @Test
    void hundredsOfWarpOperationsInARowAllRun() {
        Value value = k.thread();
        for (int i = 0; i < 700; i++) value = k.emit(new Op.Shuffle(), Type.I32, value, k.add(k.thread(), k.i32(1)));
        k.write(k.thread(), value);
        expect(32, t -> (t + 700) % 32);
    }

    @Test
    void aComparisonThatHoldsAtBothEndsOfARowOnlyBecauseItsOperandWrapsIsStillMade() {
        long[] edges = {
            0,
            -1,
            -4,
            3,
            20,
            Integer.MAX_VALUE - 3,
            Integer.MAX_VALUE,
            Integer.MIN_VALUE,
            Long.MAX_VALUE - 3,
            Long.MAX_VALUE,
            Long.MIN_VALUE
        };
        for (Op.Compare op : List.of(Op.Compare.LESS, Op.Compare.UNSIGNED_LESS)) {
            for (Type inner : List.of(Type.I32, Type.I64)) {
                for (long start : edges) {
                    for (long bound : edges) checkRow(op, inner, Folding.normalize(inner, start), bound);
                }
            }
        }
    }

    private static void checkRow(Op.Compare op, Type inner, long start, long bound) {
        HandBuilt row = new HandBuilt();
        Value index = row.cast(Type.I64, row.add(row.cast(inner, row.thread()), row.constant(inner, start)));
        row.write(row.thread(), row.compare(op, index, row.i64(bound)));
        long[] expected = LongStream.range(0, 8)
                .map(t -> Folding.normalize(inner, start + t))
                .map(i -> (op == Op.Compare.LESS ? i < bound : Long.compareUnsigned(i, bound) < 0) ? 1 : 0)
                .toArray();
        assertArrayEquals(expected, HandBuilt.run(row.finish(), 8, new long[8]), op + " of " + start + " and " + bound);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 5})
    void everyScalarPassesThroughGlobalMemoryInMethodsOfFewAccessesAndOfMany(int rounds) {
        long bits = 0xC1F2_E3D4_C5B6_A798L;
        List<Scalar> scalars = List.of(Scalar.values());
        for (int i = 0; i < rounds * scalars.size(); i++) {
            Scalar scalar = scalars.get(i % scalars.size());
            Value loaded = k.load(Space.GLOBAL, scalar, k.cell(k.i32(0)));
            k.store(Space.GLOBAL, scalar, k.cell(k.i32(1 + i)), loaded);
        }
        long[] data = new long[1 + rounds * scalars.size()];
        data[0] = bits;
        long[] expected = data.clone();
        for (int i = 1; i < expected.length; i++)
            expected[i] = bits
                    & -1L
                            >>> (Long.SIZE
                                    - Byte.SIZE
                                            * scalars.get((i - 1) % scalars.size())
                                                    .bytes());
        assertArrayEquals(expected, HandBuilt.run(k.finish(), 1, data));
    }

    @Test
    void aFunctionReadsATable() {
        Builder function = new Builder(new Block());
        Procedure callee = Procedure.function("look up", List.of(Type.I32), function.block());
        Value index = function.block().addParameter(Type.I32);
        Value table = function.address(Variable.table(new byte[] {5, -1, 9}));
        function.returns(function.load(Space.CONSTANT, Scalar.BOOLEAN, function.binary(Op.Binary.ADD, table, index)));
        k.write(k.thread(), k.emit(new Op.Call(callee), Type.I32, k.thread()));
        assertEquals(
                List.of(5L, 255L, 9L),
                LongStream.of(HandBuilt.run(k.finish(), 3, new long[3])).boxed().toList());
    }
}

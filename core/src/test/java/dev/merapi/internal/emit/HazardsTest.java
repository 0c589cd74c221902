package dev.merapi.internal.emit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.merapi.algorithm.DeviceVector;
import dev.merapi.internal.ir.KernelCode;
import dev.merapi.internal.ir.KnownBits;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Parser;
import dev.merapi.internal.ir.Procedure;
import dev.merapi.internal.ir.Value;
import dev.merapi.kernel.DevicePtr;
import dev.merapi.kernel.KernelBody;
import dev.merapi.runtime.Context;
import dev.merapi.runtime.Grid;
import dev.merapi.testing.OnEveryDevice;
import java.io.Serializable;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Code that ptxas gets wrong when it is given the plain instructions. The one case that Java cannot write is in integers.cl. */
class HazardsTest {
    record Input(long x, long y, int a, int b, int c) {}

    private interface Case extends Serializable {
        long apply(Input in);
    }

    private static final long[] EDGES = {
        0, 1, -1, 7, -300, Integer.MIN_VALUE, Integer.MAX_VALUE, 1L << 32, Long.MIN_VALUE, 0x9E37_79B9_7F4A_7C15L
    };

    private static final List<Input> INPUTS = LongStream.of(EDGES)
            .boxed()
            .flatMap(x -> LongStream.of(EDGES).mapToObj(y -> new Input(x, y, (int) y, x.intValue(), 3)))
            .toList();

    private static final List<Case> HAZARDS = List.of(
            in -> Math.abs(in.a) < 0 ? in.x : in.y,
            in -> Math.min(Math.abs(in.x), 0),
            in -> Math.max(Math.max(in.a, -in.b), in.c),
            in -> least(least(in.a, -in.b), in.c),
            in -> greatestNegation(in.a, in.b, in.c),
            in -> Math.min(Integer.compareUnsigned(0, in.a) < 0 ? in.a : 0, 0),
            in -> unsignedGreatest(Math.min(in.a, 0), 0),
            in -> (in.a | Integer.MIN_VALUE) >> 1 >>> 31,
            in -> (in.a | 128) << 24 >> 1 >>> 31,
            in -> (-(int) in.x >> 8) + in.a,
            in -> -(int) in.x / 4,
            in -> (in.x << 31) * 3 + Integer.MIN_VALUE,
            in -> -(in.x * 65536) * 65535 + 1,
            in -> (in.x + in.x - 1) * -Integer.MAX_VALUE,
            in -> least(least(Math.abs(in.a), -Math.abs(in.a)), in.c),
            in -> delayedScaling(in.x, in.c + 6),
            in -> delayedNegation(in.a, in.b, in.c),
            in -> (in.x << 7) - (in.x >>> 57),
            in -> (in.x << 7) + (in.x >> 57));

    private static int least(int a, int b) {
        return a < b ? a : b;
    }

    private static int unsignedGreatest(int a, int b) {
        return Integer.compareUnsigned(b, a) < 0 ? a : b;
    }

    /** The factors meet only after several trips. */
    private static long delayedScaling(long x, int trips) {
        long first = x;
        long second = x + 1;
        long third = x + 2;
        for (int i = 0; i < trips; i++) {
            long scaled = first * 4097 + 1;
            first = second;
            second = third;
            third = scaled;
        }
        return first;
    }

    /** The negation reaches the maximum only on the third trip. */
    private static int delayedNegation(int a, int b, int trips) {
        int greatest = a;
        int first = a;
        int second = b;
        for (int i = 0; i < trips; i++) {
            greatest = Math.max(greatest, first + i);
            first = second;
            second = -(b ^ i);
        }
        return greatest;
    }

    private static int greatestNegation(int a, int b, int trips) {
        int greatest = a;
        for (int i = 0; i < trips; i++) greatest = Math.max(greatest, -(b ^ i));
        return greatest;
    }

    private static KernelBody kernel(Case function, DevicePtr<Input> in, DevicePtr<Long> out) {
        return t -> out.set(t.globalIndex(), function.apply(in.get(t.globalIndex())));
    }

    private static KernelCode code(Case function) {
        return Compiled.lowered(kernel(function, Compiled.pointer(Input.class), Compiled.pointer(long.class)));
    }

    @OnEveryDevice
    void eachGivesJavasResult(Context context) {
        try (DeviceVector<Input> in = DeviceVector.of(context, Input.class, INPUTS);
                DeviceVector<Long> out = DeviceVector.allocate(context, long.class, INPUTS.size())) {
            assertThat(IntStream.range(0, HAZARDS.size()).filter(index -> {
                        Case function = HAZARDS.get(index);
                        context.queue().launch(Grid.of(INPUTS.size()), kernel(function, in.pointer(), out.pointer()));
                        return !out.toList()
                                .equals(INPUTS.stream().map(function::apply).toList());
                    }))
                    .as("the cases that differ from the JVM")
                    .isEmpty();
        }
    }

    @Test
    void bothEmittersHideAValueOfEach() {
        for (int index = 0; index < HAZARDS.size(); index++) {
            KernelCode code = code(HAZARDS.get(index));
            assertThat(Compiled.ptx(code, 90).text()).as("case %d", index).contains(".const ", "ld.const");
            assertThat(Compiled.hip(code).text())
                    .as("case %d", index)
                    .containsPattern("HIDE_(32|64)\\(v\\d+, \\d+\\);");
        }
    }

    /** The fuzzer's method of seed 7 shows the wrong value. */
    @Test
    void aSumOfIntsIsHiddenFromTheCCompilerBeforeItIsWidened() {
        KernelCode code = code(in -> in.x * (in.a - 100));
        assertThat(Compiled.hip(code).text()).containsPattern("HIDE_32\\(v\\d+, \\d+\\);");
        assertThat(Compiled.ptx(code, 90).text()).doesNotContain(".const");
    }

    @Test
    void aHighProductOfIntsIsHiddenBeforeItIsWidened() {
        assertThat(hidden("""
                kernel @difference
                entry(%p: i64, %a: i32, %b: i32):
                  %high: i32 = unsigned_multiply_high %a, %b
                  %wide: i64 = zero_extend %high
                  %difference: i64 = subtract %wide, %p
                  store.global.long %p, %difference
                  return
                """)).containsExactly(Op.Binary.UNSIGNED_MULTIPLY_HIGH);
    }

    @Test
    void integersThatCrossACallAreHidden() {
        List<Op> hidden = hidden("""
                function @pair -> i64, f32
                entry:
                  return 1L, 2.0f
                function @caller -> i64, f32
                entry(%a: i32, %b: f64):
                  %both: tuple = call.@pair
                  %x: i64 = result.0 %both
                  %y: f32 = result.1 %both
                  return %x, %y
                """);
        assertThat(hidden).containsExactlyInAnyOrder(new Op.Parameter(), new Op.Result(0));
    }

    private static List<Op> hidden(String text) {
        Procedure procedure = Parser.parse(text);
        return Hazards.of(procedure, new KnownBits(procedure)).stream()
                .map(Value::op)
                .toList();
    }

    @Test
    void theirHarmlessRelativesCostNothing() {
        List<Case> harmless = List.of(
                in -> Math.max(Math.max(in.a, in.b), in.c),
                in -> least(least(in.a, in.b), 5),
                in -> in.a >> 3,
                in -> (in.x * 1000 + in.y) * 24,
                in -> Long.rotateLeft(in.x, 7) + in.y,
                in -> (long) Math.abs((float) in.a));
        for (Case function : harmless)
            assertThat(Compiled.ptx(code(function), 90).text()).doesNotContain(".const");
    }
}

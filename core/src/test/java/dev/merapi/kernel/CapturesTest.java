package dev.merapi.kernel;

import static dev.merapi.kernel.Differential.apply;
import static dev.merapi.kernel.Differential.assertMatchesJvm;
import static org.assertj.core.api.Assertions.assertThat;

import dev.merapi.algorithm.DeviceVector;
import dev.merapi.runtime.Allocation;
import dev.merapi.runtime.Context;
import dev.merapi.runtime.Grid;
import dev.merapi.runtime.MemoryKind;
import dev.merapi.testing.OnEveryDevice;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

class CapturesTest {
    record Range(int low, Long high) {}

    enum Mode {
        ADD,
        SUBTRACT
    }

    /** Holds much that no device could. */
    static final class Model {
        final String name = "model";
        final Object lock = new Object();
        final List<Model> cycle = new ArrayList<>(List.of(this));
        int scale = 2;

        long predict(Context context, int x) {
            return apply(context, x, 0, (a, b) -> (long) scale * a);
        }
    }

    private static final Model SHARED = new Model();
    private static final int[][] TABLE = {{1, 2}};
    private static int offset;

    @OnEveryDevice
    void capturedValuesOfEveryTypeArrive(Context context) {
        SplittableRandom random = new SplittableRandom(2);
        boolean z = random.nextInt() != 0;
        byte y = (byte) (random.nextInt() | 0x80);
        short s = (short) (random.nextInt() | 0x8000);
        char c = (char) (random.nextInt() | 0x8000);
        long l = random.nextLong();
        float f = random.nextFloat();
        Double d = random.nextDouble();
        Range range = new Range(-3, 1L << 40);
        Range[] ranges = {range, new Range(4, null)};
        assertMatchesJvm(context, (a, b) -> {
            Range chosen = a < b ? ranges[a & 1] : new Range(a, l);
            long high = chosen.high() == null ? 0 : chosen.high();
            return (z ? y + s + c : 0) + l + Double.doubleToLongBits(f * d) + chosen.low() + high + range.low();
        });
    }

    @OnEveryDevice
    void aCapturedThisIsReadAtEachLaunch(Context context) {
        Model model = new Model();
        assertThat(model.predict(context, 5)).isEqualTo(10);
        model.scale = 7;
        assertThat(model.predict(context, 5)).isEqualTo(35);
    }

    @OnEveryDevice
    void staticStateThatCanChangeIsReadAtEachLaunch(Context context) {
        for (int i = 1; i <= 2; i++) {
            offset = 100 * i;
            SHARED.scale = i;
            assertThat(apply(context, 5, 0, (a, b) -> a * SHARED.scale + offset))
                    .isEqualTo(105L * i);
        }
    }

    @OnEveryDevice
    void aChangeToAStaticFinalTableIsSeen(Context context) {
        Differential.Case lookUp = (a, b) -> TABLE[0][a];
        TABLE[0] = new int[] {1, 2};
        assertThat(apply(context, 1, 0, lookUp)).isEqualTo(2);
        TABLE[0][1] = 3;
        assertThat(apply(context, 1, 0, lookUp)).isEqualTo(3);
        TABLE[0] = new int[] {4, 5};
        assertThat(apply(context, 1, 0, lookUp)).isEqualTo(5);
    }

    @OnEveryDevice
    void aCapturedArrayIsReadAtEachLaunch(Context context) {
        for (int length : new int[] {0, 3, 1000}) {
            short[] values = new short[length];
            boolean[] kept = new boolean[length];
            for (int i = 0; i < length; i++) {
                values[i] = (short) (-i * length);
                kept[i] = i % 3 != 0;
            }
            assertMatchesJvm(
                    context, (a, b) -> Integer.compareUnsigned(a, values.length) < 0 && kept[a] ? values[a] : 1);
        }
    }

    @OnEveryDevice
    void aCapturedVectorIsReadAndWritten(Context context) {
        try (DeviceVector<Integer> vector = DeviceVector.of(context, new int[] {1, 2, 3})) {
            context.queue()
                    .launch(
                            Grid.of(vector.size()),
                            t -> vector.set(t.globalIndex(), vector.get(t.globalIndex()) * (int) vector.size()));
            assertThat(vector.toIntArray()).containsExactly(3, 6, 9);
        }
    }

    @OnEveryDevice
    void capturedEnumsAndNullsSelectAPath(Context context) {
        for (Mode mode : new Mode[] {Mode.ADD, Mode.SUBTRACT, null}) {
            assertMatchesJvm(context, (a, b) -> mode == null ? 0 : mode == Mode.ADD ? a + b : a - b);
        }
    }

    @OnEveryDevice
    void aLongChainOfCapturedLambdasIsNoRecursion(Context context) {
        DeviceFunction<Integer, Integer> chain = DeviceFunction.identity();
        for (int i = 0; i < 40; i++) {
            int step = i;
            chain = chain.andThen(n -> n * 3 + step);
        }
        DeviceFunction<Integer, Integer> all = chain;
        assertMatchesJvm(context, (a, b) -> all.apply(a));
    }

    @OnEveryDevice
    void aConstantSizesALocalArray(Context context) {
        for (Constant size : List.of(new Constant(2), new Constant(6))) {
            assertMatchesJvm(context, (a, b) -> new int[size.value()].length + a);
        }
    }

    @OnEveryDevice
    void oneVariableMayHoldAGlobalOrASharedPointer(Context context) {
        try (Allocation<Long> memory = context.allocate(long.class, 4, MemoryKind.DEVICE)) {
            DevicePtr<Long> global = memory.pointer().plus(1);
            context.queue().launch(Grid.blocks(1, 2), t -> {
                DevicePtr<Long> shared = t.shared(long.class, 2);
                DevicePtr<Long> at = t.threadIndex() == 0 ? global : shared;
                for (int i = 0; i < 2; i++, at = at.plus(1)) at.set(0, 10L * t.threadIndex() + i + 1);
                t.barrier();
                if (t.threadIndex() == 0) global.set(2, shared.get(0) + shared.get(1));
            });
            long[] values = new long[4];
            context.queue().copy(memory.pointer(), MemorySegment.ofArray(values));
            assertThat(values).containsExactly(0, 1, 2, 23);
        }
    }
}

package dev.merapi.kernel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.merapi.internal.artifact.Target;
import dev.merapi.internal.driver.DriverDevice;
import dev.merapi.internal.runtime.device.RuntimeDevice;
import dev.merapi.runtime.Context;
import dev.merapi.runtime.Device;
import dev.merapi.runtime.Feature;
import dev.merapi.runtime.Grid;
import dev.merapi.testing.Features;
import dev.merapi.testing.OnEveryDevice;
import dev.merapi.testing.PaperCard;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.IntBinaryOperator;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

class AtomicsTest {
    private static final int BLOCKS = 3;
    private static final int THREADS = 64;
    private static final int ALL = BLOCKS * THREADS;

    private interface Update<T> extends Serializable {
        T apply(DevicePtr<T> pointer, long index, T value);
    }

    /** Every thread applies each update to a global cell and to its block's shared cell. */
    private static <T> void matchesTheJvm(
            Context context,
            Class<T> type,
            T start,
            List<T> values,
            Update<T> update,
            List<DeviceBinaryOperator<T>> operators) {
        int cells = operators.size();
        DevicePtr<T> input = Buffers.of(context, type, values);
        DevicePtr<T> global = Buffers.of(context, type, Collections.nCopies(cells, start));
        DevicePtr<T> perBlock = Buffers.zeros(context, type, (long) BLOCKS * cells);
        context.queue().launch(Grid.blocks(BLOCKS, THREADS), t -> {
            DevicePtr<T> shared = t.shared(type, 8);
            if (t.threadIndex() < cells) shared.set(t.threadIndex(), start);
            t.barrier();
            for (int cell = 0; cell < cells; cell++) {
                update.apply(global, cell, input.get(t.globalIndex()));
                update.apply(shared, cell, input.get(t.globalIndex()));
            }
            t.barrier();
            if (t.threadIndex() < cells)
                perBlock.set(t.blockIndex() * cells + t.threadIndex(), shared.get(t.threadIndex()));
        });
        Function<List<T>, Stream<T>> folds =
                part -> operators.stream().map(op -> part.stream().reduce(start, op::apply));
        assertThat(Buffers.read(context, global)).isEqualTo(folds.apply(values).toList());
        assertThat(Buffers.read(context, perBlock))
                .isEqualTo(IntStream.range(0, BLOCKS)
                        .boxed()
                        .flatMap(block -> folds.apply(values.subList(block * THREADS, (block + 1) * THREADS)))
                        .toList());
    }

    private static <T extends Number> T arithmetic(DevicePtr<T> pointer, long cell, T value) {
        if (cell == 0) return Atomics.add(pointer, cell, value);
        return cell == 1 ? Atomics.min(pointer, cell, value) : Atomics.max(pointer, cell, value);
    }

    private static <T extends Number> T integer(DevicePtr<T> pointer, long cell, T value) {
        if (cell < 3) return arithmetic(pointer, cell, value);
        if (cell == 3) return Atomics.and(pointer, cell, value);
        return cell == 4 ? Atomics.or(pointer, cell, value) : Atomics.xor(pointer, cell, value);
    }

    @OnEveryDevice
    void intUpdatesMatchTheJvm(Context context) {
        List<Integer> values = new SplittableRandom(1)
                .ints(ALL)
                .map(x -> (x | 0x00f0_000f) & ~0x0f00_00f0)
                .boxed()
                .toList();
        matchesTheJvm(
                context,
                int.class,
                0x1234_5678,
                values,
                AtomicsTest::integer,
                List.of(Integer::sum, Math::min, Math::max, (a, b) -> a & b, (a, b) -> a | b, (a, b) -> a ^ b));
    }

    /** The cells share their ints, so each update also contends with those of its neighbours. */
    @OnEveryDevice
    void byteAndShortUpdatesMatchTheJvm(Context context) {
        narrowMatchesTheJvm(context, byte.class, x -> (byte) (int) x);
        narrowMatchesTheJvm(context, short.class, x -> (short) (int) x);
    }

    private static <T extends Number> void narrowMatchesTheJvm(
            Context context, Class<T> type, Function<Integer, T> cut) {
        List<T> values = new SplittableRandom(3)
                .ints(ALL)
                .mapToObj(x -> cut.apply((x | 0x11) & ~0x22))
                .toList();
        List<DeviceBinaryOperator<T>> operators = Stream.<IntBinaryOperator>of(
                        Integer::sum, Math::min, Math::max, (a, b) -> a & b, (a, b) -> a | b, (a, b) -> a ^ b)
                .<DeviceBinaryOperator<T>>map(op -> (a, b) -> cut.apply(op.applyAsInt(a.intValue(), b.intValue())))
                .toList();
        matchesTheJvm(context, type, cut.apply(0x1239), values, AtomicsTest::integer, operators);
    }

    @OnEveryDevice
    void sixteenBitFloatUpdatesMatchTheJvm(Context context) {
        List<Float> values = IntStream.range(0, ALL)
                .mapToObj(i -> i % 50 == 7 ? -0f : i % 3 - 1f)
                .toList();
        List<BinaryOperator<Float>> operators = List.of(Float::sum, Math::min, Math::max);
        matchesTheJvm(
                context,
                Half.class,
                Half.of(0.5f),
                values.stream().map(Half::of).toList(),
                (p, cell, x) -> cell == 0
                        ? Atomics.add(p, cell, x)
                        : cell == 1 ? Atomics.min(p, cell, x) : Atomics.max(p, cell, x),
                operators.stream()
                        .<DeviceBinaryOperator<Half>>map(op -> (a, b) -> Half.of(op.apply(a.toFloat(), b.toFloat())))
                        .toList());
        matchesTheJvm(
                context,
                BFloat16.class,
                BFloat16.of(0.5f),
                values.stream().map(BFloat16::of).toList(),
                (p, cell, x) -> cell == 0
                        ? Atomics.add(p, cell, x)
                        : cell == 1 ? Atomics.min(p, cell, x) : Atomics.max(p, cell, x),
                operators.stream()
                        .<DeviceBinaryOperator<BFloat16>>map(
                                op -> (a, b) -> BFloat16.of(op.apply(a.toFloat(), b.toFloat())))
                        .toList());
    }

    @OnEveryDevice
    void anAtomicOnAByteLosesNoPlainStoreBesideIt(Context context) {
        DevicePtr<Byte> bytes = Buffers.zeros(context, byte.class, 2L * ALL + 1);
        context.queue().launch(Grid.of(ALL), t -> {
            long at = 2 * t.globalIndex() + 1;
            bytes.set(at + 1, (byte) 7);
            Atomics.store(bytes, at, (byte) -3);
            boolean right = Atomics.exchange(bytes, at, (byte) -4) == -3
                    && !Atomics.compareAndSet(bytes, at, (byte) 4, (byte) 0)
                    && Atomics.compareAndSet(bytes, at, (byte) -4, (byte) -5)
                    && Atomics.load(bytes, at) == -5;
            if (right) Atomics.add(bytes, 0, (byte) 1);
        });
        assertThat(Buffers.read(context, bytes))
                .isEqualTo(IntStream.rangeClosed(0, 2 * ALL)
                        .mapToObj(i -> (byte) (i == 0 ? ALL : i % 2 == 0 ? 7 : -5))
                        .toList());
    }

    @OnEveryDevice
    void longUpdatesMatchTheJvm(Context context) {
        Features.assume(context, Feature.LONG_ATOMICS);
        List<Long> values = new SplittableRandom(2)
                .longs(ALL)
                .map(x -> (x | 0xf0_0000_000fL) & ~0x0f00_0000_00f0L)
                .boxed()
                .toList();
        matchesTheJvm(
                context,
                long.class,
                0x1234_5678_9abcL,
                values,
                AtomicsTest::integer,
                List.of(Long::sum, Math::min, Math::max, (a, b) -> a & b, (a, b) -> a | b, (a, b) -> a ^ b));
    }

    @OnEveryDevice
    void floatUpdatesMatchTheJvmForZerosSubnormalsAndNaN(Context context) {
        List<DeviceBinaryOperator<Float>> operators = List.of(Float::sum, Math::min, Math::max);
        for (List<Float> values : exactlySummable(Float.MIN_VALUE)
                .map(list -> list.stream().map(Double::floatValue).toList())
                .toList()) {
            matchesTheJvm(context, float.class, -0f, values, AtomicsTest::arithmetic, operators);
        }
    }

    @OnEveryDevice
    void doubleUpdatesMatchTheJvmForZerosSubnormalsAndNaN(Context context) {
        Features.assume(context, Feature.LONG_ATOMICS);
        List<DeviceBinaryOperator<Double>> operators = List.of(Double::sum, Math::min, Math::max);
        exactlySummable(Double.MIN_VALUE)
                .forEach(values ->
                        matchesTheJvm(context, double.class, -0d, values, AtomicsTest::arithmetic, operators));
    }

    /** Few GPUs share atomics with their host, but any can run the code of those that do. */
    @OnEveryDevice
    void updatesWithTheSystemsScopeMatchTheJvm(Device device) {
        assumeTrue(device.isGpu(), () -> device + " is no GPU");
        DriverDevice real = ((RuntimeDevice) device).driver();
        try (Context context = PaperCard.with(real, real.info().target().with(Target.Feature.HOST_ATOMICS))) {
            intUpdatesMatchTheJvm(context);
            byteAndShortUpdatesMatchTheJvm(context);
            floatUpdatesMatchTheJvmForZerosSubnormalsAndNaN(context);
            longUpdatesMatchTheJvm(context);
            doubleUpdatesMatchTheJvmForZerosSubnormalsAndNaN(context);
        }
    }

    /** Lists whose sums do not depend on the order. */
    private static Stream<List<Double>> exactlySummable(double least) {
        return Stream.<IntFunction<Double>>of(
                        i -> (i * 37 % 101 - 50) / 4.0,
                        i -> i % 50 == 7 ? 0.0 : -0.0,
                        i -> i * least,
                        i -> i == 70 ? Double.NaN : i)
                .map(value -> IntStream.range(0, ALL).mapToObj(value).toList());
    }

    @OnEveryDevice
    void addAndExchangeHandOutEveryOldValueOnce(Context context) {
        DevicePtr<Integer> counter = Buffers.zeros(context, int.class, 1);
        assertThat(Buffers.fromEachThread(context, Grid.of(ALL), ALL, int.class, _ -> Atomics.add(counter, 0, 1)))
                .containsExactlyInAnyOrderElementsOf(
                        IntStream.range(0, ALL).boxed().toList());

        DevicePtr<Float> cell = Buffers.zeros(context, float.class, 1);
        List<Float> seen = new ArrayList<>(Buffers.fromEachThread(
                context, Grid.of(ALL), ALL, float.class, t -> Atomics.exchange(cell, 0, -1f - t.globalIndex())));
        seen.add(cell.get(0));
        assertThat(seen)
                .containsExactlyInAnyOrderElementsOf(
                        IntStream.rangeClosed(0, ALL).mapToObj(i -> (float) -i).toList());
    }

    /** The operator must give the same result in any order. */
    private static <T extends Number> void loopsLoseNoUpdate(
            Context context, Class<T> type, T start, T operand, DeviceBinaryOperator<T> operator) {
        Update<T> loop = (pointer, cell, value) -> {
            T old = Atomics.load(pointer, cell);
            while (!Atomics.compareAndSet(pointer, cell, old, operator.apply(old, value)))
                old = Atomics.load(pointer, cell);
            return old;
        };
        matchesTheJvm(context, type, start, Collections.nCopies(ALL, operand), loop, List.of(operator));
    }

    @OnEveryDevice
    void aCompareAndSetLoopLosesNoUpdateOfFourBytes(Context context) {
        loopsLoseNoUpdate(context, int.class, -1, 3, (a, b) -> a * b);
        loopsLoseNoUpdate(context, float.class, -1f, 0.25f, Float::sum);
    }

    @OnEveryDevice
    void aCompareAndSetLoopLosesNoUpdateOfEightBytes(Context context) {
        Features.assume(context, Feature.LONG_ATOMICS);
        // Both leave the low four bytes as they are.
        loopsLoseNoUpdate(context, long.class, -1L, 3L << 32, Long::sum);
        loopsLoseNoUpdate(context, double.class, -1d, 0.25, Double::sum);
    }

    /** Each thread tries a global cell and a shared one. The second cell differs from what is expected. */
    private static <T extends Number> void comparesBits(
            Context context, Class<T> type, List<T> held, List<T> expected, T update) {
        DevicePtr<T> cells = Buffers.of(
                context, type, Stream.concat(held.stream(), held.stream()).toList());
        DevicePtr<T> guesses = Buffers.of(context, type, expected);
        DevicePtr<Boolean> swapped = Buffers.zeros(context, boolean.class, 6);
        context.queue().launch(Grid.blocks(1, 3), t -> {
            int i = t.threadIndex();
            DevicePtr<T> shared = t.shared(type, 3);
            shared.set(i, cells.get(i));
            swapped.set(i, Atomics.compareAndSet(cells, i, guesses.get(i), update));
            swapped.set(3 + i, Atomics.compareAndSet(shared, i, guesses.get(i), update));
            cells.set(3 + i, Atomics.load(shared, i));
        });
        assertThat(Buffers.read(context, swapped)).containsExactly(true, false, true, true, false, true);
        assertThat(Buffers.read(context, cells))
                .isEqualTo(List.of(update, held.get(1), update, update, held.get(1), update));
    }

    @OnEveryDevice
    void compareAndSetComparesTheBitsOfFloats(Context context) {
        comparesBits(context, float.class, List.of(Float.NaN, -0f, -2f), List.of(Float.NaN, 0f, -2f), 7f);
    }

    @OnEveryDevice
    void compareAndSetComparesTheBitsOfDoubles(Context context) {
        Features.assume(context, Feature.LONG_ATOMICS);
        comparesBits(context, double.class, List.of(Double.NaN, -0d, -2d), List.of(Double.NaN, 0d, -2d), 0.1);
    }

    @OnEveryDevice
    void theLastBlockSeesWhatTheOthersPublishedBeforeAFence(Context context) {
        int blocks = 200;
        DevicePtr<Integer> parts = Buffers.zeros(context, int.class, blocks);
        DevicePtr<Integer> state = Buffers.zeros(context, int.class, 2);
        context.queue().launch(Grid.blocks(blocks, 1), t -> {
            parts.set(t.blockIndex(), (int) t.blockIndex() + 1);
            Atomics.blockFence();
            Atomics.fence();
            if (Atomics.add(state, 0, 1) != blocks - 1) return;
            Atomics.systemFence();
            int sum = 0;
            for (int i = 0; i < blocks; i++) sum += parts.get(i);
            Atomics.store(state, 1, sum);
        });
        assertThat(state.get(1)).isEqualTo(blocks * (blocks + 1) / 2);
    }

    @OnEveryDevice
    void aBadIndexOrElementTypeIsAFault(Context context) {
        DevicePtr<Float> floats = Buffers.zeros(context, float.class, 4);
        DevicePtr<Short> shorts = Buffers.zeros(context, short.class, 4);
        assertThatThrownBy(() -> run(context, _ -> Atomics.add(floats, 4, 1f)))
                .isInstanceOf(IndexOutOfBoundsException.class);
        assertThatThrownBy(() -> run(context, _ -> Atomics.or(floats, 0, 1f)))
                .isInstanceOf(UnsupportedOperationException.class)
                .hasMessageContaining("int or long");
        assertThatThrownBy(() -> run(context, _ -> Atomics.add(shorts, 4, (short) 1)))
                .isInstanceOf(IndexOutOfBoundsException.class);
    }

    private static void run(Context context, KernelBody body) {
        context.queue().launch(Grid.of(1), body);
        context.queue().finish();
    }
}

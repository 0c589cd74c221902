package dev.merapi.kernel;

import static org.assertj.core.api.Assertions.assertThat;

import dev.merapi.algorithm.DeviceRange;
import dev.merapi.algorithm.DeviceVector;
import dev.merapi.runtime.Context;
import dev.merapi.runtime.Grid;
import dev.merapi.testing.OnEveryDevice;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SixteenBitFloatsTest {
    record Conversions(Half half, float fromHalf, BFloat16 brain, float fromBrain) {
        static Conversions of(float value) {
            Half half = Half.of(value);
            BFloat16 brain = BFloat16.of(value);
            // A NaN's payload is not part of the contract.
            return new Conversions(
                    Float.isNaN(value) ? new Half((short) 0) : half, half.toFloat(), brain, brain.toFloat());
        }
    }

    @Test
    void bfloat16RoundsTiesToEvenAndKeepsNaN() {
        assertThat(BFloat16.of(1 + 0x1p-8f).toFloat()).isEqualTo(1f);
        assertThat(BFloat16.of(1 + 0x3p-8f).toFloat()).isEqualTo(1 + 0x1p-6f);
        assertThat(BFloat16.of(Math.nextUp(1 + 0x1p-8f)).toFloat()).isEqualTo(1 + 0x1p-7f);
        assertThat(BFloat16.of(-Float.MAX_VALUE).toFloat()).isEqualTo(Float.NEGATIVE_INFINITY);
        assertThat(BFloat16.of(Float.intBitsToFloat(0x7f800001)).toFloat()).isNaN();
    }

    @OnEveryDevice
    void bothSortAsTheirFloatsDo(Context context) {
        List<Float> values = List.of(2f, Float.NaN, 0f, -0f, -3f, Float.NEGATIVE_INFINITY, -0.5f);
        List<Float> sorted = values.stream().sorted().toList();
        try (var halves = DeviceVector.of(
                        context, Half.class, values.stream().map(Half::of).toList());
                var brains = DeviceVector.of(
                        context,
                        BFloat16.class,
                        values.stream().map(BFloat16::of).toList())) {
            halves.sort();
            brains.sort();
            assertThat(halves.toList()).map(Half::toFloat).isEqualTo(sorted);
            assertThat(brains.toList()).map(BFloat16::toFloat).isEqualTo(sorted);
        }
    }

    @OnEveryDevice
    void aDeviceConvertsAsTheHostDoes(Context context) {
        List<Float> values = new ArrayList<>(List.of(
                0f,
                -0f,
                Float.NaN,
                Float.NEGATIVE_INFINITY,
                Float.MIN_VALUE,
                65504f,
                65519.996f,
                65520f,
                0x1p-24f,
                0x1p-25f,
                0x3p-25f,
                1 + 0x1p-11f));
        new SplittableRandom(4).doubles(1000, -30, 18).forEach(exponent -> values.add((float) -Math.pow(2, exponent)));
        DevicePtr<Float> input = Buffers.of(context, float.class, values);
        assertThat(Buffers.fromEachThread(
                        context,
                        Grid.of(values.size()),
                        values.size(),
                        Conversions.class,
                        t -> Conversions.of(input.get(t.globalIndex()))))
                .isEqualTo(values.stream().map(Conversions::of).toList());
    }

    /** A card converts neighbours in pairs, once the range has whole tiles. */
    @OnEveryDevice
    void manyNeighboursConvertAsTheHostDoes(Context context) {
        int[] bits = new SplittableRandom(5)
                .ints(context.device().isGpu() ? 1 << 22 : 1 << 12)
                .toArray();
        // Ties are too rare among random bits.
        for (int i = 0; i < bits.length; i += 3) bits[i] &= i % 2 == 0 ? 0xFFFF8000 : 0xFFFFF000;
        try (DeviceVector<Integer> vector = DeviceVector.of(context, bits)) {
            DeviceRange<Float> floats = vector.map(Float::intBitsToFloat);
            short[] bfloats = floats.map(x -> BFloat16.of(x).bits()).toShortArray();
            short[] halves = floats.map(x -> Half.of(x).bits()).toShortArray();
            assertThat(IntStream.range(0, bits.length).filter(i -> {
                        float x = Float.intBitsToFloat(bits[i]);
                        return bfloats[i] != BFloat16.of(x).bits() || new Half(halves[i]).compareTo(Half.of(x)) != 0;
                    }))
                    .isEmpty();
        }
    }
}

package dev.merapi.kernel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.merapi.runtime.Context;
import dev.merapi.runtime.Grid;
import dev.merapi.testing.OnEveryDevice;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class PhiloxTest {
    record Draw(Philox.Bits bits, double uniform, float uniformFloat, double normal) {
        static Draw at(Philox random, long index) {
            return new Draw(
                    random.bits(index), random.uniform(index), random.uniformFloat(index), random.normal(index));
        }
    }

    /** The three known answers for philox4x32 with 10 rounds in Random123's kat_vectors. */
    @Test
    void givesThePublishedVectors() {
        assertThat(new Philox(0).bits(0)).isEqualTo(new Philox.Bits(0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8));
        assertThat(new Philox(-1, -1).bits(-1))
                .isEqualTo(new Philox.Bits(0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd));
        assertThat(new Philox(0x299f31d0_a4093822L, 0x03707344_13198a2eL).bits(0x85a308d3_243f6a88L))
                .isEqualTo(new Philox.Bits(0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1));
    }

    @Test
    void uniformAndNormalNumbersHaveTheirDistributionsMoments() {
        Philox random = new Philox(5);
        int n = 200_000;
        assertThat(LongStream.range(0, n).mapToDouble(random::uniform).average().orElseThrow())
                .isCloseTo(0.5, within(0.003));
        assertThat(LongStream.range(0, n)
                        .mapToDouble(random::uniformFloat)
                        .map(x -> x * x)
                        .average()
                        .orElseThrow())
                .isCloseTo(1.0 / 3, within(0.003));
        double[] moments = {0, 1, 0, 3};
        for (int power = 1; power <= moments.length; power++) {
            int exponent = power;
            assertThat(LongStream.range(0, n)
                            .mapToDouble(i -> Math.pow(random.normal(i), exponent))
                            .average()
                            .orElseThrow())
                    .isCloseTo(moments[power - 1], within(0.01 * power * power / 2));
        }
    }

    @OnEveryDevice
    void aDeviceDrawsTheSameBitsAsTheHost(Context context) {
        Philox random = new Philox(-77, 1L << 40);
        assertThat(Buffers.fromEachThread(
                        context, Grid.of(1000), 1000, Draw.class, t -> Draw.at(random, t.globalIndex() << 25)))
                .isEqualTo(LongStream.range(0, 1000)
                        .mapToObj(i -> Draw.at(random, i << 25))
                        .toList());
    }
}

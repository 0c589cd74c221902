package dev.merapi.internal.driver.cpu;

import static org.assertj.core.api.Assertions.assertThat;

import dev.merapi.algorithm.DeviceRange;
import dev.merapi.algorithm.DeviceVector;
import dev.merapi.internal.runtime.device.RuntimeDevice;
import dev.merapi.kernel.Atomics;
import dev.merapi.kernel.DevicePtr;
import dev.merapi.runtime.Context;
import dev.merapi.runtime.Device;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class BlockOrderTest {
    @Test
    void aHostileOrderStartsEachBlockOnce() {
        for (int blocks = 1; blocks < 70; blocks++) {
            for (long seed = 0; seed < 6; seed++) {
                BlockOrder order = BlockOrder.hostile(blocks, seed);
                assertThat(LongStream.range(0, blocks)
                                .map(order::blockAt)
                                .sorted()
                                .toArray())
                        .isEqualTo(LongStream.range(0, blocks).toArray());
                assertThat(order.residents()).isBetween(1, 3);
            }
        }
    }

    /** So every test of an algorithm there shows that its blocks wait for none that has not started. */
    @Test
    void onTheWideSimulatorTheLibrarysBlocksStartInReverseAndThenScattered() {
        try (Context sim =
                        Context.open(new RuntimeDevice("sim:64", ((RuntimeDevice) Device.named("sim:64")).driver()));
                DeviceVector<Integer> next = DeviceVector.allocate(sim, int.class, 1);
                DeviceVector<Integer> turns = DeviceVector.allocate(sim, int.class, 1 << 14)) {
            DevicePtr<Integer> counter = next.pointer();
            List<Integer> backwards = new ArrayList<>();
            for (int launch = 0; launch < 4; launch++) {
                DeviceRange.counting(sim, turns.size())
                        .map(_ -> Atomics.add(counter, 0, 1))
                        .copyTo(turns);
                int[] all = turns.toIntArray();
                int step = all.length / 8;
                backwards.add((int) IntStream.range(1, 8)
                        .filter(i -> all[i * step] < all[(i - 1) * step])
                        .count());
            }
            assertThat(backwards.getFirst()).isEqualTo(7);
            assertThat(backwards).anyMatch(count -> count > 0 && count < 7);
        }
    }
}

package dev.merapi.internal.driver.cpu;

import static org.assertj.core.api.Assertions.assertThat;

import dev.merapi.algorithm.DeviceRange;
import dev.merapi.algorithm.DeviceVector;
import dev.merapi.internal.runtime.device.RuntimeDevice;
import dev.merapi.kernel.Atomics;
import dev.merapi.kernel.DevicePtr;
import dev.merapi.runtime.Context;
import dev.merapi.runtime.Device;
import java.util.List;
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

    @Test
    void hostileOrdersAreByTurnsReversedAndScattered() {
        for (long seed = 0; seed < 6; seed++) {
            BlockOrder order = BlockOrder.hostile(1000, seed);
            long step = Math.floorMod(order.blockAt(1) - order.blockAt(0), 1000);
            if (seed % 2 == 0) assertThat(List.of(order.blockAt(0), step)).containsOnly(999L);
            else assertThat(step).isStrictlyBetween(1L, 999L);
        }
    }

    /** So every test of an algorithm there shows that its blocks wait for none that has not started. */
    @Test
    void onTheWideSimulatorTheLibrarysBlocksStartInReverseAtFirst() {
        try (Context sim =
                        Context.open(new RuntimeDevice("sim:64", ((RuntimeDevice) Device.named("sim:64")).driver()));
                DeviceVector<Integer> next = DeviceVector.allocate(sim, int.class, 1);
                DeviceVector<Integer> turns = DeviceVector.allocate(sim, int.class, 1 << 16)) {
            DevicePtr<Integer> counter = next.pointer();
            DeviceRange.counting(sim, turns.size())
                    .map(_ -> Atomics.add(counter, 0, 1))
                    .copyTo(turns);
            // Residents race each other. But the last block to start finds all but two others ended.
            assertThat(turns.get(0)).isGreaterThanOrEqualTo((int) turns.size() / 2);
        }
    }
}

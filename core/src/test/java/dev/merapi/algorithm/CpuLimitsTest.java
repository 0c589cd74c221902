package dev.merapi.algorithm;

import dev.merapi.error.ErrorCode;
import dev.merapi.runtime.Context;
import dev.merapi.runtime.Device;
import dev.merapi.testing.Refusals;
import org.junit.jupiter.api.Test;

class CpuLimitsTest {
    @Test
    void aPassThatCouldNeverEndIsRefused() {
        try (Context cpu = Context.open(Device.named("cpu"))) {
            Refusals.assertRefused(
                    ErrorCode.INVALID_SIZE,
                    () -> DeviceRange.counting(cpu, 1L << 52).reduce(0L, Long::sum),
                    "2^52");
        }
    }
}

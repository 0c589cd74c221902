package dev.merapi.runtime;

import static dev.merapi.error.ErrorCode.INVALID_VALUE;
import static dev.merapi.error.ErrorCode.UNSUPPORTED_CODE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.merapi.algorithm.DeviceVector;
import dev.merapi.kernel.KernelBody;
import dev.merapi.testing.OnEveryDevice;
import dev.merapi.testing.Refusals;
import java.util.List;
import org.junit.jupiter.api.Test;

class KernelSourceTest {
    @OnEveryDevice
    void aLambdasCodeIsShownForAnyTargetAndNothingRuns(Context context) {
        try (DeviceVector<Integer> out = DeviceVector.allocate(context, int.class, 1)) {
            KernelBody body = t -> out.set(0, t.warpSize() * 1001);
            assertThat(Kernel.source("sm_90", body)).contains(".target sm_90", "32032");
            assertThat(Kernel.source(" SM_86 ", body)).contains(".target sm_80");
            assertThat(Kernel.source("gfx942", body)).contains("__global__", "0xfa40");
            assertThat(Kernel.source("gfx1100", body)).contains("__global__", "0x7d20");
            assertThat(Kernel.source("opencl", body)).contains("get_local_id");
            assertThat(out.get(0)).isZero();
        }
    }

    @Test
    void aWrongTargetOrLambdaIsRefused() {
        for (String target : List.of("", "cpu", "sm_", "sm_99999999999", "gfx"))
            Refusals.assertRefused(INVALID_VALUE, () -> Kernel.source(target, _ -> {}), "such as sm_90");
        Refusals.assertRefused(INVALID_VALUE, () -> Kernel.source("sm_61", _ -> {}), "sm_70");
        Refusals.assertRefused(
                UNSUPPORTED_CODE, () -> Kernel.source("sm_90", _ -> System.out.println()), "KernelSourceTest.java:");
        assertThrows(NullPointerException.class, () -> Kernel.source("sm_90", null));
    }
}

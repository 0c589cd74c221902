package dev.merapi.internal.kernel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.merapi.algorithm.DeviceVector;
import dev.merapi.kernel.DevicePtr;
import dev.merapi.runtime.Context;
import dev.merapi.runtime.Grid;
import dev.merapi.testing.OnEveryDevice;

class SurvivalTest {
    @OnEveryDevice
    void aThreadGoesOnAfterAShelteredFaultAndEndsAtAnother(Context context) {
        assumeFalse(context.device().id().startsWith("sim"), "the simulator stops a launch at its first fault");
        try (DeviceVector<Integer> vector = DeviceVector.allocate(context, int.class, 8)) {
            DevicePtr<Integer> out = vector.pointer();
            assertThrows(ArithmeticException.class, () -> {
                context.queue().launch(Grid.of(1), _ -> {
                    for (int trip = 0; trip < out.remaining(); trip++) {
                        int i = trip;
                        Intrinsics.survive(() -> out.set(i, 60 / (i - 2)));
                        out.set(i, out.get(i) + 1 + 0 / (5 - i));
                    }
                });
                context.queue().finish();
            });
            assertThat(vector.toList()).containsExactly(-29, -59, 1, 61, 31, 20, 0, 0);
        }
    }
}

package dev.merapi.kernel;

import static dev.merapi.kernel.Differential.apply;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.merapi.algorithm.DeviceRange;
import dev.merapi.algorithm.DeviceVector;
import dev.merapi.runtime.Context;
import dev.merapi.runtime.Device;
import dev.merapi.testing.OnEveryDevice;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Static initializers, which run once, and on the host. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class InitializationTest {
    private static int registered;
    private static Context cpu;

    static final class Plugin {
        static {
            registered = 42;
        }

        static int registered() {
            return registered;
        }

        private Plugin() {}
    }

    static final class Broken {
        static final int VALUE = Integer.parseInt("none");

        private Broken() {}
    }

    static final class Early {
        static final long SEEN = readOnCpu();
        static final int LATE = Integer.parseInt("7");

        private Early() {}
    }

    private static long readOnCpu() {
        return apply(cpu, 0, 0, (a, b) -> Early.LATE);
    }

    @OnEveryDevice
    void aStaticCallInitializesItsClass(Context context) {
        assertThat(apply(context, 0, 0, (a, b) -> Plugin.registered())).isEqualTo(42);
    }

    @OnEveryDevice
    void anInitializerThatFailsStopsOnlyTheThreadsThatNeedIt(Context context) {
        Differential.Case read = (a, b) -> a == 0 ? b : Broken.VALUE;
        assertThat(apply(context, 0, 5, read)).isEqualTo(5);
        assertThatThrownBy(() -> apply(context, 1, 5, read)).isInstanceOf(LinkageError.class);
    }

    static final class Model {
        static final CountDownLatch LOADING = new CountDownLatch(1);
        static volatile Thread user;
        static Context context;

        private Model() {}
    }

    static final class Weights {
        static final DeviceVector<Integer> VALUES = load();

        private static DeviceVector<Integer> load() {
            Model.LOADING.countDown();
            while (Arrays.stream(Model.user.getStackTrace())
                    .noneMatch(frame -> frame.getMethodName().startsWith("forName"))) LockSupport.parkNanos(1_000_000);
            return DeviceRange.tabulate(Model.context, 4, i -> 10 * i.intValue())
                    .toVector();
        }

        private Weights() {}
    }

    @Test
    void anInitializerMayUseTheDeviceWhileAKernelThatNeedsItCompiles() throws InterruptedException {
        try (Context context = Context.open(Device.named("cpu"))) {
            Model.context = context;
            Model.user = Thread.currentThread();
            DeviceVector<Integer> input = DeviceVector.of(context, new int[] {1, 3});
            Thread.ofPlatform()
                    .daemon()
                    .start(() -> assertThat(Weights.VALUES.size()).isEqualTo(4));
            Model.LOADING.await();
            assertThat(input.on(context.newQueue())
                            .map(x -> Weights.VALUES.get(x))
                            .toList())
                    .containsExactly(10, 30);
        }
    }

    static final class Simulated {
        static final List<Long> SUMS = sums();

        private static List<Long> sums() {
            try (Context context = Context.open(Device.named("sim"))) {
                return DeviceRange.tabulate(context, 20_000, i -> i % 2)
                        .inclusiveScan(Long::sum)
                        .toList();
            }
        }

        private Simulated() {}
    }

    @Test
    void anInitializerMayLaunchItsOwnLambdasOnTheSimulator() {
        assertThat(Simulated.SUMS).hasSize(20_000).endsWith(9999L, 10_000L);
    }

    @Test
    void aFinalFieldThatWasReadTooEarlyIsReadAgain() {
        try (Context context = Context.open(Device.named("cpu"))) {
            cpu = context;
            assertThat(Early.SEEN).isZero();
            assertThat(readOnCpu()).isEqualTo(7);
        }
    }
}

package dev.merapi.kernel;

import static dev.merapi.kernel.Differential.apply;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.merapi.runtime.Context;
import dev.merapi.runtime.Device;
import dev.merapi.testing.OnEveryDevice;
import org.junit.jupiter.api.Test;

/** Static initializers, which run once, and on the host. */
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

    /** The simulator's threads would wait for the initializer that launches them. */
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

    @Test
    void aFinalFieldThatWasReadTooEarlyIsReadAgain() {
        try (Context context = Context.open(Device.named("cpu"))) {
            cpu = context;
            assertThat(Early.SEEN).isZero();
            assertThat(readOnCpu()).isEqualTo(7);
        }
    }
}

package dev.merapi.internal.driver.opencl;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.merapi.internal.driver.Tools;
import dev.merapi.kernel.DevicePtr;
import dev.merapi.runtime.Context;
import dev.merapi.runtime.Device;
import dev.merapi.runtime.Grid;
import dev.merapi.runtime.MemoryKind;
import dev.merapi.testing.TestDevices;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SignalsTest {
    private static final String WARNING = "replaced the JVM's signal handlers";

    @BeforeEach
    void needsOpenCl() {
        assumeTrue(TestDevices.ids().contains("opencl"), "opencl is not under test");
    }

    @Test
    void withLibjsigOtherThreadsMayThrowFromTheStart() {
        String output = Tools.java(
                Map.of("LD_PRELOAD", System.getProperty("java.home") + "/lib/libjsig.so"), Storm.class, "early");
        assertThat(output).contains("survived").doesNotContain(WARNING);
    }

    @Test
    void withoutLibjsigTheHandlersAreRestoredWithAtMostOneWarning() {
        String output = Tools.java(Map.of(), Storm.class, "late");
        assertThat(output).contains("survived");
        List<String> warnings =
                output.lines().filter(line -> line.contains(WARNING)).toList();
        assertThat(warnings).hasSizeLessThan(2).allMatch(line -> line.contains("libjsig.so"));
        if (output.contains("PoCL")) assertThat(warnings).hasSize(1);
    }

    /** Builds and runs kernels while other threads take SIGSEGV and SIGFPE in compiled code. */
    static final class Storm {
        private static final AtomicLong CAUGHT = new AtomicLong();
        private static volatile int[] array = new int[1];
        private static volatile int divisor = 1;
        private static volatile int sink;

        public static void main(String[] arguments) throws InterruptedException {
            if (arguments[0].equals("early")) startThrowing();
            try (Context context = Context.open(Device.named("opencl"))) {
                if (arguments[0].equals("late")) startThrowing();
                DevicePtr<Integer> out =
                        context.allocate(int.class, 1, MemoryKind.DEVICE).pointer();
                for (int i = 0; i < 3; i++) {
                    // No driver's cache knows this source.
                    int value = (int) System.nanoTime();
                    var program = context.buildProgram("kernel void k(global int* out) { *out = " + value + "; }");
                    long before = CAUGHT.get();
                    do {
                        context.queue().launch(Grid.of(1), program.kernel("k").withArgument(0, out));
                        assertThat(out.get(0)).isEqualTo(value);
                    } while (CAUGHT.get() < before + 100);
                }
            }
            System.out.println(
                    "survived " + new OpenClDriver().devices().getFirst().info().compiler());
        }

        private static void startThrowing() throws InterruptedException {
            // Compiled before they ever fail, the checks are left to the hardware.
            for (int i = 0; i < 200_000; i++) sink = length() + quotient();
            array = null;
            divisor = 0;
            for (Runnable failing : List.<Runnable>of(() -> sink = length(), () -> sink = quotient())) {
                Thread.ofPlatform().daemon().start(() -> {
                    while (true) {
                        try {
                            failing.run();
                        } catch (NullPointerException | ArithmeticException expected) {
                            if (CAUGHT.incrementAndGet() % 16 == 0) LockSupport.parkNanos(100_000);
                        }
                    }
                });
            }
            while (CAUGHT.get() == 0) Thread.sleep(1);
        }

        private static int length() {
            return array.length;
        }

        private static int quotient() {
            return 7 / divisor;
        }
    }
}

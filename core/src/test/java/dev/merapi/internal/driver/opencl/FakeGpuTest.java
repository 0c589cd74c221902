package dev.merapi.internal.driver.opencl;

import static dev.merapi.error.ErrorCode.INVALID_GRID;
import static dev.merapi.testing.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.merapi.algorithm.DeviceRange;
import dev.merapi.error.ErrorCode;
import dev.merapi.internal.driver.FakeDrivers;
import dev.merapi.internal.driver.Tools;
import dev.merapi.internal.driver.ffi.NativeLibrary;
import dev.merapi.runtime.Allocation;
import dev.merapi.runtime.Context;
import dev.merapi.runtime.Device;
import dev.merapi.runtime.Grid;
import dev.merapi.runtime.MemoryKind;
import dev.merapi.testing.TestDevices;
import java.io.IOException;
import java.lang.foreign.ValueLayout;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Intel's and AMD's GPUs, played by PoCL. Each nested class is a child JVM. */
class FakeGpuTest {
    private static final int COUNT = 1 << 14;

    @TempDir
    static Path folder;

    @BeforeAll
    static void build() throws IOException {
        assumeTrue(
                TestDevices.ids().contains("opencl")
                        && Device.named("opencl").name().startsWith("cpu-"),
                "PoCL is not under test");
        FakeDrivers.openClGpu(folder);
    }

    private static String run(Map<String, String> variables, Class<?> main) {
        Map<String, String> all = new HashMap<>(variables);
        all.put("FAKE_VENDORS", Tools.setting("OCL_ICD_VENDORS"));
        // Both CUDA and HIP would have their cards preferred.
        all.put("CUDA_VISIBLE_DEVICES", "-1");
        return FakeDrivers.java(folder, all, main);
    }

    static final class Choose {
        public static void main(String[] arguments) {
            System.out.println("default " + Device.preferred().id());
            try (Context context = Context.open(Device.named("opencl"))) {
                System.out.println("sum " + DeviceRange.counting(context, 100).reduce(0L, Long::sum));
            }
        }
    }

    @Test
    void aGpuWithoutDoublesRunsOnlyWhenItIsNamed() {
        assertThat(run(Map.of(), Choose.class)).contains("default opencl:0", "sum 4950");
        assertThat(run(Map.of("FAKE_NO_DOUBLES", "1"), Choose.class)).contains("default cpu", "sum 4950");
    }

    static final class TouchManaged {
        public static void main(String[] arguments) {
            try (Context context = Context.open(Device.named("opencl"));
                    Allocation<Integer> managed = context.allocate(int.class, COUNT, MemoryKind.MANAGED)) {
                context.queue().fill(managed.pointer(), 1, COUNT);
                context.queue().finish();
                new NativeLibrary.Search(List.of("libOpenCL.so.1"), List.of(), List.of(), "build it")
                        .open(ErrorCode.DEVICE_NOT_FOUND)
                        .function("moveToCard", 0)
                        .call();
                int sum = 0;
                for (int i = 0; i < COUNT; i++) sum += managed.segment().getAtIndex(ValueLayout.JAVA_INT, i);
                System.out.println("sum " + sum);
            }
        }
    }

    @Test
    void withLibjsigADiscreteGpusHandlerMovesManagedMemory() {
        assertThat(run(Map.of("LD_PRELOAD", System.getProperty("java.home") + "/lib/libjsig.so"), TouchManaged.class))
                .contains("shared memory", "sum " + COUNT);
    }

    @Test
    void withoutLibjsigADiscreteGpusManagedMemoryStaysOnTheHostAndAWarningSaysSo() {
        assertThat(run(Map.of(), TouchManaged.class))
                .contains("sum " + COUNT, "stays on the host", "libjsig.so")
                .doesNotContain("shared memory");
    }

    @Test
    void anIntegratedGpuHasSharedMemoryWithoutLibjsig() {
        assertThat(run(Map.of("FAKE_INTEGRATED", "1"), TouchManaged.class)).contains("shared memory", "sum " + COUNT);
    }

    static final class LongGrid {
        public static void main(String[] arguments) {
            try (Context context = Context.open(Device.named("opencl"))) {
                assertRefused(INVALID_GRID, () -> context.queue().launch(Grid.of(1L << 32), _ -> {}));
                System.out.println("refused");
            }
        }
    }

    @Test
    void amdsGridsHaveTheLimitOfHip() {
        assertThat(run(Map.of("FAKE_AMD", "1"), LongGrid.class)).contains("refused");
    }
}

package dev.merapi.internal.driver.opencl;

import static dev.merapi.error.ErrorCode.INVALID_GRID;
import static dev.merapi.testing.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.merapi.algorithm.DeviceRange;
import dev.merapi.algorithm.DeviceVector;
import dev.merapi.error.ErrorCode;
import dev.merapi.internal.driver.FakeDrivers;
import dev.merapi.internal.driver.Tools;
import dev.merapi.internal.driver.ffi.NativeLibrary;
import dev.merapi.internal.primitive.tuned.TunedPrimitives;
import dev.merapi.internal.runtime.RuntimeContext;
import dev.merapi.kernel.DevicePtr;
import dev.merapi.runtime.Allocation;
import dev.merapi.runtime.Context;
import dev.merapi.runtime.Device;
import dev.merapi.runtime.Feature;
import dev.merapi.runtime.Grid;
import dev.merapi.runtime.MemoryKind;
import dev.merapi.testing.TestDevices;
import java.io.IOException;
import java.lang.foreign.ValueLayout;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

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
        // PoCL's usual way with barriers gets some of a GPU's kernels wrong.
        all.put("POCL_WORK_GROUP_METHOD", "cbs");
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

    /** The tiled kernels, at a size with a ragged tile, and a user's kernel with warps. */
    static final class Tiles {
        public static void main(String[] arguments) {
            int[] ints = new SplittableRandom(1).ints(40_001).toArray();
            int[] sums = ints.clone();
            Arrays.parallelPrefix(sums, Integer::sum);
            int last = ints[ints.length - 1];
            try (Context gpu = Context.open(Device.named("opencl"));
                    DeviceVector<Integer> data = DeviceVector.of(gpu, ints)) {
                assertThat(TunedPrimitives.suits(RuntimeContext.of(gpu).info())).isTrue();
                assertThat(data.inclusiveScan(Integer::sum).toIntArray()).isEqualTo(sums);
                assertThrows(
                        ArithmeticException.class,
                        () -> data.map(x -> 7 / (x - last)).reduce(0, Integer::sum));
                assertThat(data.map(x -> x + 7 / (x | 8) - 7 / (x | 8)).reduce(0, Integer::sum))
                        .isEqualTo(sums[sums.length - 1]);
                data.sort();
                assertThat(data.toIntArray())
                        .isEqualTo(Arrays.stream(ints).sorted().toArray());
                if (!gpu.device().supports(Feature.WARP_OPERATIONS)) {
                    System.out.println("no warps");
                    return;
                }
                DevicePtr<Integer> out = data.pointer();
                gpu.queue().launch(Grid.blocks(1, 80), t -> {
                    int i = t.threadIndex();
                    out.set(i, t.shuffleXor(i, 1) + 100 * Long.bitCount(t.ballot(true)));
                });
                assertThat(data.slice(0, 80).toIntArray())
                        .isEqualTo(IntStream.range(0, 80)
                                .map(i -> (i ^ 1) + (i < 64 ? 3200 : 1600))
                                .toArray());
                System.out.println("warps of " + gpu.device().warpSize());
            }
        }
    }

    /** With 16, the driver's compiler picks another size than the device prefers. */
    @ParameterizedTest(name = "without [{0}], in subgroups of {1}")
    @CsvSource({
        "subgroup, 32, no warps",
        "cl_intel_subgroups required, 32, warps of 32",
        "cl_intel_subgroups required subgroup_shuffle subgroup_ballot, 32, warps of 32",
        "cl_intel_subgroups required, 16, warps of 32"
    })
    void tilesAndWarpsWorkWithWhateverSubgroupsThereAre(String hidden, String size, String warps) {
        String output = run(Map.of("FAKE_HIDDEN", hidden, "FAKE_SUBGROUP", size), Tiles.class);
        assertThat(output).contains(warps);
        assertThat(output.contains("built again")).as(output).isEqualTo(size.equals("16"));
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

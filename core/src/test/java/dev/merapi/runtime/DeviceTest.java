package dev.merapi.runtime;

import static dev.merapi.error.ErrorCode.DEVICE_NOT_FOUND;
import static dev.merapi.error.ErrorCode.UNSUPPORTED_FEATURE;
import static dev.merapi.testing.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.merapi.error.ComputeException;
import dev.merapi.internal.runtime.RuntimeContext;
import dev.merapi.kernel.DevicePtr;
import dev.merapi.testing.OnEveryDevice;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DeviceTest {
    @OnEveryDevice
    void aDeviceDescribesItself(Context context) {
        Device device = context.device();
        assertEquals(device, Device.named(device.id()));
        assertSame(Device.named(device.id()), Device.named(device.id()));
        assertFalse(device.name().isBlank());
        assertTrue(device.units() > 0);
        assertEquals(1, Integer.bitCount(device.warpSize()));
        assertTrue(device.maxBlockSize() >= 256);
        assertTrue(device.sharedBytesPerBlock() >= 16 << 10);
        assertTrue(context.freeBytes() > 0 && context.freeBytes() <= device.totalBytes());
        assertTrue(device.supports(MemoryKind.DEVICE, MemoryCapability.ATOMICS));
        assertEquals(device.supports(MemoryKind.HOST), device.supports(MemoryKind.HOST, MemoryCapability.HOST_ACCESS));
    }

    @OnEveryDevice
    void everyBackEndButOpenClHasAllMemoryKindsAndWarps(Device device) {
        boolean required = !device.id().startsWith("opencl");
        for (MemoryKind kind : MemoryKind.values())
            assertTrue(device.supports(kind) || (!required && kind != MemoryKind.DEVICE));
        assertTrue(device.supports(Feature.WARP_OPERATIONS) || !required);
    }

    /** Tests skip for a missing feature, so they would not notice a detection that finds none. */
    @OnEveryDevice
    void poclAndEveryBackEndButOpenClHaveWarpsLongAtomicsAndDoubles(Context context) {
        Device device = context.device();
        String target = RuntimeContext.of(context).info().compiler();
        boolean known = !device.id().startsWith("opencl") || (target.contains("PoCL") && !device.isGpu());
        // CI's OpenCL on the CPU is PoCL, so there not even a change of its name makes this skip.
        assumeTrue(
                known || (!device.isGpu() && "true".equals(System.getenv("CI"))),
                () -> "the features of " + target + " are not known");
        for (Feature feature : List.of(Feature.WARP_OPERATIONS, Feature.LONG_ATOMICS, Feature.DOUBLES))
            assertTrue(device.supports(feature), target + " lacks " + feature);
    }

    @Test
    void namesMayHaveAnyCaseAndSpaceAroundThem() {
        assertEquals("cpu", Device.named(" CPU\r\n").id());
        assertEquals(32, Device.named("sim").warpSize());
        assertEquals(64, Device.named("Sim:64").warpSize());
    }

    @Test
    void anUnknownNameIsRefusedWithTheChoices() {
        assertRefused(DEVICE_NOT_FOUND, () -> Device.named("tpu"), "'tpu'", "cuda", "sim:64");
        assertRefused(DEVICE_NOT_FOUND, () -> Device.named(""), "names no device");
        assertRefused(DEVICE_NOT_FOUND, () -> Device.named("sim:16"), "sim:64");
        assertRefused(DEVICE_NOT_FOUND, () -> Device.named("cuda:999"), "cuda:999");
        assertThrows(NullPointerException.class, () -> Device.named(null));
        assertThrows(NullPointerException.class, () -> Context.open(null));
    }

    /** Says which device it gets, and whether that loaded an OpenCL driver for the CPU. */
    static final class Probe {
        public static void main(String[] arguments) throws IOException {
            try (Context context = Context.open()) {
                System.out.println("on " + context.device().id() + ", gpu "
                        + context.device().isGpu());
                Path maps = Path.of("/proc/self/maps");
                if (Files.exists(maps) && Files.readString(maps).matches("(?s).*(libpocl|libintelocl).*"))
                    System.out.println("CPU OpenCL");
            } catch (ComputeException e) {
                System.out.println(e.code() + ": " + e.getMessage());
            }
        }
    }

    /** Lists the back ends, which loads all drivers and so is kept out of the tests' JVM. */
    static final class Survey {
        public static void main(String[] arguments) {
            for (BackEnd backEnd : BackEnd.all()) {
                System.out.println(backEnd.name() + " explained "
                        + (backEnd.devices().isEmpty() == backEnd.problem().isPresent()));
            }
            System.out.println(Device.all().getLast().id() + " is last");
        }
    }

    private static String run(Path folder, String device, String option, Class<?> main) throws Exception {
        return ChildJvm.run(folder, Map.of("MERAPI_DEVICE", device), "-XX:TieredStopAtLevel=1", option, main.getName())
                .output();
    }

    private static final String ALLOWED = "--enable-native-access=ALL-UNNAMED";

    @Test
    void theVariableChoosesTheDevice(@TempDir Path folder) throws Exception {
        String output = run(folder, "sim:64", ALLOWED, Probe.class);
        assertTrue(output.contains("on sim:64"), output);
    }

    @Test
    void aChosenDeviceThatIsMissingIsAnErrorAndNoFallBack(@TempDir Path folder) throws Exception {
        String output = run(folder, "hip:999", ALLOWED, Probe.class);
        assertTrue(output.startsWith("DEVICE_NOT_FOUND: ") && output.contains("hip:999"), output);
    }

    @Test
    void theDefaultIsAGpuOrTheCpuAndStartsNoOpenClDriverForTheCpu(@TempDir Path folder) throws Exception {
        String output = run(folder, "", ALLOWED, Probe.class);
        assertTrue(output.contains("on cpu,") || output.contains("gpu true"), output);
        assertFalse(output.contains("CPU OpenCL"), output);
    }

    @Test
    void deniedNativeAccessNamesTheFlag(@TempDir Path folder) throws Exception {
        String output = run(folder, "", "--illegal-native-access=deny", Probe.class);
        assertTrue(output.contains("DEVICE_NOT_FOUND") && output.contains(ALLOWED), output);
    }

    @Test
    void eachBackEndHasDevicesOrAReason(@TempDir Path folder) throws Exception {
        String output = run(folder, "", ALLOWED, Survey.class);
        for (String name : List.of("cuda", "hip", "opencl", "cpu", "sim"))
            assertTrue(output.contains(name + " explained true"), output);
        assertTrue(output.contains("cpu is last"), output);
    }

    @Test
    void whatADeviceLacksIsRefusedAsUnsupported() {
        try (Context poor = new RiggedDevice().openPoor()) {
            assertFalse(poor.device().supports(MemoryKind.HOST, MemoryCapability.HOST_ACCESS));
            assertRefused(UNSUPPORTED_FEATURE, () -> poor.allocate(int.class, 1, MemoryKind.HOST), "HOST");
            assertRefused(
                    UNSUPPORTED_FEATURE, () -> poor.queue().allocate(int.class, 1, MemoryKind.MANAGED), "MANAGED");
            assertRefused(UNSUPPORTED_FEATURE, poor::virtualMemory, "VIRTUAL_MEMORY");
            assertRefused(UNSUPPORTED_FEATURE, () -> poor.buildProgram("kernel void k() {}"));
            DevicePtr<Integer> out = Ints.zeros(poor, 1);
            assertRefused(
                    UNSUPPORTED_FEATURE,
                    () -> poor.queue().launch(Grid.blocks(1, 32), t -> out.set(0, t.shuffle(t.lane(), 1))),
                    "WARP");
        }
    }
}

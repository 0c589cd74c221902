package dev.merapi.internal.driver;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.merapi.error.ComputeException;
import dev.merapi.runtime.Device;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Machines with a driver and no usable card. Each is a child JVM, since a library loads only once. */
class MissingDevicesTest {
    @TempDir
    Path folder;

    /** Prints the default device, whether that loaded OpenCL, and the refusal of each device that is named. */
    static final class Choose {
        public static void main(String[] ids) throws IOException {
            System.out.println("default " + Device.preferred().id());
            System.out.println("OpenCL loaded: "
                    + Files.readString(Path.of("/proc/self/maps")).contains("libOpenCL"));
            for (String id : ids) {
                try {
                    System.out.println("found " + Device.named(id));
                } catch (ComputeException e) {
                    System.out.println(e.code() + " " + e.getMessage());
                }
            }
        }
    }

    private String choose(String... ids) throws IOException {
        Files.writeString(folder.resolve("pocl.icd"), "libpocl.so.2");
        return Tools.java(
                Map.of(
                        "ROCM_PATH",
                        folder.toString(),
                        "LD_LIBRARY_PATH",
                        folder.toString(),
                        "OCL_ICD_VENDORS",
                        folder.toString()),
                Choose.class,
                ids);
    }

    private void mockCuda(String source) throws IOException {
        FakeDrivers.cuda(folder, Files.writeString(folder.resolve("mock.c"), source));
    }

    @Test
    void driversWithoutCardsFallThroughToTheCpuAndExplainThemselves() throws IOException {
        Path hip = Files.createSymbolicLink(folder.resolve("lib"), Path.of(Tools.setting("ROCM_PATH"), "lib"));
        assumeFalse(
                Files.exists(Path.of("/dev/kfd")) || Files.exists(Path.of("/dev/dxg")),
                "this machine may have an AMD card");
        Files.copy(FakeDrivers.cudaStub(), folder.resolve("libcuda.so.1"));
        assertThat(choose("hip")).contains("default cpu", "DEVICE_NOT_FOUND", "/dev/kfd is missing");
        // With this file, the real HIP is loaded and asked.
        Files.createFile(folder.resolve("needs-no-kfd"));
        List<String> lines = choose("cuda", "hip").lines().toList();
        Files.delete(hip);
        assertThat(lines).hasSize(4).startsWith("default cpu", "OpenCL loaded: false");
        assertThat(lines.get(2)).contains("DEVICE_NOT_FOUND", "'cuda'", "stub", "install NVIDIA's driver");
        assertThat(lines.get(3)).contains("DEVICE_NOT_FOUND", "'hip'", "finds no card", "hipErrorNoDevice");
    }

    @Test
    void aCudaDriverThatFindsNoCardSaysSo() throws IOException {
        mockCuda("""
                int cuDriverGetVersion(int *version) { *version = 12040; return 0; }
                int cuInit() { return 100; } // CUDA_ERROR_NO_DEVICE
                """);
        assertThat(choose("cuda")).contains("default cpu", "DEVICE_NOT_FOUND", "finds no card", "CUDA_VISIBLE_DEVICES");
    }

    @Test
    void anOldCudaDriverIsRefusedWithTheRemedy() throws IOException {
        mockCuda("int cuDriverGetVersion(int *version) { *version = 12020; return 0; }");
        assertThat(choose("cuda")).contains("default cpu", "DEVICE_NOT_FOUND", "CUDA 12.2", "update it");
    }

    @Test
    void aFunctionThatTheDriverLacksIsNamedWhenItIsFirstNeeded() throws IOException {
        Path source = Files.writeString(folder.resolve("mock.c"), """
                int cuDriverGetVersion(int *version) { *version = 12040; return 0; }
                int cuInit() { return 0; }
                """);
        Tools.run("gcc", "-shared", "-fPIC", source, "-o", folder.resolve("libcuda.so.1"));
        assertThat(choose("cuda")).contains("default cpu", "DEVICE_NOT_FOUND", "too old: it lacks cuDeviceGetCount");
    }

    @Test
    void aCardBeforeVoltaIsRefusedByName() throws IOException {
        mockCuda("""
                #include <string.h>
                int cuDriverGetVersion(int *version) { *version = 12040; return 0; }
                int cuInit() { return 0; }
                int cuDeviceGetCount(int *count) { *count = 1; return 0; }
                int cuDeviceGet() { return 0; }
                int cuDeviceGetName(char *name) { strcpy(name, "GTX 1080"); return 0; }
                int cuDeviceGetAttribute(int *value, int attribute) { *value = attribute == 75 ? 6 : 1; return 0; }
                """);
        assertThat(choose("cuda")).contains("default cpu", "DEVICE_NOT_FOUND", "GTX 1080: it is sm_61", "sm_70");
    }
}

package dev.merapi.internal.driver.hip;

import static dev.merapi.error.ErrorCode.INVALID_BINARY;
import static dev.merapi.testing.Refusals.assertRefused;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import dev.merapi.error.ComputeException;
import dev.merapi.internal.driver.DriverKernel.Parameter;
import dev.merapi.internal.driver.Tools;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** On what the real hiprtc makes. */
class CodeObjectTest {
    private static final String SOURCE = """
            struct Wide { double a[40]; };
            extern "C" __global__ void mixed(char c, Wide wide, float* out, int n) { out[blockDim.x] = c + wide.a[n]; }
            extern "C" __global__ void none() {}
            """;

    private static byte[] object;

    @BeforeAll
    static void compile(@TempDir Path folder) throws IOException {
        Tools.setting("ROCM_PATH");
        Tools.java(Map.of(), Compile.class, folder + "/object");
        object = Files.readAllBytes(folder.resolve("object"));
    }

    /** In a JVM of its own: conda-forge's hiprtc and PoCL share one LLVM, which aborts if both use it. */
    static final class Compile {
        public static void main(String[] arguments) throws IOException {
            Files.write(
                    Path.of(arguments[0]),
                    HipDriver.compiler("gfx90a:sramecc+:xnack-").compile(SOURCE, List.of()));
        }
    }

    @Test
    void parametersComeFromTheMetadataLessTheHiddenOnes() {
        assertThat(CodeObject.kernels(object))
                .isEqualTo(Map.of(
                        "none",
                        List.of(),
                        "mixed",
                        List.of(
                                new Parameter(0, 1, Parameter.Kind.UNKNOWN),
                                        new Parameter(8, 320, Parameter.Kind.UNKNOWN),
                                new Parameter(328, 8, Parameter.Kind.POINTER),
                                        new Parameter(336, 4, Parameter.Kind.UNKNOWN))));
    }

    @Test
    void aBundleHasItsCodeObjectsKernels() {
        byte[] host = "host-x86_64-unknown-linux--".getBytes(US_ASCII);
        byte[] device = "hipv4-amdgcn-amd-amdhsa--gfx90a".getBytes(US_ASCII);
        byte[] bundle = ByteBuffer.allocate(4096 + object.length)
                .order(ByteOrder.LITTLE_ENDIAN)
                .put("__CLANG_OFFLOAD_BUNDLE__".getBytes(US_ASCII))
                .putLong(2)
                .putLong(4096)
                .putLong(0)
                .putLong(host.length)
                .put(host)
                .putLong(4096)
                .putLong(object.length)
                .putLong(device.length)
                .put(device)
                .put(4096, object)
                .array();
        assertThat(CodeObject.kernels(bundle)).isEqualTo(CodeObject.kernels(object));
        assertRefused(INVALID_BINARY, () -> CodeObject.kernels(Arrays.copyOf(bundle, bundle.length - 1)), "cut short");
        assertRefused(INVALID_BINARY, () -> CodeObject.kernels("CCOB....".getBytes(US_ASCII)), "--no-offload-compress");
    }

    @Test
    void damageIsNeverAnotherException() {
        assertRefused(INVALID_BINARY, () -> CodeObject.kernels(Arrays.copyOf(object, object.length - 1)), "cut short");
        SplittableRandom random = new SplittableRandom(1);
        for (int round = 0; round < 2000; round++) {
            byte[] damaged = object.clone();
            damaged[random.nextInt(Math.min(3000, damaged.length))] = (byte) random.nextInt();
            try {
                CodeObject.kernels(damaged);
            } catch (ComputeException e) {
                assertThat(e.code()).isEqualTo(INVALID_BINARY);
            }
        }
    }
}

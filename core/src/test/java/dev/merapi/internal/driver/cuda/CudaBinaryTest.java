package dev.merapi.internal.driver.cuda;

import static dev.merapi.error.ErrorCode.INVALID_BINARY;
import static dev.merapi.testing.Refusals.assertRefused;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.merapi.error.ComputeException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CudaBinaryTest {
    @TempDir
    Path folder;

    private List<byte[]> binaries() throws IOException {
        return List.of(
                CudaSamples.cubin(folder, 75),
                CudaSamples.cubin(folder, 90, "-c"),
                CudaSamples.cubin(folder, 90, "-g"),
                CudaSamples.cubin(folder, 120),
                CudaSamples.fatbin(folder, 90, false),
                CudaSamples.fatbin(folder, 90, true));
    }

    @Test
    void wholeBinariesPassAndEveryShortenedOneIsRefused() throws IOException {
        for (byte[] binary : binaries()) {
            assertThat(CudaBinary.checked(binary)).isEqualTo(binary);
            for (int cut = 1; cut < binary.length; cut += 1 + cut / 8) {
                byte[] shortened = Arrays.copyOf(binary, binary.length - cut);
                assertRefused(INVALID_BINARY, () -> CudaBinary.checked(shortened));
            }
        }
    }

    @Test
    void damageIsNeverAnotherException() throws IOException {
        SplittableRandom random = new SplittableRandom(1);
        int refused = 0;
        for (byte[] binary : binaries()) {
            for (int round = 0; round < 300; round++) {
                byte[] damaged = binary.clone();
                for (int i = 0; i < 4; i++)
                    damaged[random.nextInt(random.nextBoolean() ? 128 : damaged.length)] = (byte) random.nextInt();
                try {
                    CudaBinary.checked(damaged);
                } catch (ComputeException e) {
                    assertThat(e.code()).isEqualTo(INVALID_BINARY);
                    refused++;
                }
            }
        }
        assertThat(refused).isPositive();
    }

    @Test
    void ptxFromAnyEditorBecomesPlainAscii() {
        String windows = "\uFEFF" + CudaSamples.PTX.replace("\n", "\r\n");
        for (byte[] saved : List.of(
                windows.getBytes(UTF_8), windows.getBytes(UTF_16LE), (CudaSamples.PTX + "\0").getBytes(UTF_8))) {
            assertThat(CudaBinary.checked(saved)).asString(UTF_8).isEqualTo(CudaSamples.PTX);
        }
        assertThat(CudaBinary.checked("// café\n.version 7.0".getBytes(UTF_8)))
                .asString(UTF_8)
                .isEqualTo("// caf?\n.version 7.0");
    }

    @Test
    void otherContentIsRefusedWithTheCause() throws IOException {
        assertRefused(INVALID_BINARY, () -> CudaBinary.checked("__global__ void k() {}".getBytes(UTF_8)), ".version");
        assertRefused(INVALID_BINARY, () -> CudaBinary.checked(".version 7.0\0 more".getBytes(UTF_8)), "zero byte");
        byte[] host = CudaSamples.cubin(folder, 90);
        host[18] = 62;
        assertRefused(INVALID_BINARY, () -> CudaBinary.checked(host), "not a cubin");
    }
}

package dev.merapi.array;

import static org.assertj.core.api.Assertions.assertThat;

import dev.merapi.algorithm.DeviceVector;
import dev.merapi.internal.artifact.Artifact;
import dev.merapi.internal.artifact.SourceCode;
import dev.merapi.internal.driver.Tools;
import dev.merapi.kernel.BFloat16;
import dev.merapi.kernel.DeviceFunction;
import dev.merapi.kernel.Half;
import dev.merapi.runtime.Context;
import dev.merapi.testing.PaperCard;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The machine code of products, for the cards that no test has. */
class TensorKernelsTest {
    @TempDir
    Path folder;

    private static <T, A> void multiply(Context card, Class<T> type, Class<A> accumulator, boolean lazy, long rows) {
        try (Trash trash = new Trash()) {
            DeviceArray<T> left = trash.zeros(card, type, rows, 64);
            DeviceArray<T> right = trash.zeros(card, type, 64, 2048);
            Matrices.multiply(lazy ? left.map(x -> x) : left, right, accumulator)
                    .copyTo(trash.zeros(card, accumulator, rows, 2048));
        }
    }

    /** It fails on a product that ptxas has made wait for the one before. */
    private String assembled(Artifact kernel, int level) throws IOException {
        String text = ((SourceCode) kernel.code()).text();
        Path file = Files.writeString(folder.resolve("kernel.ptx"), text);
        String architecture = "sm_" + level + (text.contains(".target sm_90a") ? "a" : "");
        assertThat(Tools.run("ptxas", "-v", "-arch=" + architecture, file, "-o", folder.resolve("kernel.cubin")))
                .doesNotContain("Performance Loss", "ignored");
        return text;
    }

    @ParameterizedTest
    @CsvSource({
        "75, 64, m16n8k8.row.col.f32.f16 m8n8k16.row.col.s32.s8",
        "80, 163, m16n8k16.row.col.f32.f16 m16n8k16.row.col.f32.bf16 m16n8k32.row.col.s32.s8 m8n8k4.row.col.f64",
        "90, 227, m64n256k16.f32.f16 m64n128k16.f32.bf16 m64n256k32.s32.s8 m16n8k8.row.col.f64 cp.async.bulk.tensor",
        "120, 99, m16n8k16.row.col.f32.f16 m16n8k16.row.col.f32.bf16 m16n8k32.row.col.s32.s8 m16n8k8.row.col.f64"
    })
    void eachCardGetsItsTensorCoresAndPtxasTakesTheKernels(int level, int kibibytes, String instructions)
            throws IOException {
        List<Artifact> kernels = new ArrayList<>();
        try (Context card = PaperCard.open(level, kibibytes << 10, kernels::add)) {
            multiply(card, Half.class, float.class, false, 2048);
            multiply(card, BFloat16.class, float.class, true, 2048);
            multiply(card, byte.class, int.class, false, 2048);
            multiply(card, double.class, double.class, false, 2048);
            multiply(card, float.class, float.class, false, 2048);
            multiply(card, Half.class, float.class, false, 16);
        }
        StringBuilder all = new StringBuilder();
        for (Artifact kernel : kernels) {
            assertThat(kernel.usage().sharedBytes()).isLessThanOrEqualTo(kibibytes << 10);
            all.append(assembled(kernel, level));
        }
        assertThat(all).contains(instructions.split(" ", -1)).doesNotContain("tf32");
    }

    /** No thread of such a kernel may end early, or the others would wait for ever. */
    @Test
    void lambdasThatFaultLoopAndCallLeaveTheWarpGroupsWhole() throws IOException {
        List<Artifact> kernels = new ArrayList<>();
        try (Context card = PaperCard.open(90, 227 << 10, kernels::add);
                Trash trash = new Trash()) {
            DeviceArray<Half> x = trash.zeros(card, Half.class, 2048, 2048);
            DeviceArray<Integer> next = trash.zeros(card, int.class, 9);
            DeviceFunction<Float, Half> hard = value -> {
                int node = value.intValue();
                while (node != 0) node = next.get(node);
                return Half.of((float) Math.sin(value));
            };
            DeviceArray<Half> y = trash.zeros(card, Half.class, 2048, 2048);
            Matrices.multiply(x, x, float.class).map(hard).copyTo(y);
            Matrices.multiply(x.map(Half::toFloat).map(hard), x, float.class)
                    .map(Half::of)
                    .copyTo(y);
        }
        assertThat(kernels).hasSize(2);
        for (Artifact kernel : kernels)
            assertThat(assembled(kernel, 90)).contains("wgmma", "call").doesNotContain("exit;");
    }

    @ParameterizedTest
    @CsvSource({"80", "90"})
    void pairsOfHalvesAreMadeByOneInstruction(int level) throws IOException {
        List<Artifact> kernels = new ArrayList<>();
        try (Context card = PaperCard.open(level, 48 << 10, kernels::add);
                DeviceVector<Float> floats = DeviceVector.allocate(card, float.class, 1 << 20)) {
            floats.map(Half::of).toVector().close();
            floats.map(BFloat16::of).toVector().close();
        }
        assertThat(assembled(kernels.get(0), level)).contains("cvt.rn.f16x2.f32");
        assertThat(assembled(kernels.get(1), level)).contains("cvt.rn.bf16x2.f32");
    }
}

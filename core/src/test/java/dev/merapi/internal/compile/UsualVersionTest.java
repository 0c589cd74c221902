package dev.merapi.internal.compile;

import static dev.merapi.internal.emit.Compiled.pointer;
import static org.assertj.core.api.Assertions.assertThat;

import dev.merapi.internal.artifact.Artifact;
import dev.merapi.internal.artifact.Premises;
import dev.merapi.internal.artifact.SourceCode;
import dev.merapi.internal.artifact.Targets;
import dev.merapi.internal.kernel.BlockShape;
import dev.merapi.internal.kernel.Invocation;
import dev.merapi.kernel.Atomics;
import dev.merapi.kernel.DevicePtr;
import dev.merapi.kernel.Half;
import dev.merapi.kernel.KernelBody;
import dev.merapi.runtime.Kernel;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What the usual version of a kernel gains on an NVIDIA card, and what it asks of a launch in return. */
class UsualVersionTest {
    private final DevicePtr<Float> x = pointer(float.class);
    private final DevicePtr<Float> y = pointer(float.class);
    private final DevicePtr<Half> halves = pointer(Half.class);

    private static Artifact compile(BlockShape shape, KernelBody body) {
        return new KernelSource.Lambda(new Invocation(body, shape, 1, 1, 1, 0), true).compile(Targets.nvidia(90));
    }

    private static Artifact compile(KernelBody body) {
        return compile(BlockShape.ANY, body);
    }

    private static String text(Artifact artifact) {
        return ((SourceCode) artifact.code()).text();
    }

    private static List<Integer> multiples(Artifact artifact) {
        return artifact.usual().premises().words().stream()
                .map(Premises.Word::multiple)
                .filter(multiple -> multiple > 1)
                .toList();
    }

    @Test
    void oneElementForEachThreadAsksForNoAlignmentAndMayWorkInPlace() {
        Artifact artifact = compile(t -> y.set(t.globalIndex(), x.get(t.globalIndex())));
        assertThat(multiples(artifact)).isEmpty();
        assertThat(artifact.usual().premises().apart()).isFalse();
        assertThat(text(artifact)).contains("setp.lt.u64");
        assertThat(text(artifact.foremost())).contains("setp.lt.u32").doesNotContain("setp.lt.u64");
    }

    @Test
    void loadsAndStoresMergePastEachOtherIfTheirPointersLieApart() {
        Artifact artifact = compile(t -> {
            int i = 4 * (int) t.globalIndex();
            for (int j = 0; j < 4; j++) y.set(i + j, x.get(i + j) + y.get(i + j));
        });
        assertThat(multiples(artifact)).containsExactly(16, 16);
        assertThat(artifact.usual().premises().apart()).isTrue();
        assertThat(text(artifact)).doesNotContain(".v4", ".nc");
        assertThat(text(artifact.foremost()))
                .containsOnlyOnce("ld.global.nc.v4")
                .containsOnlyOnce("ld.global.v4")
                .containsOnlyOnce("st.global.v4");
    }

    @Test
    void rowsOfACapturedLengthAskForAMultipleOfIt() {
        int columns = Integer.parseInt("64");
        Artifact artifact = compile(t -> {
            float sum = 0;
            for (int k = 8 * t.threadIndex(); k < columns; k += 8 * t.blockSize()) {
                for (int j = 0; j < 8; j++)
                    sum += halves.get((int) t.blockIndex() * columns + k + j).toFloat();
            }
            y.set(t.globalIndex(), sum);
        });
        assertThat(multiples(artifact)).containsExactlyInAnyOrder(8, 16);
        assertThat(text(artifact.foremost())).contains("ld.global.v4.b32").doesNotContain("ld.global.s16");
    }

    @Test
    void noLoadIsReadOnlyInAKernelThatMayHearFromAnother() {
        Artifact artifact = compile(_ -> {
            y.set(0, x.get(0));
            Atomics.fence();
            y.set(1, x.get(0));
        });
        assertThat(text(artifact.foremost())).doesNotContain(".nc");
    }

    @Test
    void aLoadThroughEitherOfTwoPointersIsNotReadOnly() {
        Artifact artifact = compile(t -> {
            y.set(0, 1f);
            y.set(1, (t.threadIndex() == 0 ? x : y).get(0) + halves.get(0).toFloat());
        });
        assertThat(text(artifact.foremost()))
                .contains("ld.global.f32", "ld.global.nc.s16")
                .doesNotContain("ld.global.nc.f32");
    }

    @Test
    void aShortKernelPrefetchesEachInputOnceOnACardWithALargeCache() {
        KernelBody body = t -> y.set(t.globalIndex(), x.get(t.globalIndex()) + x.get(t.globalIndex() + 1));
        assertThat(Kernel.source("sm_90", body)).containsOnlyOnce("prefetch");
        assertThat(Kernel.source("sm_75", body)).doesNotContain("prefetch");
    }

    @Test
    void aKernelOfAFixedBlockShapeHasOneVersion() {
        assertThat(compile(new BlockShape(128, 0), t -> y.set(t.globalIndex(), 1f))
                        .usual())
                .isNull();
    }
}

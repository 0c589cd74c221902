package dev.merapi.internal.spirv;

import static dev.merapi.error.ErrorCode.UNSUPPORTED_FEATURE;
import static dev.merapi.testing.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.merapi.internal.artifact.Target;
import dev.merapi.internal.artifact.Targets;
import dev.merapi.internal.ir.Verifier;
import dev.merapi.runtime.Context;
import dev.merapi.runtime.Feature;
import dev.merapi.runtime.Program;
import dev.merapi.testing.Features;
import dev.merapi.testing.OnEveryDevice;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Runs each test kernel, at -O0 and -O2, and compares its buffers as its launch line says: most with PoCL's. */
class SpirvKernelsTest {
    /** OpenCL compilers take seconds over each. There these, and -O0, run only with -Dmerapi.spirv.corpus=all. */
    private static final Set<String> SLOW_TO_BUILD =
            Set.of("fft", "floats", "doubles", "gammas", "workgroups", "subgroups", "lane_scans", "whole_subgroups");

    private static final List<String> DIVERGENT = List.of(
            "before_a_barrier",
            "on_both_sides",
            "on_some_trips",
            "in_a_loop_of_its_own_length",
            "after_paths_have_met");

    private static void check(Context context, String source) {
        List<String> problems = new ArrayList<>();
        assertThat(Corpus.launches(source)).isNotEmpty();
        boolean sample =
                context.device().id().startsWith("opencl") && !"all".equals(System.getProperty("merapi.spirv.corpus"));
        for (String module : Corpus.modules(source)) {
            if (sample && module.endsWith("-O0")) continue;
            try (Program program = context.loadProgram(Corpus.module(module))) {
                for (Launch launch : Corpus.launches(source)) {
                    if (!sample || !source.endsWith(".cl") || !SLOW_TO_BUILD.contains(launch.kernel()))
                        problems.addAll(launch.problems(module, launch.run(context, program)));
                }
            }
        }
        assertThat(problems).isEmpty();
    }

    @OnEveryDevice
    void aTiledMatrixProductAgreesWithPocl(Context context) {
        check(context, "matmul.cl");
    }

    @OnEveryDevice
    void kernelsWithLocalMemoryAgreeWithPocl(Context context) {
        check(context, "blocks.cl");
    }

    @OnEveryDevice
    void kernelsOfIndependentThreadsAgreeWithPocl(Context context) {
        check(context, "threads.cl");
    }

    @OnEveryDevice
    void structsPointersAndAtomicsAgreeWithPocl(Context context) {
        check(context, "memory.cl");
    }

    @OnEveryDevice
    void vectorsAndHalvesAgreeWithPocl(Context context) {
        check(context, "vectors.cl");
    }

    @OnEveryDevice
    void integersAndConversionsAgreeWithPocl(Context context) {
        check(context, "integers.cl");
    }

    @OnEveryDevice
    void mathematicsAgreesWithPocl(Context context) {
        check(context, "math.cl");
    }

    @OnEveryDevice
    void groupOperationsAgreeWithPlainLoops(Context context) {
        check(context, "groups.cl");
    }

    @OnEveryDevice
    void nonUniformInstructionsCountTheLanesThatReachThem(Context context) {
        check(context, "divergence.cl");
    }

    @OnEveryDevice
    void aNonUniformInstructionIsRefusedIfLanesMayWaitElsewhere(Context context) {
        Features.assume(context, Feature.WARP_OPERATIONS);
        for (String module : Corpus.modules("divergence.cl")) {
            try (Program program = context.loadProgram(Corpus.module(module))) {
                for (String kernel : DIVERGENT) {
                    assertRefused(
                            UNSUPPORTED_FEATURE,
                            () -> program.kernel(kernel),
                            "(OpGroupNonUniform",
                            "a branch that may differ between lanes");
                }
            }
        }
    }

    @Test
    void aSubgroupOfOneThreadCannotDiverge() {
        SpirvProgram program = Corpus.load("divergence-O2", Corpus.module("divergence-O2"));
        for (String kernel : DIVERGENT)
            Verifier.verify(program.kernel(kernel)
                    .code(Targets.openCl("opencl").without(Target.Feature.WARPS))
                    .entry());
    }

    @OnEveryDevice
    void instructionsThatClangDoesNotEmitGiveTheSpecifiedResults(Context context) {
        check(context, "arithmetic.spvasm");
        check(context, "pointers.spvasm");
        check(context, "specialized.spvasm");
    }
}

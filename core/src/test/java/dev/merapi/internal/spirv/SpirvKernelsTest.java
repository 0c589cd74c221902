package dev.merapi.internal.spirv;

import static org.assertj.core.api.Assertions.assertThat;

import dev.merapi.runtime.Context;
import dev.merapi.runtime.Program;
import dev.merapi.testing.OnEveryDevice;
import java.util.ArrayList;
import java.util.List;

/** Runs each test kernel, at -O0 and -O2, and compares its buffers as its launch line says: most with PoCL's. */
class SpirvKernelsTest {
    private static void check(Context context, String source) {
        List<String> problems = new ArrayList<>();
        assertThat(Corpus.launches(source)).isNotEmpty();
        for (String module : Corpus.modules(source)) {
            try (Program program = context.loadProgram(Corpus.module(module))) {
                for (Launch launch : Corpus.launches(source))
                    problems.addAll(launch.problems(module, launch.run(context, program)));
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
    void instructionsThatClangDoesNotEmitGiveTheSpecifiedResults(Context context) {
        check(context, "arithmetic.spvasm");
        check(context, "pointers.spvasm");
        check(context, "specialized.spvasm");
    }
}

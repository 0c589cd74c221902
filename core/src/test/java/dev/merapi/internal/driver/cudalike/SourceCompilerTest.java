package dev.merapi.internal.driver.cudalike;

import static dev.merapi.error.ErrorCode.BUILD_FAILED;
import static dev.merapi.testing.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.merapi.error.ErrorCode;
import dev.merapi.internal.driver.Tools;
import dev.merapi.internal.driver.ffi.NativeLibrary;
import dev.merapi.internal.driver.hip.HipDriver;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The real compilers, which need no card. */
class SourceCompilerTest {
    private static final String SOURCE =
            "__device__ int bias; template <class T> __global__ void scale(T* a) { *a += bias; }";

    private static void check(SourceCompiler compiler) {
        SourceCompiler.Output output = compiler.compile(SOURCE, List.of(), "scale<int>");
        assertThat(output.symbol()).isEqualTo("_Z5scaleIiEvPT_");
        assertThat(Elf.of(output.binary()).variables()).contains("bias");
        assertThat(compiler.compile(SOURCE, List.of(), "&bias").symbol()).isEqualTo("bias");
        assertRefused(BUILD_FAILED, () -> compiler.compile(SOURCE, List.of(), "absent"), "absent");
        assertRefused(
                BUILD_FAILED,
                () -> compiler.compile("\uFEFF__global__ void k() {\r\n undeclared(); }", List.of()),
                "CompileProgram",
                "undeclared",
                "1 error");
        assertRefused(BUILD_FAILED, () -> compiler.compile("a\0b\0", List.of()), "NUL");
    }

    @Test
    void nvrtcMakesATemplatesInstanceByName() {
        List<String> file = List.of(Tools.setting("MERAPI_TEST_CUDA_LIBRARIES") + "/libnvrtc.so.13");
        check(new SourceCompiler(
                Flavor.CUDA,
                new NativeLibrary.Search(file, file, List.of(), "").open(ErrorCode.UNSUPPORTED_FEATURE),
                "--gpu-architecture=sm_90"));
    }

    @Test
    void hiprtcMakesATemplatesInstanceByName() {
        Tools.setting("ROCM_PATH");
        Tools.java(Map.of(), CheckHiprtc.class);
    }

    /** In a JVM of its own: conda-forge's hiprtc and PoCL share one LLVM, which aborts if both use it. */
    static final class CheckHiprtc {
        public static void main(String[] arguments) {
            check(HipDriver.compiler("gfx1100"));
        }
    }
}

package dev.merapi.internal.driver.cudalike;

import static org.assertj.core.api.Assertions.assertThat;

import dev.merapi.internal.driver.FakeDrivers;
import dev.merapi.internal.driver.HeaderCheck;
import dev.merapi.internal.driver.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BindingsTest {
    @TempDir
    Path folder;

    private static HeaderCheck tables(Flavor flavor) {
        HeaderCheck check = new HeaderCheck();
        for (DriverCall call : DriverCall.values()) check.function(call.symbol(flavor), call.arity());
        for (SourceCompiler.Step step : SourceCompiler.Step.values()) check.function(step.symbol(flavor), step.arity);
        for (DriverConstant constant : DriverConstant.values())
            check.constant(constant.expression(flavor), constant.value(flavor));
        return check;
    }

    @Test
    void cudaTablesAgreeWithTheRealHeadersAndLibraries() throws IOException {
        String libraries = Tools.setting("MERAPI_TEST_CUDA_LIBRARIES");
        Files.copy(Path.of(libraries, "stubs/libcuda.so"), folder.resolve("libcuda.so.1"));
        // The macro makes the header declare each exported symbol, where it would redirect old names to new ones.
        tables(Flavor.CUDA)
                .run(
                        folder,
                        "#define __CUDA_API_VERSION_INTERNAL\n#include <cuda.h>\n#include <nvrtc.h>",
                        "-I" + Tools.setting("MERAPI_TEST_CUDA_HEADERS"),
                        folder + "/libcuda.so.1",
                        libraries + "/libnvrtc.so.13",
                        "-Wl,-rpath," + folder + ":" + libraries);
    }

    @Test
    void hipTablesAgreeWithTheRealHeadersAndLibraries() throws IOException {
        String libraries = Tools.setting("ROCM_PATH") + "/lib";
        tables(Flavor.HIP)
                .run(
                        folder,
                        "#define __HIP_PLATFORM_AMD__\n#include <hip/hip_runtime_api.h>\n#include <hip/hiprtc.h>",
                        "-I" + Tools.setting("MERAPI_TEST_HIP_HEADERS"),
                        libraries + "/libamdhip64.so.6",
                        libraries + "/libhiprtc.so.6",
                        "-Wl,-rpath," + libraries);
    }

    @Test
    void theStandInForHipDefinesEveryFunctionThatIsBound() {
        FakeDrivers.hip(folder);
        List<String> defined = Tools.run("nm", "-D", "--defined-only", "-j", folder.resolve("lib/libhiprtc.so.6"))
                .lines()
                .toList();
        assertThat(Stream.concat(
                                Stream.of(DriverCall.values()).map(call -> call.symbol(Flavor.HIP)),
                                Stream.of(SourceCompiler.Step.values()).map(step -> step.symbol(Flavor.HIP)))
                        .filter(symbol -> !symbol.isEmpty()))
                .isSubsetOf(defined);
    }
}

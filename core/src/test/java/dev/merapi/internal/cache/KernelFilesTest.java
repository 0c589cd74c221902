package dev.merapi.internal.cache;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.merapi.internal.artifact.SourceCode;
import dev.merapi.internal.artifact.Targets;
import dev.merapi.internal.compile.KernelSource;
import dev.merapi.internal.driver.Tools;
import dev.merapi.internal.spirv.SpirvKernel;
import dev.merapi.internal.spirv.SpirvProgram;
import dev.merapi.kernel.DevicePtr;
import dev.merapi.runtime.Context;
import dev.merapi.runtime.Device;
import dev.merapi.runtime.Grid;
import dev.merapi.runtime.Kernel;
import dev.merapi.runtime.MemoryKind;
import dev.merapi.runtime.Program;
import dev.merapi.testing.OnEveryDevice;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What one process leaves in the disk cache for the next. */
class KernelFilesTest {
    private static final Path RESOURCES = Path.of("src", "test", "resources");

    @TempDir
    Path folder;

    private String child(Class<?> main, String... arguments) {
        return Tools.java(
                Map.of(
                        "MERAPI_CACHE",
                        folder.resolve("cache").toString(),
                        "LD_PRELOAD",
                        System.getProperty("java.home") + "/lib/libjsig.so"),
                main,
                arguments);
    }

    /** Takes a SPIR-V kernel to the cache as the cuda back end does, with a stand-in for the driver's compiler. */
    static final class Build {
        public static void main(String[] targets) throws IOException {
            byte[] module = Files.readAllBytes(RESOURCES.resolve("runtime/arguments.spv"));
            SpirvKernel kernel =
                    SpirvProgram.load(List.of(module), Map.of(), List.of()).kernel("mixed");
            String ptx = ((SourceCode) new KernelSource.Spirv(kernel)
                            .compile(Targets.nvidia(90))
                            .code())
                    .text();
            for (String target : targets) {
                byte[] binary = VendorBinaries.of(target, List.of(), ptx, () -> {
                    System.out.println("built for " + target);
                    return target.getBytes(UTF_8);
                });
                System.out.println("got " + new String(binary, UTF_8));
            }
        }
    }

    @Test
    void aSecondProcessBuildsAgainOnlyForAnotherTarget() {
        assertThat(child(Build.class, "old").lines()).containsSequence("built for old", "got old");
        assertThat(child(Build.class, "new", "old").lines()).containsSequence("built for new", "got new", "got old");
    }

    /** Runs a SPIR-V kernel, and prints how many entries its compile wrote. */
    static final class Run {
        public static void main(String[] id) throws IOException {
            try (Context context = Context.open(Device.named(id[0]));
                    Program program =
                            context.loadProgram(Files.readAllBytes(RESOURCES.resolve("acceptance/fill.spv")))) {
                Set<List<Object>> before = entries();
                Kernel fill = program.kernel("fill");
                Set<List<Object>> written = entries();
                written.removeAll(before);
                DevicePtr<Integer> out =
                        context.allocate(int.class, 1, MemoryKind.DEVICE).pointer();
                context.queue().launch(Grid.of(1), fill.withArgument(0, out).withArgument(1, 42));
                System.out.println("wrote " + written.size() + ", result " + out.get(0));
            }
        }

        /** An entry that is built again is a new file under the old name. */
        private static Set<List<Object>> entries() throws IOException {
            Path cache = Path.of(System.getenv("MERAPI_CACHE"));
            Set<List<Object>> entries = new HashSet<>();
            if (!Files.exists(cache)) return entries;
            try (Stream<Path> files = Files.list(cache)) {
                for (Path file : files.toList())
                    entries.add(List.of(
                            file,
                            Files.readAttributes(file, BasicFileAttributes.class)
                                    .fileKey()));
            }
            return entries;
        }
    }

    @OnEveryDevice
    void aSecondProcessRunsASpirvKernelFromTheCache(Device device) {
        // Merapi's artifact, and for a GPU also what the vendor's compiler makes of it.
        int entries = device.isGpu() ? 2 : 1;
        assertThat(child(Run.class, device.id())).contains("wrote " + entries + ", result 42");
        assertThat(child(Run.class, device.id())).contains("wrote 0, result 42");
    }
}

package dev.merapi.internal.startup;

import static org.assertj.core.api.Assertions.assertThat;

import dev.merapi.internal.driver.Tools;
import dev.merapi.internal.startup.Startup.Chore;
import dev.merapi.runtime.Context;
import dev.merapi.runtime.Device;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StartupTest {
    private static final String MANY_CORES = "-XX:ActiveProcessorCount=16";

    @TempDir
    Path folder;

    /** On their own threads the chores fail in silence. */
    static final class PerformAll {
        public static void main(String[] arguments) {
            for (Chore chore : Chore.values()) chore.perform();
        }
    }

    private List<String> classesThatTheChoresLoad() {
        Map<String, String> variables =
                Map.of("JAVA_TOOL_OPTIONS", "-Xlog:class+load::none", "MERAPI_CACHE", folder.toString());
        return Tools.java(variables, PerformAll.class)
                .lines()
                .map(line -> line.split(" ", 2)[0].replace("dev.merapi.internal.", ""))
                .toList();
    }

    @Test
    void withEntriesInTheCacheTheChoresLoadAllButTheCompiler() throws IOException {
        Files.createFile(folder.resolve("0123456789abcdef.kernel"));
        assertThat(classesThatTheChoresLoad())
                .contains("primitive.tuned.TunedPrimitives", "bytecode.capture.Transcript", "startup.IdleDevice")
                .noneMatch(name -> name.matches("(ir|emit|spirv|bytecode\\.(function|interpret|library|value))\\..*"));
    }

    @Test
    void withAnEmptyCacheTheChoresLoadTheCompilerAndStoreNothing() {
        assertThat(classesThatTheChoresLoad()).contains("emit.ptx.PtxEmitter");
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void noProfileShowsTheChores() throws IOException {
        Path trace = folder.resolve("trace.json");
        Tools.java(Map.of("MERAPI_TRACE", trace.toString()), PerformAll.class);
        assertThat(Files.exists(trace) ? Files.readString(trace) : "").doesNotContain("idle");
    }

    @Test
    void everyPreloadedPackageExists() {
        assertThat(Stream.concat(Preloader.RUNTIME.stream(), Preloader.ALGORITHMS.stream()))
                .noneMatch(name -> Preloader.classesIn(List.of(name)).isEmpty());
    }

    /** Opens its context while its own class is being initialized, and prints how the chores' threads were. */
    static final class OpenEarly {
        private static final Context CONTEXT = Context.open(Device.named("cpu"));

        public static void main(String[] arguments) throws InterruptedException {
            for (Thread thread : Thread.getAllStackTraces().keySet()) {
                if (!thread.getName().equals("merapi-startup")) continue;
                if (!thread.isDaemon()) System.out.println("it would keep the JVM alive");
                thread.join();
            }
            CONTEXT.close();
            System.out.println("done");
        }
    }

    @Test
    void theChoresEndAndLeaveNoTraceInTheOutputOrTheProfile() throws IOException {
        Path trace = folder.resolve("trace.json");
        String output =
                Tools.java(Map.of("JAVA_TOOL_OPTIONS", MANY_CORES, "MERAPI_TRACE", trace.toString()), OpenEarly.class);
        assertThat(output.lines().filter(line -> !line.contains(MANY_CORES))).containsExactly("done");
        assertThat(Files.readString(trace)).contains("CPU").doesNotContain("idle");
    }
}

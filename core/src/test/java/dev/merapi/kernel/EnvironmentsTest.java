package dev.merapi.kernel;

import static org.assertj.core.api.Assertions.assertThat;

import dev.merapi.runtime.Context;
import dev.merapi.runtime.Device;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import jdk.jfr.consumer.RecordingFile;
import org.jacoco.agent.rt.RT;
import org.jacoco.core.instr.Instrumenter;
import org.jacoco.core.runtime.OfflineInstrumentationAccessGenerator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Lambdas are found wherever Java code comes from. The front end is the same for all devices, so these use the CPU. */
class EnvironmentsTest {
    private static final String SHAPES = """
            package app;
            public interface Shapes {
                record Square(int side) {}
                static int area(Object shape) {
                    return shape instanceof Square(int side) && side > 0 ? side * side : 0;
                }
            }
            """;
    private static final String MAIN = """
            package app;
            import dev.merapi.runtime.*;
            public class Main {
                public static int compute(Context context, int extra) {
                    var out = context.allocate(int.class, 4, MemoryKind.DEVICE).pointer();
                    context.queue().launch(Grid.of(4), t -> out.set(
                            t.globalIndex(), Shapes.area(new Shapes.Square((int) t.globalIndex())) + extra));
                    return out.get(3);
                }
                public static void main(String[] arguments) {
                    try (Context context = Context.open()) {
                        System.out.println("result " + compute(context, 33));
                    }
                }
            }
            """;
    private static final String MERAPI = home(Context.class);

    @TempDir
    Path folder;

    private static String home(Class<?> type) {
        return Path.of(java.net.URI.create(
                        type.getProtectionDomain().getCodeSource().getLocation().toString()))
                .toString();
    }

    private static String path(Object... entries) {
        return Arrays.stream(entries).map(Object::toString).collect(Collectors.joining(File.pathSeparator));
    }

    private String write(String name, String text) throws IOException {
        Files.createDirectories(folder.resolve(name).getParent());
        return Files.writeString(folder.resolve(name), text).toString();
    }

    private Path compile(String... options) throws IOException {
        Path classes = folder.resolve("classes");
        List<String> arguments = new ArrayList<>(List.of("-proc:none", "-d", classes.toString()));
        arguments.addAll(List.of(options));
        arguments.addAll(List.of(write("app/Main.java", MAIN), write("app/Shapes.java", SHAPES)));
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments.toArray(String[]::new)))
                .isZero();
        return classes;
    }

    /** Runs a tool of this JDK, and gives all that it prints. */
    private String run(String tool, String... arguments) throws Exception {
        List<String> command = new ArrayList<>(
                List.of(Path.of(System.getProperty("java.home"), "bin", tool).toString()));
        command.addAll(List.of(arguments));
        Path log = folder.resolve("log");
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile());
        builder.environment().put("MERAPI_DEVICE", "cpu");
        builder.environment().put("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC");
        Process process = builder.start();
        try {
            assertThat(process.waitFor(2, TimeUnit.MINUTES)).isTrue();
        } finally {
            process.destroyForcibly();
        }
        return Files.readString(log);
    }

    @Test
    void theSourceLauncherRunsAProgramOfSeveralFiles() throws Exception {
        write("app/Shapes.java", SHAPES);
        assertThat(run("java", "-cp", MERAPI, write("app/Main.java", MAIN))).contains("result 42");
    }

    @Test
    void aNamedModuleIsToldWhichLineToAddAndThenWorks() throws Exception {
        String line = "opens app to dev.merapi;";
        Path classes = compile("-p", MERAPI, write("module-info.java", "module app { requires dev.merapi; }"));
        assertThat(run("java", "-p", path(MERAPI, classes), "-m", "app/app.Main"))
                .contains("ComputeException", line);
        compile("-p", MERAPI, write("module-info.java", "module app { requires dev.merapi; " + line + " }"));
        assertThat(run("java", "-p", path(MERAPI, classes), "-m", "app/app.Main"))
                .contains("result 42");
    }

    private Path compileModule() throws IOException {
        return compile("-p", MERAPI, write("module-info.java", "module app { requires dev.merapi; opens app; }"));
    }

    @Test
    void theBaseModuleIsEnough() throws Exception {
        String both = path(MERAPI, compileModule());
        assertThat(run("java", "--limit-modules", "java.base", "-cp", both, "app.Main"))
                .contains("result 42");
        assertThat(run("java", "--limit-modules", "app", "-Dmerapi.device=sim", "-p", both, "-m", "app/app.Main"))
                .contains("result 42");
    }

    @Test
    void aModuleThatDoesNotAskForFlightRecorderStillGetsItsEvents() throws Exception {
        String both = path(MERAPI, compileModule());
        run(
                "java",
                "-XX:StartFlightRecording:filename=run.jfr,settings=none,+dev.merapi.Compile#enabled=true",
                "-p",
                both,
                "-m",
                "app/app.Main");
        assertThat(RecordingFile.readAllEvents(folder.resolve("run.jfr")))
                .anyMatch(event -> event.getEventType().getName().equals("dev.merapi.Compile"));
    }

    @Test
    void jshellRunsLambdasOverItsVariablesAndMethods() throws Exception {
        String script = write("script.jsh", """
                import dev.merapi.runtime.*;
                var context = Context.open();
                var out = context.allocate(int.class, 4, MemoryKind.DEVICE).pointer();
                int extra = 33;
                int f(long i) { return (int) (i * i); }
                void show() {
                    context.queue().launch(Grid.of(4), t -> out.set(t.globalIndex(), f(t.globalIndex()) + extra));
                    System.out.println("result " + out.get(3));
                }
                show();
                extra = 100;
                show();
                int f(long i) { return (int) (i * i * i); }
                show();
                /exit
                """);
        assertThat(run("jshell", "-J-Djava.util.prefs.userRoot=" + folder, "--class-path", MERAPI, script))
                .containsSubsequence("result 42", "result 109", "result 127");
    }

    @Test
    void aChildClassLoaderSuppliesItsOwnClassFiles() throws Exception {
        URL[] classes = {compile("-cp", MERAPI).toUri().toURL()};
        try (URLClassLoader loader = new URLClassLoader(classes, Context.class.getClassLoader());
                Context context = Context.open(Device.named("cpu"))) {
            assertThat(loader.loadClass("app.Main")
                            .getMethod("compute", Context.class, int.class)
                            .invoke(null, context, 33))
                    .isEqualTo(42);
        }
    }

    @Test
    void jacocosAgentDoesNotDisturb() throws Exception {
        String classPath = path(MERAPI, compile("-cp", MERAPI));
        assertThat(run("java", "-javaagent:" + home(RT.class), "-cp", classPath, "app.Main"))
                .contains("result 42");
        assertThat(folder.resolve("jacoco.exec")).isNotEmptyFile();
    }

    @Test
    void jacocosProbesInClassFilesAreLeftOut() throws Exception {
        Path classes = compile("-cp", MERAPI);
        Instrumenter instrumenter = new Instrumenter(new OfflineInstrumentationAccessGenerator());
        try (Stream<Path> files = Files.list(classes.resolve("app"))) {
            for (Path file : files.toList())
                Files.write(file, instrumenter.instrument(Files.readAllBytes(file), file.toString()));
        }
        assertThat(run("java", "-cp", path(MERAPI, classes, home(RT.class)), "app.Main"))
                .contains("result 42");
        assertThat(folder.resolve("jacoco.exec")).isNotEmptyFile();
    }
}

package dev.merapi.internal.driver;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** The vendors' headers and programs that the drivers' tests use. A missing one skips a test, but fails it in CI. */
public final class Tools {
    private Tools() {}

    /** The value of an environment variable. */
    public static String setting(String variable) {
        String value = System.getenv(variable);
        require(value != null, variable + " is not set");
        return value;
    }

    public static void require(boolean present, String otherwise) {
        if ("true".equals(System.getenv("CI")))
            assertThat(present).as(otherwise).isTrue();
        assumeTrue(present, otherwise);
    }

    /** Runs a program of the PATH, which must succeed, and gives all that it printed. */
    public static String run(Object... command) {
        String name = command[0].toString();
        require(
                name.contains("/")
                        || Stream.of(System.getenv("PATH").split(File.pathSeparator, -1))
                                .anyMatch(folder -> new File(folder, name).canExecute()),
                name + " is not on the PATH");
        return run(new ProcessBuilder(Stream.of(command).map(Object::toString).toList()));
    }

    /** Runs a class in a JVM of its own, which has these variables and no preloaded library or chosen device. */
    public static String java(Map<String, String> environment, Class<?> main, String... arguments) {
        ProcessBuilder builder = new ProcessBuilder(
                System.getProperty("java.home") + "/bin/java",
                "--enable-native-access=ALL-UNNAMED",
                "-XX:-CreateCoredumpOnCrash",
                "-XX:ErrorFile=" + System.getProperty("java.io.tmpdir") + "/hs_err_%p.log",
                "-cp",
                System.getProperty("java.class.path") + File.pathSeparator + System.getProperty("jdk.module.path", ""),
                main.getName());
        builder.command().addAll(List.of(arguments));
        builder.environment().keySet().removeAll(Set.of("LD_PRELOAD", "MERAPI_DEVICE"));
        builder.environment().putAll(environment);
        return run(builder);
    }

    private static String run(ProcessBuilder builder) {
        try {
            Path log = Files.createTempFile("merapi", ".log");
            Process process = builder.redirectErrorStream(true)
                    .redirectOutput(log.toFile())
                    .start();
            boolean ended = process.waitFor(3, TimeUnit.MINUTES);
            process.destroyForcibly();
            String output = new String(Files.readAllBytes(log), StandardCharsets.UTF_8);
            Files.delete(log);
            assertThat(ended && process.exitValue() == 0)
                    .as("%s failed:%n%s", builder.command().getFirst(), output)
                    .isTrue();
            return output;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }
}

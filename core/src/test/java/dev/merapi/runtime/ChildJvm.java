package dev.merapi.runtime;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.File;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** A finished run of another JVM, which has Merapi and these tests on its class path. */
record ChildJvm(int status, String output) {
    private static final long LIMIT_SECONDS = 600;

    static String locationOf(Class<?> type) throws URISyntaxException {
        return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI())
                .toString();
    }

    /** Runs with the folder on the class path too. A variable whose value is empty is unset. */
    static ChildJvm run(Path folder, Map<String, String> variables, String... arguments) throws Exception {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-cp",
                String.join(
                        File.pathSeparator,
                        locationOf(Context.class),
                        locationOf(ChildJvm.class),
                        folder.toString(),
                        System.getProperty("java.class.path"))));
        command.addAll(List.of(arguments));
        Path log = Files.createTempFile(folder, "child", ".log");
        ProcessBuilder builder =
                new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile());
        builder.environment().putAll(variables);
        builder.environment().values().removeIf(String::isEmpty);
        Process child = builder.start();
        try {
            assertTrue(child.waitFor(LIMIT_SECONDS, TimeUnit.SECONDS), "the child JVM did not end");
            return new ChildJvm(child.exitValue(), Files.readString(log));
        } finally {
            child.destroyForcibly();
        }
    }
}

package dev.merapi.cli;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Hands a program to the JDK's source launcher, in a JVM of its own. */
final class ProgramJvm {
    /** What Merapi, and then Arrow's allocator, ask of the JVM. */
    private static final List<String> JVM_OPTIONS = List.of(
            "--enable-native-access=ALL-UNNAMED",
            "--add-opens=java.base/java.nio=ALL-UNNAMED",
            "--sun-misc-unsafe-memory-access=allow");

    private ProgramJvm() {}

    static ProcessBuilder of(Path file, List<String> jvmOptions, List<String> arguments) throws IOException {
        Mistake.unlessFile(file);
        try (InputStream source = Files.newInputStream(file)) {
            if (Arrays.equals(source.readNBytes(3), "\uFEFF".getBytes(StandardCharsets.UTF_8)))
                throw new Mistake(
                        file + " starts with a byte-order mark, which Java's compiler refuses; save it without one");
        }
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(JVM_OPTIONS);
        command.addAll(jvmOptions);
        command.addAll(List.of("--class-path", System.getProperty("java.class.path")));
        command.addAll(List.of(
                "--source",
                String.valueOf(Runtime.version().feature()),
                file.toAbsolutePath().toString()));
        command.addAll(arguments);
        return new ProcessBuilder(command).inheritIO();
    }

    /** The program ends with this JVM at the latest. */
    static Process start(ProcessBuilder builder) throws IOException {
        Process program = builder.start();
        Runtime.getRuntime().addShutdownHook(new Thread(program::destroy));
        return program;
    }
}

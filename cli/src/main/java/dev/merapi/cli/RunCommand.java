package dev.merapi.cli;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Hands a program to the JDK's source launcher, in a JVM of its own. */
@Command(name = "run", description = "Runs a single-file Java program with Merapi and Arrow on its class path.")
final class RunCommand implements Callable<Integer> {
    /** What Merapi, and then Arrow's allocator, ask of the JVM. */
    private static final List<String> JVM_OPTIONS = List.of(
            "--enable-native-access=ALL-UNNAMED",
            "--add-opens=java.base/java.nio=ALL-UNNAMED",
            "--sun-misc-unsafe-memory-access=allow");

    @Mixin
    private DeviceOption device = new DeviceOption();

    @Option(names = "-J", paramLabel = "OPTION", description = "An option for the program's JVM, as in -J-Xmx8g.")
    private List<String> jvmOptions = new ArrayList<>();

    @Parameters(index = "0", paramLabel = "FILE", description = "The program's source.")
    private Path file = Path.of("");

    @Parameters(index = "1..*", paramLabel = "ARGUMENT", description = "Passed to the program as it is.")
    private List<String> arguments = new ArrayList<>();

    @Override
    public Integer call() throws IOException, InterruptedException {
        Mistake.unlessFile(file);
        try (InputStream source = Files.newInputStream(file)) {
            if (Arrays.equals(source.readNBytes(3), "\uFEFF".getBytes(StandardCharsets.UTF_8)))
                throw new Mistake(
                        file + " starts with a byte-order mark, which Java's compiler refuses; save it without one");
        }
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(JVM_OPTIONS);
        // Finding the device here makes a wrong name one line, where the program would end in a stack trace.
        device.named().ifPresent(found -> command.add("-Dmerapi.device=" + found.id()));
        command.addAll(jvmOptions);
        command.addAll(List.of("--class-path", System.getProperty("java.class.path")));
        command.addAll(List.of(
                "--source",
                String.valueOf(Runtime.version().feature()),
                file.toAbsolutePath().toString()));
        command.addAll(arguments);
        Process program = new ProcessBuilder(command).inheritIO().start();
        Runtime.getRuntime().addShutdownHook(new Thread(program::destroy));
        return program.waitFor();
    }
}

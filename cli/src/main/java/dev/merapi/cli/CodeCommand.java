package dev.merapi.cli;

import dev.merapi.error.ComputeException;
import dev.merapi.internal.artifact.Target;
import dev.merapi.internal.artifact.Targets;
import dev.merapi.internal.compile.KernelSource;
import dev.merapi.internal.spirv.SpirvKernel;
import dev.merapi.internal.spirv.SpirvProgram;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Prints what Merapi's compiler makes of a file's kernels. */
@Command(
        name = "code",
        description =
                "Prints the PTX, HIP C++ or OpenCL C of a Java program's lambdas or a SPIR-V module's kernels. This needs no GPU.")
final class CodeCommand implements Callable<Integer> {
    /** A dump's file is named by the process, the compile's number, the kernel and the target. */
    private static final Pattern DUMPED = Pattern.compile("\\d+-(\\d+)-(\\w*)\\..*");

    @Spec
    private CommandSpec spec = CommandSpec.create();

    @Option(
            names = "--target",
            required = true,
            paramLabel = "NAME",
            description = "An NVIDIA architecture such as sm_90, an AMD one such as gfx942, or opencl.")
    private String targetName = "";

    @Option(
            names = "--kernel",
            paramLabel = "TEXT",
            description = "Prints only the kernels whose heading has this text, such as Main.java:12.")
    private String only = "";

    @Option(
            names = "--tuned",
            description =
                    "Runs a program on the simulator, which is slow but gives the algorithms' kernels as cuda has them.")
    private boolean tuned;

    @Parameters(index = "0", paramLabel = "FILE", description = "A single-file program, which runs on cpu; or SPIR-V.")
    private Path file = Path.of("");

    @Parameters(index = "1..*", paramLabel = "ARGUMENT", description = "Passed to the program as it is.")
    private List<String> arguments = new ArrayList<>();

    private final List<String> seen = new ArrayList<>();
    private int printed;

    @Override
    public Integer call() throws IOException, InterruptedException {
        Target target;
        try {
            target = Targets.named(targetName);
        } catch (ComputeException e) {
            throw new ParameterException(spec.commandLine(), e.getMessage());
        }
        byte[] bytes = KernelFile.read(file);
        int status = 0;
        if (SpirvProgram.recognizes(bytes)) {
            for (SpirvKernel kernel : KernelFile.kernelsOf(KernelFile.spirv(bytes))) {
                if (wants(kernel.name())) print(kernel.name(), new KernelSource.Spirv(kernel).text(target));
            }
        } else {
            // A script for the source launcher may have no extension.
            if (!String.valueOf(file.getFileName()).matches("(?i)[^.]*|.*\\.java"))
                throw new Mistake(file + " is neither SPIR-V nor a Java program");
            status = printProgram(target);
        }
        if (printed > 0 || status != 0) return status;
        throw new Mistake(
                seen.isEmpty() ? file + " has no kernel" : file + " has no kernel '" + only + "', only " + seen);
    }

    private int printProgram(Target target) throws IOException, InterruptedException {
        Path dump = Files.createTempDirectory("merapi");
        try {
            String device = !tuned ? "cpu" : target.warpSize() == 64 ? "sim:64" : "sim";
            List<String> options = List.of(
                    "-Dmerapi.device=" + device, "-Dmerapi.dump=" + dump, "-Dmerapi.dump.targets=" + target.name());
            Process program = ProgramJvm.start(
                    ProgramJvm.of(file, options, arguments).redirectOutput(ProcessBuilder.Redirect.PIPE));
            // The output is for the code alone.
            program.inputReader().transferTo(spec.commandLine().getErr());
            spec.commandLine().getErr().flush();
            int status = program.waitFor();
            printDumps(dump, "." + target.language().extension());
            return status;
        } finally {
            for (Path each : filesIn(dump)) Files.delete(each);
            Files.delete(dump);
        }
    }

    private void printDumps(Path dump, String extension) throws IOException {
        Map<Integer, Map.Entry<String, Path>> byNumber = new TreeMap<>();
        for (Path each : filesIn(dump)) {
            Matcher name = DUMPED.matcher(each.getFileName().toString());
            if (name.matches() && name.group().endsWith(extension))
                byNumber.put(Integer.parseInt(name.group(1)), Map.entry(name.group(2), each));
        }
        for (Map.Entry<String, Path> kernel : byNumber.values()) {
            if (wants(kernel.getKey())) print(kernel.getKey(), Files.readString(kernel.getValue()));
        }
    }

    private static List<Path> filesIn(Path folder) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.toList();
        }
    }

    private boolean wants(String kernel) {
        seen.add(kernel);
        return plain(kernel).contains(plain(only));
    }

    /** As the dumps have it, and safe in a comment. */
    private static String plain(String name) {
        return name.replaceAll("[^A-Za-z0-9]+", "_");
    }

    private void print(String kernel, String code) {
        PrintWriter out = spec.commandLine().getOut();
        out.println("// kernel " + ++printed + ": " + plain(kernel));
        out.println(code);
    }
}

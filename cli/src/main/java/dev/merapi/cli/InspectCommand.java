package dev.merapi.cli;

import dev.merapi.internal.artifact.Targets;
import dev.merapi.internal.compile.KernelSource;
import dev.merapi.internal.spirv.SpirvKernel;
import dev.merapi.internal.spirv.SpirvProgram;
import dev.merapi.runtime.Context;
import dev.merapi.runtime.Kernel;
import dev.merapi.runtime.Program;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Describes a file of kernels. */
@Command(
        name = "inspect",
        description = "Shows the kernels of a SPIR-V or PTX file, their arguments and their occupancy.")
final class InspectCommand implements Callable<Integer> {

    @Spec
    private CommandSpec spec = CommandSpec.create();

    @Mixin
    private DeviceOption device = new DeviceOption();

    @Option(names = "--kernel", paramLabel = "NAME", description = "Shows only this kernel.")
    private @Nullable String only;

    @Option(names = "--ptx", description = "Prints a SPIR-V kernel as PTX instead. This needs no GPU.")
    private boolean ptx;

    @Option(
            names = "--sm",
            paramLabel = "N",
            description = "The compute capability for --ptx (default: ${DEFAULT-VALUE}).")
    private int sm = 90;

    @Parameters(paramLabel = "FILE", description = "A SPIR-V module or PTX text.")
    private Path file = Path.of("");

    @Override
    public Integer call() throws IOException {
        byte[] bytes = KernelFile.read(file);
        Map<String, List<String>> kernels = KernelFile.signatures(file, bytes);
        if (kernels.isEmpty()) throw new Mistake(file + " has no kernel");
        if (only != null) {
            if (!kernels.containsKey(only))
                throw new Mistake(file + " has no kernel '" + only + "', only " + kernels.keySet());
            kernels.keySet().retainAll(Set.of(only));
        }
        PrintWriter out = spec.commandLine().getOut();
        if (ptx) out.println(translate(bytes, kernels.keySet()));
        else describe(bytes, kernels, out);
        return 0;
    }

    private String translate(byte[] bytes, Set<String> names) {
        if (!SpirvProgram.recognizes(bytes)) throw new Mistake(file + " is PTX already");
        if (sm < Targets.OLDEST_SM)
            throw new ParameterException(
                    spec.commandLine(),
                    "--sm is " + sm + ", and the oldest that Merapi supports is " + Targets.OLDEST_SM);
        if (names.size() > 1)
            throw new Mistake("each kernel is a PTX module of its own; choose one of " + names + " with --kernel");
        SpirvKernel kernel = Objects.requireNonNull(
                KernelFile.spirv(bytes).kernel(names.iterator().next()));
        return new KernelSource.Spirv(kernel).text(Targets.nvidia(sm));
    }

    private void describe(byte[] bytes, Map<String, List<String>> kernels, PrintWriter out) {
        try (Context context = Context.open(device.device())) {
            boolean runs =
                    SpirvProgram.recognizes(bytes) || context.device().id().startsWith("cuda");
            Program program = runs ? context.loadProgram(bytes) : null;
            out.println(
                    runs
                            ? "Occupancy is for " + context.device().name() + "."
                            : "The occupancy of PTX needs a cuda device.");
            kernels.forEach((name, arguments) -> {
                out.printf("%nkernel %s%n", name);
                for (int i = 0; i < arguments.size(); i++) out.println("  argument " + i + ": " + arguments.get(i));
                if (program != null) printOccupancy(program.kernel(name), out);
            });
        }
    }

    private static void printOccupancy(Kernel kernel, PrintWriter out) {
        if (kernel.registers() > 0) out.println("  registers: " + kernel.registers());
        out.println("  static shared bytes: " + kernel.staticSharedBytes());
        out.println("  largest block: " + kernel.maxBlockSize());
        int best = kernel.suggestBlockSize().blockSize();
        out.println("  suggested block: " + best + ", with " + kernel.activeBlocksPerUnit(best, 0)
                + " active on each unit");
    }
}

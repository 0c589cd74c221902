package dev.merapi.cli;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.merapi.internal.compile.LaneSettings;
import dev.merapi.runtime.BackEnd;
import dev.merapi.runtime.Device;
import dev.merapi.runtime.Feature;
import dev.merapi.runtime.MemoryKind;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Lists what this machine can run kernels on. */
@Command(name = "devices", description = "Lists the devices, and why a back end is unusable and what to do about it.")
final class DevicesCommand implements Callable<Integer> {
    record BackEndFacts(
            String name,
            List<DeviceFacts> devices,
            @Nullable String problem,
            List<String> leftOut) {}

    record DeviceFacts(
            String id,
            String name,
            boolean gpu,
            int units,
            int warpSize,
            int maxBlockSize,
            int sharedBytesPerBlock,
            long totalBytes,
            List<MemoryKind> memoryKinds,
            List<Feature> features) {
        static DeviceFacts of(Device device) {
            return new DeviceFacts(
                    device.id(),
                    device.name(),
                    device.isGpu(),
                    device.units(),
                    device.warpSize(),
                    device.maxBlockSize(),
                    device.sharedBytesPerBlock(),
                    device.totalBytes(),
                    Stream.of(MemoryKind.values()).filter(device::supports).toList(),
                    Stream.of(Feature.values()).filter(device::supports).toList());
        }
    }

    @Spec
    private CommandSpec spec = CommandSpec.create();

    @Option(names = "--json", description = "Prints all that is known of each back end, as JSON.")
    private boolean json;

    @Override
    public Integer call() throws IOException {
        List<BackEndFacts> backEnds = BackEnd.all().stream()
                .map(backEnd -> new BackEndFacts(
                        backEnd.name(),
                        backEnd.devices().stream().map(DeviceFacts::of).toList(),
                        backEnd.problem().orElse(null),
                        backEnd.leftOut()))
                .toList();
        PrintWriter out = spec.commandLine().getOut();
        if (json)
            out.println(new ObjectMapper().writerWithDefaultPrettyPrinter().writeValueAsString(backEnds));
        else printTable(backEnds, out);
        return 0;
    }

    private static void printTable(List<BackEndFacts> backEnds, PrintWriter out) {
        String row = "%-9s %5s %4s %10s  %s%n";
        out.printf(Locale.ROOT, row, "ID", "UNITS", "WARP", "MEMORY", "NAME");
        for (BackEndFacts backEnd : backEnds) {
            for (DeviceFacts device : backEnd.devices()) {
                String memory = String.format(Locale.ROOT, "%.1f GiB", device.totalBytes() / 0x1p30);
                out.printf(Locale.ROOT, row, device.id(), device.units(), device.warpSize(), memory, device.name());
            }
        }
        for (BackEndFacts backEnd : backEnds) {
            if (backEnd.problem() != null) out.printf("%n%s is unusable: %s%n", backEnd.name(), backEnd.problem());
            for (String device : backEnd.leftOut()) out.printf("%n%s leaves out %s%n", backEnd.name(), device);
        }
        if (backEnds.stream().anyMatch(backEnd -> backEnd.name().equals("cpu") && backEnd.problem() == null))
            out.printf("%n%s%n", lanes());
    }

    private static String lanes() {
        if (!LaneSettings.hasModule())
            return "cpu runs one thread at a time on each core. With java's flag --add-modules " + LaneSettings.MODULE
                    + " it would run one on each lane of the processor's vectors: 4 to 16 at a time, with the same results";
        int bits = LaneSettings.current().bits();
        if (bits > 0)
            return "cpu runs a thread on each of " + bits / Float.SIZE + " lanes, in vectors of " + bits + " bits";
        return "cpu runs one thread at a time on each core: "
                + (LaneSettings.current().on() ? "this JVM has no vectors that it can use" : "MERAPI_LANES is off");
    }
}

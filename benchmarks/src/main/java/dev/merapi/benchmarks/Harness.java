package dev.merapi.benchmarks;

import dev.merapi.error.ComputeException;
import dev.merapi.runtime.Context;
import dev.merapi.runtime.Device;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The main method of every suite: runs the baseline and then Merapi on one card, and prints both times. */
public final class Harness {
    private Harness() {}

    /** Runs a suite as its command line asks. A mistake there ends the JVM with one line, and a wrong result with its cause. */
    public static void run(String[] arguments, Suite suite) {
        if (List.of(arguments).contains("--help")) {
            System.out.println(Options.USAGE);
            return;
        }
        try {
            compare(Options.parse(List.of(arguments)), suite);
        } catch (IllegalArgumentException | ComputeException | IOException | InterruptedException e) {
            System.err.println("benchmarks: " + e.getMessage());
            System.exit(1);
        }
    }

    private static void compare(Options options, Suite suite) throws IOException, InterruptedException {
        Device device = Device.preferred();
        System.out.println(
                "on " + device.name() + " (" + device.id() + "); the ratio is the baseline's time over Merapi's");
        List<Timing> baseline = baseline(options, device);
        List<Comparison> rows = new ArrayList<>();
        System.out.println(Comparison.TABLE_HEAD);
        for (int log2n : options.sizes()) {
            try (Context gpu = Context.open(device)) {
                suite.run(gpu, log2n, new Cases(gpu.queue()::finish, log2n, options.only(), timing -> {
                    rows.add(Comparison.of(timing, baseline));
                    System.out.println(rows.getLast().tableRow());
                }));
            }
        }
        if (rows.isEmpty()) throw new IllegalArgumentException("no case matches " + options.only());
        if (options.out().isEmpty()) return;
        Path out = Files.createDirectories(options.out().get());
        Files.write(
                out.resolve("results.csv"),
                Stream.concat(Stream.of(Comparison.CSV_HEAD), rows.stream().map(Comparison::csvRow))
                        .toList());
        if (!baseline.isEmpty()) Files.writeString(out.resolve("results.svg"), Chart.svg(device.name(), rows));
    }

    private static List<Timing> baseline(Options options, Device device) throws IOException, InterruptedException {
        if (options.baseline().isEmpty() || !device.id().startsWith("cuda:")) {
            System.out.println("no baseline: it needs --baseline and a cuda device");
            return List.of();
        }
        return Baseline.run(
                options.baseline().get(),
                options.sizes(),
                Integer.parseInt(device.id().substring("cuda:".length())));
    }
}

package dev.merapi.benchmarks;

import dev.merapi.error.ComputeException;
import dev.merapi.runtime.Context;
import dev.merapi.runtime.Device;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The main method of every suite: runs the baseline and then Merapi on one card, and prints both times. */
public final class Harness {
    private Harness() {}

    /** Runs a suite as its command line asks. A mistake there, or a wrong result, ends the JVM with status 1. */
    public static void run(String[] arguments, Suite suite) {
        if (List.of(arguments).contains("--help")) {
            System.out.println(Options.USAGE);
            return;
        }
        try {
            if (!compare(Options.parse(List.of(arguments)), Device.preferred(), suite)) System.exit(1);
        } catch (IllegalArgumentException | ComputeException | IOException | InterruptedException e) {
            System.err.println("benchmarks: " + e.getMessage());
            System.exit(1);
        }
    }

    /** Gives whether every case ran, and gave the baseline's result. */
    private static boolean compare(Options options, Device device, Suite suite)
            throws IOException, InterruptedException {
        System.out.println(
                "on " + device.name() + " (" + device.id() + "); the ratio is the baseline's time over Merapi's");
        List<Timing> baseline = baseline(options, device);
        List<Summary> summaries = new ArrayList<>();
        System.out.println(Comparison.TABLE_HEAD);
        for (int log2n : options.sizes()) summaries.add(measure(device, suite, log2n, options.only(), baseline));
        List<Comparison> rows =
                summaries.stream().flatMap(summary -> summary.rows().stream()).toList();
        boolean sound = summaries.stream().allMatch(Summary::isSound);
        if (rows.isEmpty() && sound) throw new IllegalArgumentException("no case matches " + options.only());
        for (Summary summary : summaries) summary.lines().forEach(System.out::println);
        write(
                options,
                "results.csv",
                Comparison.CSV_HEAD + "\n"
                        + rows.stream().map(row -> row.csvRow() + "\n").collect(Collectors.joining()));
        if (!baseline.isEmpty()) write(options, "results.svg", Chart.svg(device.name(), rows));
        return sound;
    }

    private static Summary measure(Device device, Suite suite, int log2n, Pattern only, List<Timing> baseline) {
        List<Comparison> rows = new ArrayList<>();
        try (Context gpu = Context.open(device)) {
            Cases cases = new Cases(gpu.queue()::finish, log2n, only, timing -> {
                rows.add(Comparison.of(timing, baseline));
                System.out.println(rows.getLast().tableRow());
            });
            suite.run(gpu, log2n, cases);
            return new Summary(log2n, rows, cases.failed());
        }
    }

    private static List<Timing> baseline(Options options, Device device) throws IOException, InterruptedException {
        Optional<Path> recorded = options.baseline().filter(Baseline::isRecorded);
        if (recorded.isPresent()) return Baseline.parse(Baseline.read(recorded.get()));
        if (options.baseline().isEmpty() || !device.id().startsWith("cuda:")) {
            System.out.println("no baseline: it needs --baseline and a cuda device");
            return List.of();
        }
        String csv = Baseline.run(
                options.baseline().get(),
                options.sizes(),
                options.only(),
                Integer.parseInt(device.id().substring("cuda:".length())));
        write(options, "baseline.csv", csv);
        return Baseline.parse(csv);
    }

    private static void write(Options options, String name, String text) throws IOException {
        if (options.out().isPresent())
            Files.writeString(Files.createDirectories(options.out().get()).resolve(name), text);
    }
}

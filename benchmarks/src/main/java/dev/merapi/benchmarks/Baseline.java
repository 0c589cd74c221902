package dev.merapi.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.OptionalLong;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The native side: a program that takes the sizes and prints CSV with the columns case, log2n and wall_us, and perhaps
 * digest.
 */
final class Baseline {
    /** Starts a line of a {@code .cu} file that gives more options for its build. */
    private static final String OPTIONS = "// nvcc:";

    /** The variable from which {@code only.cuh} learns which cases are wanted. */
    private static final String ONLY = "MERAPI_BENCHMARK_ONLY";

    private Baseline() {}

    /** Whether a file is an earlier run's output, and so needs no card. */
    static boolean isRecorded(Path file) {
        return hasExtension(file, ".csv");
    }

    /** Gives what a program prints on the CUDA device of the given index. A {@code .cu} file is built first. */
    static String run(Path file, List<Integer> sizes, Pattern only, int device)
            throws IOException, InterruptedException {
        requireExists(file);
        if (!hasExtension(file, ".cu")) return measure(file, sizes, only, device);
        Path program = Files.createTempFile("merapi-baseline", "");
        try {
            System.err.println("building " + file.getFileName() + " with nvcc");
            execute(new ProcessBuilder(buildCommand(file.toAbsolutePath(), program)), device);
            return measure(program, sizes, only, device);
        } finally {
            Files.deleteIfExists(program);
        }
    }

    static String read(Path recorded) throws IOException {
        requireExists(recorded);
        return Files.readString(recorded);
    }

    /** The sources are the file, and those in a folder of its name beside it. */
    static List<String> buildCommand(Path source, Path program) throws IOException {
        String path = source.toString();
        List<String> command = new ArrayList<>(List.of("nvcc", "-O3", "-std=c++17", "-arch=native", path));
        Path folder = Path.of(path.substring(0, path.length() - ".cu".length()));
        if (Files.isDirectory(folder)) {
            try (Stream<Path> parts = Files.list(folder)) {
                parts.filter(part -> hasExtension(part, ".cu")).sorted().forEach(part -> command.add(part.toString()));
            }
        }
        command.addAll(List.of("-o", program.toString()));
        for (String line : Files.readAllLines(source)) {
            if (line.startsWith(OPTIONS))
                command.addAll(List.of(line.substring(OPTIONS.length()).strip().split("\\s+")));
        }
        return command;
    }

    static List<Timing> parse(String csv) throws IOException {
        List<List<String>> rows = csv.lines()
                .filter(line -> !line.isBlank())
                .map(line -> List.of(line.split(",", -1)))
                .toList();
        List<String> header = rows.isEmpty() ? List.of() : rows.getFirst();
        if (!header.containsAll(List.of("case", "log2n", "wall_us"))) {
            throw new IOException("the baseline's first line does not name the columns case, log2n and wall_us");
        }
        int digest = header.indexOf("digest");
        List<Timing> timings = new ArrayList<>();
        for (List<String> row : rows.subList(1, rows.size())) {
            if (row.size() != header.size()) throw new IOException("the baseline printed " + String.join(",", row));
            timings.add(new Timing(
                    row.get(header.indexOf("case")),
                    Integer.parseInt(row.get(header.indexOf("log2n"))),
                    Double.parseDouble(row.get(header.indexOf("wall_us"))),
                    digest < 0 ? OptionalLong.empty() : OptionalLong.of(Long.parseUnsignedLong(row.get(digest), 16))));
        }
        return timings;
    }

    private static void requireExists(Path file) throws IOException {
        if (!Files.isRegularFile(file)) throw new IOException("the baseline " + file + " does not exist");
    }

    private static boolean hasExtension(Path file, String extension) {
        return file.toString().toLowerCase(Locale.ROOT).endsWith(extension);
    }

    private static String measure(Path program, List<Integer> sizes, Pattern only, int device)
            throws IOException, InterruptedException {
        ProcessBuilder builder = new ProcessBuilder(Stream.concat(Stream.of(program.toAbsolutePath()), sizes.stream())
                .map(String::valueOf)
                .toList());
        builder.environment().put(ONLY, only.pattern());
        return execute(builder, device);
    }

    private static String execute(ProcessBuilder builder, int device) throws IOException, InterruptedException {
        builder.redirectError(Redirect.INHERIT);
        // The index counts the cards that this process sees, which may be a selection already.
        builder.environment()
                .compute(
                        "CUDA_VISIBLE_DEVICES",
                        (_, seen) -> seen == null ? String.valueOf(device) : seen.split(",", -1)[device]);
        Process process = builder.start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        if (process.waitFor() != 0)
            throw new IOException(builder.command().getFirst() + " ended with status " + process.exitValue());
        return output;
    }
}

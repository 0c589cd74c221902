package dev.merapi.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** The native side: a program that takes the sizes and prints CSV with the columns case, log2n and wall_us. */
final class Baseline {
    /** Starts a line of a {@code .cu} file that gives more options for its build. */
    private static final String OPTIONS = "// nvcc:";

    private Baseline() {}

    /** Runs a program, or a {@code .cu} file once nvcc has built it, on the CUDA device of the given index. */
    static List<Timing> run(Path file, List<Integer> sizes, int device) throws IOException, InterruptedException {
        if (!Files.isRegularFile(file)) throw new IOException("the baseline " + file + " does not exist");
        String path = file.toAbsolutePath().toString();
        if (!path.toLowerCase(Locale.ROOT).endsWith(".cu")) return measure(path, sizes, device);
        Path program = Files.createTempFile("merapi-baseline", "");
        try {
            System.err.println("building " + file.getFileName() + " with nvcc");
            List<String> command = new ArrayList<>(
                    List.of("nvcc", "-O3", "-std=c++17", "-arch=native", path, "-o", program.toString()));
            for (String line : Files.readAllLines(file)) {
                if (line.startsWith(OPTIONS))
                    command.addAll(
                            List.of(line.substring(OPTIONS.length()).strip().split("\\s+")));
            }
            execute(command, device);
            return measure(program.toString(), sizes, device);
        } finally {
            Files.deleteIfExists(program);
        }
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
        List<Timing> timings = new ArrayList<>();
        for (List<String> row : rows.subList(1, rows.size())) {
            if (row.size() != header.size()) throw new IOException("the baseline printed " + String.join(",", row));
            timings.add(new Timing(
                    row.get(header.indexOf("case")),
                    Integer.parseInt(row.get(header.indexOf("log2n"))),
                    Double.parseDouble(row.get(header.indexOf("wall_us")))));
        }
        return timings;
    }

    private static List<Timing> measure(String program, List<Integer> sizes, int device)
            throws IOException, InterruptedException {
        return parse(execute(
                Stream.concat(Stream.of(program), sizes.stream().map(String::valueOf))
                        .toList(),
                device));
    }

    private static String execute(List<String> command, int device) throws IOException, InterruptedException {
        ProcessBuilder builder = new ProcessBuilder(command).redirectError(Redirect.INHERIT);
        // The index counts the cards that this process sees, which may be a selection already.
        builder.environment()
                .compute(
                        "CUDA_VISIBLE_DEVICES",
                        (_, seen) -> seen == null ? String.valueOf(device) : seen.split(",", -1)[device]);
        Process process = builder.start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        if (process.waitFor() != 0)
            throw new IOException(command.getFirst() + " ended with status " + process.exitValue());
        return output;
    }
}

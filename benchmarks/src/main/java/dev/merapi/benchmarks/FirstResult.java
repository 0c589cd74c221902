package dev.merapi.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.merapi.algorithm.DeviceVector;
import dev.merapi.runtime.Context;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * How long a new JVM takes to its first result, with the disk cache empty and then warm. The driver's own cache is off.
 * Opening the context is timed apart, since most of it is the driver's start-up, which {@code overheads.cu} prints.
 */
public final class FirstResult {
    private static final int SIZE = 1 << 16;
    private static final int DEFAULT_ROUNDS = 3;

    private record Times(double openMillis, double resultMillis) {}

    private FirstResult() {}

    /** Takes the number of JVMs to start for each median, or nothing. */
    public static void main(String[] arguments) throws IOException, InterruptedException {
        if (arguments.length > 1 || (arguments.length == 1 && !arguments[0].matches("[1-9][0-9]?"))) {
            System.err.println("Arguments: [ROUNDS], from 1 to 99 (default: " + DEFAULT_ROUNDS + ")");
            System.exit(1);
        }
        int rounds = arguments.length == 1 ? Integer.parseInt(arguments[0]) : DEFAULT_ROUNDS;
        System.out.printf("%-10s %-6s %18s %22s%n", "case", "cache", "Context.open (ms)", "then to result (ms)");
        for (String name : List.of("pipeline", "sort")) {
            List<Times> cold = new ArrayList<>();
            List<Times> warm = new ArrayList<>();
            for (int round = 0; round < rounds; round++) {
                Path cache = Files.createTempDirectory("merapi-cache");
                try {
                    cold.add(inNewJvm(name, cache));
                    warm.add(inNewJvm(name, cache));
                } finally {
                    delete(cache);
                }
            }
            print(name, "empty", cold);
            print(name, "warm", warm);
        }
    }

    private static Times inNewJvm(String name, Path cache) throws IOException, InterruptedException {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        ProcessBuilder builder = new ProcessBuilder(
                java,
                "--enable-native-access=ALL-UNNAMED",
                "-cp",
                System.getProperty("java.class.path"),
                Child.class.getName(),
                name);
        builder.environment().put("MERAPI_CACHE", cache.toString());
        builder.environment().put("CUDA_CACHE_DISABLE", "1");
        Process process = builder.redirectError(Redirect.INHERIT).start();
        String[] nanos = new String(process.getInputStream().readAllBytes(), UTF_8)
                .strip()
                .split("\\R", -1);
        if (process.waitFor() != 0) throw new IOException("the JVM for " + name + " failed");
        return new Times(Long.parseLong(nanos[nanos.length - 2]) / 1e6, Long.parseLong(nanos[nanos.length - 1]) / 1e6);
    }

    private static void print(String name, String cache, List<Times> times) {
        double open = times.stream().mapToDouble(Times::openMillis).sorted().toArray()[times.size() / 2];
        double result = times.stream().mapToDouble(Times::resultMillis).sorted().toArray()[times.size() / 2];
        System.out.printf(Locale.ROOT, "%-10s %-6s %18.0f %22.0f%n", name, cache, open, result);
    }

    private static void delete(Path folder) throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) Files.delete(file);
        }
    }

    /** Uploads, computes, reads the result back, and prints the two times in nanoseconds. */
    static final class Child {
        private Child() {}

        public static void main(String[] arguments) {
            int[] numbers = new int[SIZE];
            for (int i = 0; i < SIZE; i++) numbers[i] = (i * 40503) & (SIZE - 1);
            boolean sorts = arguments[0].equals("sort");
            long start = System.nanoTime();
            try (Context gpu = Context.open()) {
                long opened = System.nanoTime();
                DeviceVector<Integer> vector = DeviceVector.of(gpu, numbers);
                if (sorts) vector.sort();
                long result = sorts
                        ? vector.last()
                        : vector.filter(x -> x % 2 == 1).map(x -> 3L * x).reduce(0L, Long::sum);
                long end = System.nanoTime();
                // The numbers are a permutation, and the first k odd numbers add up to k * k.
                if (result != (sorts ? SIZE - 1 : 3L * (SIZE / 2) * (SIZE / 2)))
                    throw new IllegalStateException("the result is wrong");
                System.out.println(opened - start);
                System.out.println(end - opened);
            }
        }
    }
}

package dev.merapi.benchmarks;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.merapi.algorithm.DeviceVector;
import dev.merapi.runtime.Context;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/**
 * How long a new JVM takes to its first result, with the disk cache empty and then warm. The driver's own cache is off.
 * Opening the context is timed apart, and beside a JVM that only starts NVIDIA's driver.
 */
public final class FirstResult {
    private static final int SIZE = 1 << 16;
    private static final int DEFAULT_ROUNDS = 3;
    private static final String DRIVER = "driver";
    private static final String PIPELINE = "pipeline";
    private static final String SORT = "sort of records";

    /** In milliseconds. The driver's own start is 0 on a device that is not CUDA's. */
    private record Times(double driver, double open, double result) {}

    private FirstResult() {}

    /** Takes the number of JVMs to start for each median, or nothing. */
    public static void main(String[] arguments) throws IOException, InterruptedException {
        if (arguments.length > 1 || (arguments.length == 1 && !arguments[0].matches("[1-9][0-9]?"))) {
            System.err.println("Arguments: [ROUNDS], from 1 to 99 (default: " + DEFAULT_ROUNDS + ")");
            System.exit(1);
        }
        int rounds = arguments.length == 1 ? Integer.parseInt(arguments[0]) : DEFAULT_ROUNDS;
        System.out.printf(
                "%-16s %-6s %8s %13s %14s %15s%n",
                "in ms", "cache", "driver", "Context.open", "beyond driver", "then to result");
        for (String name : List.of(PIPELINE, SORT)) {
            List<Times> cold = new ArrayList<>();
            List<Times> warm = new ArrayList<>();
            for (int round = 0; round < rounds; round++) {
                Path cache = Files.createTempDirectory("merapi-cache");
                try {
                    cold.add(measure(name, cache));
                    warm.add(measure(name, cache));
                } finally {
                    delete(cache);
                }
            }
            print(name, "empty", cold);
            print(name, "warm", warm);
        }
    }

    private static Times measure(String name, Path cache) throws IOException, InterruptedException {
        List<String> lines = inNewJvm(name, cache).reversed();
        double driver =
                lines.get(2).startsWith("cuda") ? millis(inNewJvm(DRIVER, cache).getLast()) : 0;
        return new Times(driver, millis(lines.get(1)), millis(lines.get(0)));
    }

    private static double millis(String nanos) {
        return Long.parseLong(nanos) / 1e6;
    }

    private static List<String> inNewJvm(String name, Path cache) throws IOException, InterruptedException {
        return NewJvm.run(
                name.equals(DRIVER) ? BareDriver.class : Child.class,
                Map.of("MERAPI_CACHE", cache.toString(), "CUDA_CACHE_DISABLE", "1"),
                name);
    }

    private static void print(String name, String cache, List<Times> times) {
        double driver = median(times, Times::driver);
        double open = median(times, Times::open);
        System.out.printf(
                Locale.ROOT,
                "%-16s %-6s %8.0f %13.0f %14.0f %15.0f%n",
                name,
                cache,
                driver,
                open,
                open - driver,
                median(times, Times::result));
    }

    private static double median(List<Times> times, ToDoubleFunction<Times> part) {
        return times.stream().mapToDouble(part).sorted().toArray()[times.size() / 2];
    }

    private static void delete(Path folder) throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) Files.delete(file);
        }
    }

    /** Prints the nanoseconds of what a C program does first. Loading the library and linking the calls come before. */
    static final class BareDriver {
        private BareDriver() {}

        @SuppressWarnings("restricted")
        public static void main(String[] arguments) throws Throwable {
            boolean windows = System.getProperty("os.name", "").startsWith("Windows");
            SymbolLookup cuda = SymbolLookup.libraryLookup(windows ? "nvcuda.dll" : "libcuda.so.1", Arena.global());
            MethodHandle call =
                    Linker.nativeLinker().downcallHandle(FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_LONG));
            MemorySegment init = cuda.findOrThrow("cuInit");
            MemorySegment retain = cuda.findOrThrow("cuDevicePrimaryCtxRetain");
            long result = Arena.global().allocate(JAVA_LONG).address();
            require(call, cuda.findOrThrow("cuDriverGetVersion"), result);
            long start = System.nanoTime();
            require(call, init, 0);
            require(call, retain, result);
            System.out.println(System.nanoTime() - start);
        }

        /** The second argument is the first device, which a function of one parameter ignores. */
        private static void require(MethodHandle call, MemorySegment function, long first) throws Throwable {
            if ((int) call.invokeExact(function, first, 0L) != 0) throw new IOException("the driver does not start");
        }
    }

    /** Uploads, computes, reads the result back, and prints the device and the two times in nanoseconds. */
    static final class Child {
        private record Item(int key, float weight) {}

        private Child() {}

        public static void main(String[] arguments) {
            boolean sorts = arguments[0].equals(SORT);
            int[] numbers = new int[SIZE];
            List<Item> items = new ArrayList<>();
            for (int i = 0; i < SIZE; i++) {
                numbers[i] = (i * 40503) & (SIZE - 1);
                if (sorts) items.add(new Item(numbers[i], i));
            }
            long start = System.nanoTime();
            try (Context gpu = Context.open()) {
                long opened = System.nanoTime();
                long result = sorts ? greatestKey(gpu, items) : sum(gpu, numbers);
                long end = System.nanoTime();
                // The numbers are a permutation, and the first k odd numbers add up to k * k.
                if (result != (sorts ? SIZE - 1 : 3L * (SIZE / 2) * (SIZE / 2)))
                    throw new IllegalStateException("the result is wrong");
                System.out.println(gpu.device().id());
                System.out.println(opened - start);
                System.out.println(end - opened);
            }
        }

        private static long sum(Context gpu, int[] numbers) {
            return DeviceVector.of(gpu, numbers)
                    .filter(x -> x % 2 == 1)
                    .map(x -> 3L * x)
                    .reduce(0L, Long::sum);
        }

        private static long greatestKey(Context gpu, List<Item> items) {
            DeviceVector<Item> vector = DeviceVector.of(gpu, Item.class, items);
            vector.sort((a, b) -> Integer.compare(a.key(), b.key()));
            return vector.last().key();
        }
    }
}

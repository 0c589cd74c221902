package dev.merapi.benchmarks;

import dev.merapi.benchmarks.rows.Row;
import dev.merapi.benchmarks.rows.Table;
import dev.merapi.runtime.Context;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Every row of the tables in {@code docs/algorithms.md} beside its twin in Thrust or CUB, at six sizes of element. */
public final class Rows {
    /** The fewest elements that every case can work on. */
    private static final int LEAST_LOG2N = 10;

    /** Large enough that a call takes the kernels of large inputs, and small enough to cost a card no time. */
    private static final int COMPILING_LOG2N = 22;

    private Rows() {}

    /** Runs the cases; {@code --help} lists the options. */
    public static void main(String[] arguments) {
        Harness.run(arguments, Rows::run);
    }

    static void run(Context gpu, int log2n, Cases cases) {
        if (log2n < LEAST_LOG2N) throw new IllegalArgumentException("this suite's least size is " + LEAST_LOG2N);
        List<Row> rows =
                Table.rows().stream().filter(row -> cases.wants(row.name())).toList();
        compile(gpu, Math.min(log2n, COMPILING_LOG2N), rows);
        for (Row row : rows) {
            cases.attempt(
                    row.name(),
                    () -> row.run(
                            gpu,
                            log2n,
                            (prepare, call, digest) -> cases.measureBriefly(row.name(), prepare, call, digest)));
        }
    }

    /** One after another, the kernels would take several times as long to compile as the cases take to run. */
    private static void compile(Context gpu, int log2n, List<Row> rows) {
        long start = System.nanoTime();
        try (ExecutorService threads =
                Executors.newFixedThreadPool(Runtime.getRuntime().availableProcessors())) {
            // Nobody asks for the outcome, since a case that fails here does so again when it is timed.
            for (Row row : rows) {
                var _ = threads.submit(() -> row.run(gpu, log2n, (prepare, call, digest) -> {
                    prepare.run();
                    call.run();
                    var _ = digest.getAsLong();
                }));
            }
        }
        System.err.printf("compiled %d cases in %.0f s%n", rows.size(), (System.nanoTime() - start) / 1e9);
    }
}

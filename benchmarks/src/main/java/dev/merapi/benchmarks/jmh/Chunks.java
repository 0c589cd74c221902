package dev.merapi.benchmarks.jmh;

import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** The hand-written parallel loop: a plain loop over each of a few chunks for each core. */
final class Chunks {
    static final int COUNT = 8 * Runtime.getRuntime().availableProcessors();

    interface Loop {
        long run(int from, int to);
    }

    interface Action {
        void run(int from, int to);
    }

    private Chunks() {}

    static void forEach(int size, Action action) {
        forEachIndex(chunk -> action.run(start(size, chunk), start(size, chunk + 1)));
    }

    static void forEachIndex(IntConsumer action) {
        IntStream.range(0, COUNT).parallel().forEach(action);
    }

    static long sum(int size, Loop loop) {
        return IntStream.range(0, COUNT)
                .parallel()
                .mapToLong(chunk -> loop.run(start(size, chunk), start(size, chunk + 1)))
                .sum();
    }

    static int start(int size, int chunk) {
        return (int) ((long) size * chunk / COUNT);
    }
}

package dev.merapi.benchmarks;

import java.util.Arrays;
import java.util.function.IntPredicate;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;

/** Checks the results of the algorithm cases against their input, on the host. A wrong one throws. */
record Expected(Input input) {
    /** A float sum depends on its order, so it is compared with the sum in doubles. */
    private static final double SUM_TOLERANCE = 1e-3;

    void each(IntPredicate holds) {
        require(indices().allMatch(holds), "an element");
    }

    void sum(float actual) {
        require(isClose(actual, indices().mapToDouble(input::floatAt).sum()), "the sum");
    }

    void evenSquares(long actual) {
        require(
                actual
                        == indices()
                                .map(input::intAt)
                                .filter(x -> (x & 1) == 0)
                                .mapToLong(x -> (long) x * x)
                                .sum(),
                "the sum");
    }

    void evens(int[] actual, long count) {
        int[] evens = indices().map(input::intAt).filter(x -> (x & 1) == 0).toArray();
        require(
                count == evens.length && Arrays.equals(evens, 0, evens.length, actual, 0, evens.length),
                "the kept elements");
    }

    void runs(int[] keys, float[] sums, long count) {
        int[] heads = indices()
                .filter(i -> i == 0 || input.runKeyAt(i) != input.runKeyAt(i - 1))
                .toArray();
        require(count == heads.length, "the number of runs");
        each(run -> {
            if (run >= heads.length) return true;
            double sum = 0;
            for (int i = heads[run]; i < (run + 1 < heads.length ? heads[run + 1] : input.size()); i++)
                sum += input.floatAt(i);
            return keys[run] == input.runKeyAt(heads[run]) && isClose(sums[run], sum);
        });
    }

    void histogram(long[] actual) {
        long[] counts = indices()
                .collect(
                        () -> new long[actual.length],
                        (bins, i) -> bins[(int) (input.floatAt(i) * bins.length)]++,
                        (a, b) -> Arrays.setAll(a, i -> a[i] + b[i]));
        require(Arrays.equals(counts, actual), "the counts");
    }

    /** The keys ascend, and the elements are those of the input, as far as a sum of their hashes tells. */
    void sorted(IntToLongFunction key, IntToLongFunction before, IntToLongFunction after) {
        each(i -> i == 0 || key.applyAsLong(i - 1) <= key.applyAsLong(i));
        require(
                indices()
                                .mapToLong(i -> Input.mix(before.applyAsLong(i)) - Input.mix(after.applyAsLong(i)))
                                .sum()
                        == 0,
                "the set of elements");
    }

    private IntStream indices() {
        return IntStream.range(0, input.size()).parallel();
    }

    private static boolean isClose(float actual, double exact) {
        return Math.abs(actual - exact) <= SUM_TOLERANCE * exact;
    }

    private void require(boolean holds, String what) {
        if (!holds) throw new IllegalStateException("wrong result on " + input + ": " + what);
    }
}

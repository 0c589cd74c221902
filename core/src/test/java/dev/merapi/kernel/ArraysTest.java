package dev.merapi.kernel;

import static dev.merapi.kernel.Differential.assertMatchesJvm;
import static org.assertj.core.api.Assertions.assertThat;

import dev.merapi.runtime.Allocation;
import dev.merapi.runtime.Context;
import dev.merapi.runtime.Grid;
import dev.merapi.runtime.MemoryKind;
import dev.merapi.testing.OnEveryDevice;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;

class ArraysTest {
    record Entry(int key, double weight) {}

    private static final int WIDTH = 5;
    private static final byte[] BYTES = {-128, -1, 0, 127};
    private static final char[] CHARS = {0, 'a', 0x8000, 0xFFFF};
    private static final boolean[] FLAGS = {true, false, false, true};
    private static final double[][] WEIGHTS = {{0.5, 1.5}, {2.5, 3.5, 4.5}};
    private static final Entry[] ENTRIES = {new Entry(1, 0.25), new Entry(2, 8), null, new Entry(-4, 16)};
    private static final List<Integer> PRIMES = List.of(2, 3, 5, 7);
    private static final long[] LARGE = new SplittableRandom(3).longs(1 << 14).toArray();

    @OnEveryDevice
    void aNewArrayIsZeroEachTime(Context context) {
        long[] results = Differential.run(context, 8, n -> {
            long ones = 0;
            for (int i = 0; i < 3 + n; i++) {
                float[] a = new float[8];
                a[0] += 1;
                a[n] += 0;
                if (a[0] == 1) ones++;
            }
            return ones;
        });
        assertThat(results).containsExactly(3, 4, 5, 6, 7, 8, 9, 10);
    }

    @OnEveryDevice
    void loadsSeeTheValuesFromBeforeLaterStores(Context context) {
        try (Allocation<Integer> memory = context.allocate(int.class, 4, MemoryKind.DEVICE)) {
            DevicePtr<Integer> data = memory.pointer();
            int[] values = {10, 20, 30, 40};
            context.queue().copy(MemorySegment.ofArray(values), data);
            context.queue().launch(Grid.of(1), t -> {
                long i = t.globalIndex();
                int a = data.get(i);
                int b = data.get(i + 1);
                int c = data.get(i + 2);
                int d = data.get(i + 3);
                data.set(i + 1, a);
                data.set(i + 2, b);
                data.set(i + 3, c);
                data.set(i, d);
            });
            context.queue().copy(data, MemorySegment.ofArray(values));
            assertThat(values).containsExactly(40, 10, 20, 30);
        }
    }

    @OnEveryDevice
    void localArraysOfEveryTypeTakeAVaryingIndex(Context context) {
        assertMatchesJvm(context, (a, b) -> {
            byte[] bytes = new byte[4];
            short[] shorts = new short[4];
            char[] chars = new char[4];
            long[] longs = new long[300];
            double[] doubles = {1, 2, a, b};
            bytes[a & 3] = (byte) b;
            shorts[a & 3] = (short) b;
            chars[a & 3] = (char) b;
            longs[a & 255] += b;
            doubles[a & 3] *= 1.5;
            int at = b & 3;
            return bytes[at]
                    + 3L * shorts[at]
                    + 5L * chars[at]
                    + longs[b & 255]++
                    + longs[b & 255]
                    + (long) doubles[at];
        });
    }

    @OnEveryDevice
    void aMatrixHasRowsThatCanBeSwapped(Context context) {
        assertMatchesJvm(context, (a, b) -> {
            int[][] matrix = new int[3][WIDTH];
            for (int i = 0; i < matrix.length; i++) {
                for (int j = 0; j < matrix[i].length; j++) matrix[i][j] = a * i + b * j;
            }
            int[] row = matrix[0];
            matrix[0] = matrix[Math.floorMod(a, 3)];
            matrix[Math.floorMod(a, 3)] = row;
            row[1]++;
            long hash = 0;
            for (int[] each : matrix) hash = hash * 17 + each[1] + each[Math.floorMod(b, WIDTH)];
            return hash;
        });
    }

    @OnEveryDevice
    void anArrayOfRecordsCanBeSorted(Context context) {
        assertMatchesJvm(context, (a, b) -> {
            Entry[] entries = new Entry[4];
            for (int i = 0; i < entries.length; i++) {
                Entry added = new Entry(a * (i + 1) % 11, b + i);
                int at = i;
                for (; at > 0 && entries[at - 1].key() > added.key(); at--) entries[at] = entries[at - 1];
                entries[at] = added;
            }
            return entries[b & 3].hashCode();
        });
    }

    private static long[] step(long[] state, int by) {
        return new long[] {state[1], state[0] + by * state[1]};
    }

    @OnEveryDevice
    void anArrayOutlivesTheIterationThatMadeIt(Context context) {
        assertMatchesJvm(context, (a, b) -> {
            long[] first = {1, b};
            long[] previous = first;
            long[] current = first;
            for (int i = 0; i < (a & 7); i++) {
                long[] next = step(current, i);
                next[0] += previous[1]++;
                previous = current;
                if (i != (b & 3)) current = next;
            }
            int[][] rows = new int[3][];
            for (int i = 0; i < rows.length; i++) rows[i] = new int[] {i, a + i};
            return first[1] + 31 * previous[0] + 977 * current[0] + 7919 * current[1] + rows[b & 1][1];
        });
    }

    @OnEveryDevice
    void arraysAreClonedFilledAndCopied(Context context) {
        assertMatchesJvm(context, (a, b) -> {
            int[] values = {1, 2, 3, 4, 5, 6, a, b};
            int[] copy = values.clone();
            System.arraycopy(values, a & 3, values, b & 3, (a + b) & 3);
            Arrays.fill(copy, 1, 2 + (a & 3), b);
            return 31L * Arrays.hashCode(values)
                    + Arrays.hashCode(Arrays.copyOf(copy, 10))
                    + Arrays.binarySearch(CHARS, (char) a);
        });
    }

    @OnEveryDevice
    void staticFinalTablesAreRead(Context context) {
        assertMatchesJvm(context, (a, b) -> {
            double[] row = WEIGHTS[a & 1];
            Entry entry = ENTRIES[b & 3];
            long sum = BYTES[a & 3] + CHARS[b & 3] + (FLAGS[a & 3] ? 1 << 20 : 0) + LARGE[a & (LARGE.length - 1)];
            return sum
                    + Math.round(row[Math.floorMod(b, row.length)] * (entry == null ? 100 : entry.weight()))
                            * PRIMES.get(a & 3);
        });
    }

    @OnEveryDevice
    void oneVariableMayHoldALocalAConstantOrACapturedArray(Context context) {
        byte[] captured = {9, 8, 7, 6, 5};
        assertMatchesJvm(context, (a, b) -> {
            byte[] chosen = a < 0 ? captured : a < 8 ? BYTES : new byte[] {1, 2, (byte) a};
            return chosen[Math.floorMod(b, chosen.length)];
        });
    }
}

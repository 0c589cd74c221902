package dev.merapi.benchmarks.jmh;

import dev.merapi.algorithm.DeviceVector;
import dev.merapi.array.DeviceArray;
import dev.merapi.array.Matrices;
import java.util.Arrays;
import jdk.incubator.vector.FloatVector;
import org.openjdk.jmh.annotations.Benchmark;

/** The product of two square matrices of floats. The baseline packs both factors in each call, as a BLAS does. */
public class Product extends OnLanes {
    private static final int SIDE = 1024;

    // A tile of the result takes twelve registers, which leaves enough of AVX2's sixteen for the factors.
    private static final int ROWS = 6;
    private static final int COLUMNS = 2 * LANES;
    private static final int STRIPS = Math.ceilDiv(SIDE, ROWS);

    /** The terms that a tile adds at a time, so that they stay in the nearest caches. */
    private static final int DEPTH = 256;

    private final float[] left = floats(random, SIDE * SIDE, -1, 1);
    private final float[] right = floats(random, SIDE * SIDE, -1, 1);
    private final float[] packedLeft = new float[STRIPS * ROWS * SIDE];
    private final float[] packedRight = new float[SIDE * SIDE];

    /** Has spare rows, so that the last tiles are whole. */
    private final float[] result = new float[STRIPS * ROWS * SIDE];

    private final DeviceArray<Float> x = DeviceArray.of(DeviceVector.of(cpu, left), SIDE, SIDE);
    private final DeviceArray<Float> y = DeviceArray.of(DeviceVector.of(cpu, right), SIDE, SIDE);
    private final DeviceArray<Float> out =
            DeviceArray.of(DeviceVector.allocate(cpu, float.class, SIDE * SIDE), SIDE, SIDE);

    @Override
    void check() {
        vectors();
        merapi();
        requireClose(Arrays.copyOf(result, SIDE * SIDE), out.flat().toFloatArray(), 1e-3);
    }

    @Benchmark
    public void merapi() {
        Matrices.multiply(x, y, float.class).copyTo(out);
        cpu.queue().finish();
    }

    @Benchmark
    public void vectors() {
        Chunks.forEach(SIDE, (from, to) -> {
            for (int k = from; k < to; k++) packRight(k);
        });
        Chunks.forEach(STRIPS, (from, to) -> {
            for (int row = from * ROWS; row < Math.min(to * ROWS, SIDE); row++) packLeft(row);
            Arrays.fill(result, from * ROWS * SIDE, to * ROWS * SIDE, 0f);
            for (int k = 0; k < SIDE; k += DEPTH) {
                for (int column = 0; column < SIDE; column += COLUMNS) {
                    for (int row = from * ROWS; row < to * ROWS; row += ROWS) {
                        tile(row * SIDE + k * ROWS, column * SIDE + k * COLUMNS, row * SIDE + column);
                    }
                }
            }
        });
    }

    private void packLeft(int row) {
        int start = row / ROWS * ROWS * SIDE + row % ROWS;
        for (int k = 0; k < SIDE; k++) packedLeft[start + k * ROWS] = left[row * SIDE + k];
    }

    private void packRight(int k) {
        for (int column = 0; column < SIDE; column += COLUMNS) {
            System.arraycopy(right, k * SIDE + column, packedRight, column * SIDE + k * COLUMNS, COLUMNS);
        }
    }

    private void tile(int leftStart, int rightStart, int at) {
        FloatVector c00 = FloatVector.fromArray(FLOATS, result, at);
        FloatVector c01 = FloatVector.fromArray(FLOATS, result, at + LANES);
        FloatVector c10 = FloatVector.fromArray(FLOATS, result, at + SIDE);
        FloatVector c11 = FloatVector.fromArray(FLOATS, result, at + SIDE + LANES);
        FloatVector c20 = FloatVector.fromArray(FLOATS, result, at + 2 * SIDE);
        FloatVector c21 = FloatVector.fromArray(FLOATS, result, at + 2 * SIDE + LANES);
        FloatVector c30 = FloatVector.fromArray(FLOATS, result, at + 3 * SIDE);
        FloatVector c31 = FloatVector.fromArray(FLOATS, result, at + 3 * SIDE + LANES);
        FloatVector c40 = FloatVector.fromArray(FLOATS, result, at + 4 * SIDE);
        FloatVector c41 = FloatVector.fromArray(FLOATS, result, at + 4 * SIDE + LANES);
        FloatVector c50 = FloatVector.fromArray(FLOATS, result, at + 5 * SIDE);
        FloatVector c51 = FloatVector.fromArray(FLOATS, result, at + 5 * SIDE + LANES);
        for (int k = 0; k < DEPTH; k++) {
            FloatVector b0 = FloatVector.fromArray(FLOATS, packedRight, rightStart + k * COLUMNS);
            FloatVector b1 = FloatVector.fromArray(FLOATS, packedRight, rightStart + k * COLUMNS + LANES);
            int i = leftStart + k * ROWS;
            FloatVector a = FloatVector.broadcast(FLOATS, packedLeft[i]);
            c00 = a.fma(b0, c00);
            c01 = a.fma(b1, c01);
            a = FloatVector.broadcast(FLOATS, packedLeft[i + 1]);
            c10 = a.fma(b0, c10);
            c11 = a.fma(b1, c11);
            a = FloatVector.broadcast(FLOATS, packedLeft[i + 2]);
            c20 = a.fma(b0, c20);
            c21 = a.fma(b1, c21);
            a = FloatVector.broadcast(FLOATS, packedLeft[i + 3]);
            c30 = a.fma(b0, c30);
            c31 = a.fma(b1, c31);
            a = FloatVector.broadcast(FLOATS, packedLeft[i + 4]);
            c40 = a.fma(b0, c40);
            c41 = a.fma(b1, c41);
            a = FloatVector.broadcast(FLOATS, packedLeft[i + 5]);
            c50 = a.fma(b0, c50);
            c51 = a.fma(b1, c51);
        }
        c00.intoArray(result, at);
        c01.intoArray(result, at + LANES);
        c10.intoArray(result, at + SIDE);
        c11.intoArray(result, at + SIDE + LANES);
        c20.intoArray(result, at + 2 * SIDE);
        c21.intoArray(result, at + 2 * SIDE + LANES);
        c30.intoArray(result, at + 3 * SIDE);
        c31.intoArray(result, at + 3 * SIDE + LANES);
        c40.intoArray(result, at + 4 * SIDE);
        c41.intoArray(result, at + 4 * SIDE + LANES);
        c50.intoArray(result, at + 5 * SIDE);
        c51.intoArray(result, at + 5 * SIDE + LANES);
    }
}

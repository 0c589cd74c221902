package dev.merapi.benchmarks.jmh;

import dev.merapi.algorithm.DeviceRange;
import dev.merapi.algorithm.DeviceVector;
import dev.merapi.kernel.DevicePtr;
import dev.merapi.runtime.Grid;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.VectorMask;
import jdk.incubator.vector.VectorOperators;
import org.openjdk.jmh.annotations.Benchmark;

/** The steps until each point of the Mandelbrot picture escapes: a loop that neighbours leave at different times. */
public class Mandelbrot extends OnLanes {
    private static final int SIDE = 1024;
    private static final int LIMIT = 256;
    private static final float LEFT = -2f;
    private static final float TOP = -1.25f;
    private static final float PIXEL = 2.5f / SIDE;

    private final float[] reals = new float[SIDE];
    private final int[] result = new int[SIDE * SIDE];
    private final DeviceVector<Integer> out = DeviceVector.allocate(cpu, int.class, SIDE * SIDE);

    @Override
    void check() {
        vectors();
        out.fill(-1);
        merapi();
        requireSame(result, out.toIntArray());
        out.fill(-1);
        merapiMap();
        requireSame(result, out.toIntArray());
    }

    @Benchmark
    public void merapi() {
        int width = SIDE;
        DevicePtr<Integer> picture = out.pointer();
        cpu.queue().launch(Grid.of(width, SIDE), t -> {
            int x = (int) t.globalIndex();
            int y = (int) t.globalIndexY();
            picture.set(y * width + x, steps(x, y));
        });
        cpu.queue().finish();
    }

    @Benchmark
    public void merapiMap() {
        int width = SIDE;
        DeviceRange.counting(cpu, out.size())
                .map(i -> steps((int) (i % width), (int) (i / width)))
                .copyTo(out);
        cpu.queue().finish();
    }

    private static int steps(int column, int row) {
        float real = LEFT + column * PIXEL;
        float imaginary = TOP + row * PIXEL;
        float x = 0;
        float y = 0;
        int steps = 0;
        while (steps < LIMIT && x * x + y * y <= 4) {
            float next = x * x - y * y + real;
            y = 2 * x * y + imaginary;
            x = next;
            steps++;
        }
        return steps;
    }

    @Benchmark
    public void vectors() {
        for (int column = 0; column < SIDE; column++) reals[column] = LEFT + column * PIXEL;
        Chunks.forEach(SIDE, (from, to) -> {
            for (int i = from; i < to; i++) {
                // An odd stride visits every row, and gives each chunk its share of the costly ones.
                int row = i * 633 % SIDE;
                for (int column = 0; column < SIDE; column += 2 * LANES) escape(column, row);
            }
        });
    }

    /** Two vectors at a time, as each step waits for the one before it. A point that has escaped never comes back. */
    private void escape(int column, int row) {
        FloatVector real0 = FloatVector.fromArray(FLOATS, reals, column);
        FloatVector real1 = FloatVector.fromArray(FLOATS, reals, column + LANES);
        FloatVector imaginary = FloatVector.broadcast(FLOATS, TOP + row * PIXEL);
        FloatVector x0 = FloatVector.zero(FLOATS);
        FloatVector y0 = x0;
        FloatVector x1 = x0;
        FloatVector y1 = x0;
        IntVector steps0 = IntVector.zero(INTS);
        IntVector steps1 = steps0;
        for (int step = 0; step < LIMIT; step++) {
            FloatVector xx0 = x0.mul(x0);
            FloatVector yy0 = y0.mul(y0);
            FloatVector xx1 = x1.mul(x1);
            FloatVector yy1 = y1.mul(y1);
            VectorMask<Float> inside0 = xx0.add(yy0).compare(VectorOperators.LE, 4f);
            VectorMask<Float> inside1 = xx1.add(yy1).compare(VectorOperators.LE, 4f);
            if (!inside0.or(inside1).anyTrue()) break;
            steps0 = steps0.add(1, inside0.cast(INTS));
            steps1 = steps1.add(1, inside1.cast(INTS));
            y0 = x0.add(x0).mul(y0).add(imaginary);
            y1 = x1.add(x1).mul(y1).add(imaginary);
            x0 = xx0.sub(yy0).add(real0);
            x1 = xx1.sub(yy1).add(real1);
        }
        steps0.intoArray(result, row * SIDE + column);
        steps1.intoArray(result, row * SIDE + column + LANES);
    }
}

package dev.merapi.benchmarks.jmh;

import dev.merapi.runtime.Context;
import dev.merapi.runtime.Device;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.infra.BenchmarkParams;

/**
 * The settings and the data that all cases share. The device asks Linux for huge pages, so the heap gets them too, and
 * the baselines' arrays are at no disadvantage. The warm-up is long because a kernel takes a second or two to move to
 * vector lanes.
 */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MILLISECONDS)
@Warmup(iterations = 5, time = 1, timeUnit = TimeUnit.SECONDS)
@Measurement(iterations = 5, time = 200, timeUnit = TimeUnit.MILLISECONDS)
@Fork(
        value = 1,
        jvmArgsAppend = {
            "--add-modules=jdk.incubator.vector",
            "-Xms2g",
            "-Xmx2g",
            "-XX:+IgnoreUnrecognizedVMOptions",
            "-XX:+UseTransparentHugePages"
        })
public abstract class OnCpu {
    static final int SIZE = 1 << 24;

    final Context cpu = Context.open(Device.named("cpu"));
    final SplittableRandom random = new SplittableRandom(1);

    OnCpu() {}

    /** Throws unless Merapi's result is the baseline's. */
    abstract void check();

    /** Checks after the timing, so that the check's calls cannot shape how HotSpot compiles what is timed. */
    @TearDown
    public void close(BenchmarkParams run) {
        String name = run.getBenchmark();
        if (name.startsWith("merapi", name.lastIndexOf('.') + 1)) check();
        cpu.close();
    }

    static float[] floats(SplittableRandom random, int size, float from, float to) {
        float[] values = new float[size];
        for (int i = 0; i < size; i++) values[i] = random.nextFloat(from, to);
        return values;
    }

    static void requireSame(Object expected, Object actual) {
        if (!Objects.deepEquals(expected, actual)) throw new IllegalStateException("Merapi and the baseline disagree");
    }

    static void requireClose(float[] expected, float[] actual, double tolerance) {
        requireSame(expected.length, actual.length);
        for (int i = 0; i < expected.length; i++) requireClose(expected[i], actual[i], tolerance);
    }

    static void requireClose(double expected, double actual, double tolerance) {
        if (Math.abs(expected - actual) <= tolerance) return;
        throw new IllegalStateException("Merapi gives " + actual + " and the baseline " + expected);
    }
}

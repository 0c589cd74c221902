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
 * the baselines' arrays are at no disadvantage.
 */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MILLISECONDS)
@Warmup(iterations = 3, time = 400, timeUnit = TimeUnit.MILLISECONDS)
@Measurement(iterations = 5, time = 200, timeUnit = TimeUnit.MILLISECONDS)
@Fork(
        value = 1,
        jvmArgsAppend = {"-Xms2g", "-Xmx2g", "-XX:+IgnoreUnrecognizedVMOptions", "-XX:+UseTransparentHugePages"})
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
        if (run.getBenchmark().endsWith(".merapi")) check();
        cpu.close();
    }

    static void requireSame(Object expected, Object actual) {
        if (!Objects.deepEquals(expected, actual)) throw new IllegalStateException("Merapi and the baseline disagree");
    }
}

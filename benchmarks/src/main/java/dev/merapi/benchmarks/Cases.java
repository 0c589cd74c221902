package dev.merapi.benchmarks;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.regex.Pattern;

/** Times the cases of one size by the host's clock, from the call until the result is ready, as the baselines do. */
public final class Cases {
    private final Runnable finish;
    private final int log2n;
    private final Pattern only;
    private final Consumer<Timing> results;
    private final List<String> failed = new ArrayList<>();

    Cases(Runnable finish, int log2n, Pattern only, Consumer<Timing> results) {
        this.finish = finish;
        this.log2n = log2n;
        this.only = only;
        this.results = results;
    }

    /** Whether a case will be measured, so that a suite can spare itself the inputs of the others. */
    public boolean wants(String name) {
        return only.matcher(name).find();
    }

    /** Takes the median time of {@code call} and the wait for its queue. {@code check} throws if the last result is wrong. */
    public void measure(String name, Runnable call, Runnable check) {
        measure(name, () -> {}, call, check);
    }

    /** The same for a call that spoils its input, which {@code prepare} restores off the clock. */
    public void measure(String name, Runnable prepare, Runnable call, Runnable check) {
        if (!wants(name)) return;
        double micros = median(Pace.THOROUGH, prepare, call);
        check.run();
        results.accept(new Timing(name, log2n, micros));
    }

    /** The same in fewer calls. The last result is right if its digest is the baseline's. */
    void measureBriefly(String name, Runnable prepare, Runnable call, LongSupplier digest) {
        if (!wants(name)) return;
        double micros = median(Pace.BRIEF, prepare, call);
        results.accept(new Timing(name, log2n, micros, OptionalLong.of(digest.getAsLong())));
    }

    /** Runs all of a case, and notes its failure so that the suite can go on. */
    void attempt(String name, Runnable whole) {
        try {
            whole.run();
        } catch (RuntimeException | AssertionError e) {
            failed.add(name);
            System.err.print(name + " failed: ");
            e.printStackTrace(System.err);
        }
    }

    List<String> failed() {
        return List.copyOf(failed);
    }

    private double median(Pace pace, Runnable prepare, Runnable call) {
        time(prepare, call); // compiles the kernels
        long[] nanos = new long[pace.rounds(warmUp(pace, prepare, call))];
        Arrays.setAll(nanos, _ -> time(prepare, call));
        Arrays.sort(nanos);
        return nanos[nanos.length / 2] / 1e3;
    }

    /** Gives the nanoseconds of the fastest call. */
    private long warmUp(Pace pace, Runnable prepare, Runnable call) {
        long start = System.nanoTime();
        long fastest = Long.MAX_VALUE;
        for (int calls = 1; ; calls++) {
            fastest = Math.min(fastest, time(prepare, call));
            if (pace.isWarm(calls, System.nanoTime() - start, fastest)) return fastest;
        }
    }

    private long time(Runnable prepare, Runnable call) {
        prepare.run();
        finish.run();
        long start = System.nanoTime();
        call.run();
        finish.run();
        return System.nanoTime() - start;
    }
}

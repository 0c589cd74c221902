package dev.merapi.benchmarks;

import java.util.Arrays;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** Times the cases of one size by the host's clock, from the call until the result is ready, as the baselines do. */
public final class Cases {
    private static final int ROUNDS = 21;
    private static final int LEAST_WARM_UPS = 5;

    /** Short calls repeat for this long first, so that HotSpot has compiled their host code. */
    private static final long WARM_UP_NANOS = 250_000_000;

    private final Runnable finish;
    private final int log2n;
    private final Pattern only;
    private final Consumer<Timing> results;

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
        time(prepare, call);
        long compiled = System.nanoTime();
        for (int round = 1; round < LEAST_WARM_UPS || System.nanoTime() - compiled < WARM_UP_NANOS; round++)
            time(prepare, call);
        long[] nanos = new long[ROUNDS];
        Arrays.setAll(nanos, _ -> time(prepare, call));
        Arrays.sort(nanos);
        check.run();
        results.accept(new Timing(name, log2n, nanos[ROUNDS / 2] / 1e3));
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

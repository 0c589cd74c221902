package dev.merapi.internal.startup;

import dev.merapi.internal.compile.Warmup;
import dev.merapi.internal.driver.ffi.NativeLibrary;
import dev.merapi.runtime.Device;
import java.util.EnumSet;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Has daemon threads do the chores, as far as there are cores to spare. They touch none of the user's classes, and hold
 * no lock that an open context takes. This class has no lambda, since a JVM's first is slow to link.
 */
public final class Startup implements Runnable {
    /** With fewer, loading classes that may never be used would take time from the program and from HotSpot. */
    private static final int CORES_TO_PRELOAD = 4;

    /** The drills keep several threads and HotSpot's compiler busy. */
    private static final int CORES_TO_DRILL = 8;

    private static boolean begun;

    /** Whether a context computes on the cores, which then have better things to do than drills. */
    static volatile boolean coresCompute;

    /** The most urgent first. */
    enum Chore {
        /** The driver cannot start before this ends, so the caller loads its library meanwhile. */
        LINK,
        WARM_UP,
        REHEARSE,
        LOAD_RUNTIME,
        LOAD_ALGORITHMS,
        DRILL_STREAMS,
        DRILL_RADIX_SORTS,
        DRILL_MERGE_SORTS,
        DRILL_KEYS,
        DRILL_ARRAYS;

        void perform() {
            switch (this) {
                case LINK -> NativeLibrary.linkCalls();
                case WARM_UP -> Warmup.prepare();
                case REHEARSE -> Rehearsal.perform();
                case LOAD_RUNTIME -> Preloader.load(Preloader.RUNTIME);
                case LOAD_ALGORITHMS -> Preloader.load(Preloader.ALGORITHMS);
                case DRILL_STREAMS, DRILL_RADIX_SORTS, DRILL_MERGE_SORTS, DRILL_KEYS, DRILL_ARRAYS ->
                    Drill.perform(this);
            }
        }
    }

    private final List<Chore> chores;
    private final AtomicInteger next = new AtomicInteger();

    private Startup(List<Chore> chores) {
        this.chores = chores;
    }

    /** Only the first call does anything. */
    public static synchronized void begin() {
        if (begun) return;
        begun = true;
        int cores = Runtime.getRuntime().availableProcessors();
        if (cores == 1) return;
        Chore last = cores < CORES_TO_PRELOAD
                ? Chore.REHEARSE
                : cores < CORES_TO_DRILL ? Chore.LOAD_ALGORITHMS : Chore.DRILL_ARRAYS;
        List<Chore> chores = List.copyOf(EnumSet.range(Chore.LINK, last));
        Startup startup = new Startup(chores);
        // The caller mostly waits for the first chore, so even two cores have room for a second.
        for (int i = Math.clamp(cores - 1, 2, chores.size()); i > 0; i--) {
            Thread thread = new Thread(null, startup, "merapi-startup", 0, false);
            thread.setDaemon(true);
            thread.start();
        }
    }

    /** Tells it of a device that is being opened. */
    public static void opening(Device device) {
        if (!device.isGpu()) coresCompute = true;
    }

    @Override
    public void run() {
        for (int i = next.getAndIncrement(); i < chores.size(); i = next.getAndIncrement()) {
            try {
                chores.get(i).perform();
            } catch (RuntimeException | LinkageError _) {
                // If it matters, as a bad switch or denied native access does, the user's own call meets it too.
            }
        }
    }
}

package dev.merapi.internal.profile;

import dev.merapi.internal.config.OptionalModules;
import jdk.jfr.FlightRecorder;
import org.jspecify.annotations.Nullable;

/** Passes activities to Flight Recorder and to the timeline. Callers ask {@link #isOn} before they describe one. */
public final class Profiler {
    private static final @Nullable Timeline TIMELINE = Timeline.fromSetting();
    private static final boolean HAS_RECORDER = OptionalModules.has("jdk.jfr");

    private Profiler() {}

    /** Until someone starts Flight Recorder this reads two static fields, and no event class is loaded. */
    public static boolean isOn() {
        return TIMELINE != null || (isRecorderStarted() && FlightEvents.anyEnabled());
    }

    /** Reports what this thread did on the host from {@code startNanos}, of {@link System#nanoTime}, until now. */
    public static void onHost(String device, Activity activity, long startNanos) {
        long nanos = System.nanoTime() - startNanos;
        Thread thread = Thread.currentThread();
        report(device, "host thread " + thread.threadId() + " " + thread.getName(), activity, startNanos, nanos);
    }

    static void report(String device, String track, Activity activity, long startNanos, long nanos) {
        if (TIMELINE != null) TIMELINE.add(device, track, activity, startNanos, nanos);
        if (isRecorderStarted()) FlightEvents.commit(device, activity, nanos);
    }

    private static boolean isRecorderStarted() {
        return HAS_RECORDER && FlightRecorder.isInitialized();
    }
}

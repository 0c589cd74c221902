package dev.merapi.internal.profile;

import dev.merapi.internal.artifact.KernelLabel;
import dev.merapi.internal.config.Setting;
import java.io.IOException;
import java.io.Writer;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import org.jspecify.annotations.Nullable;

/**
 * A file in Chrome's trace event format, which Perfetto opens: a JSON array of slices, with a process for each device
 * and a thread for each queue. Slices go to the file as they come, so a long run takes no memory.
 */
final class Timeline {
    /** Threads and queues come and go. One that comes back after this many others gets a second track. */
    private static final int MAX_TRACKS = 4096;

    private final long originNanos = System.nanoTime();
    private final Map<String, Integer> devices = new HashMap<>();
    private final SequencedMap<List<String>, Integer> tracks = new LinkedHashMap<>(16, 0.75f, true);
    private int trackCount;
    private @Nullable Writer out;
    private String separator = "[\n";

    Timeline(Writer out) {
        this.out = out;
    }

    /** The timeline that the user asked for, which ends when the JVM does; or null. */
    static @Nullable Timeline fromSetting() {
        Optional<String> file = Setting.TRACE.value();
        if (file.isEmpty()) return null;
        try {
            Timeline timeline = new Timeline(Files.newBufferedWriter(Path.of(file.get())));
            Runtime.getRuntime().addShutdownHook(new Thread(null, timeline::close, "merapi-timeline", 0, false));
            return timeline;
        } catch (IOException e) {
            warn(e);
            return null;
        }
    }

    synchronized void add(String device, String track, Activity activity, long startNanos, long nanos) {
        int pid = devices.computeIfAbsent(device, _ -> {
            int id = devices.size() + 1;
            declare("process_name", id, 0, device);
            return id;
        });
        int tid = tracks.computeIfAbsent(List.of(device, track), _ -> {
            int id = ++trackCount;
            declare("thread_name", pid, id, track);
            return id;
        });
        if (tracks.size() > MAX_TRACKS) tracks.pollFirstEntry();
        String what = switch (activity) {
            case Activity.Compile(KernelLabel kernel) ->
                slice("compile", "compile " + kernel.name(), "\"source\":" + quote(kernel.source()));
            case Activity.Launch(KernelLabel kernel, long threads) ->
                slice("launch", kernel.name(), "\"source\":" + quote(kernel.source()) + ",\"threads\":" + threads);
            case Activity.Copy(String kind, long bytes) -> slice("copy", kind, "\"bytes\":" + bytes);
            case Activity.Allocation(String kind, long bytes) ->
                slice("allocation", "allocate " + kind, "\"bytes\":" + bytes);
        };
        // A slice may have begun just before this class was first used.
        double start = Math.max(0, startNanos - originNanos) / 1e3;
        write(String.format(
                Locale.ROOT,
                "{\"ph\":\"X\",\"pid\":%d,\"tid\":%d,\"ts\":%.3f,\"dur\":%.3f,%s}",
                pid,
                tid,
                start,
                nanos / 1e3,
                what));
    }

    synchronized void close() {
        try (Writer closing = out) {
            if (closing != null) closing.write(tracks.isEmpty() ? "[]\n" : "\n]\n");
        } catch (IOException e) {
            warn(e);
        }
        out = null;
    }

    private void declare(String what, int pid, int tid, String name) {
        write("{\"ph\":\"M\",\"pid\":" + pid + ",\"tid\":" + tid + ",\"name\":\"" + what + "\",\"args\":{\"name\":"
                + quote(name) + "}}");
    }

    private static String slice(String category, String name, String arguments) {
        return "\"cat\":\"" + category + "\",\"name\":" + quote(name) + ",\"args\":{" + arguments + "}";
    }

    private void write(String event) {
        if (out == null) return;
        try {
            out.append(separator).append(event);
            separator = ",\n";
        } catch (IOException e) {
            warn(e);
            close();
        }
    }

    private static String quote(String text) {
        StringBuilder json = new StringBuilder("\"");
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c < ' ' || c > '~' || c == '"' || c == '\\')
                json.append("\\u").append(HexFormat.of().toHexDigits(c));
            else json.append(c);
        }
        return json.append('"').toString();
    }

    private static void warn(IOException e) {
        System.getLogger("dev.merapi").log(Level.WARNING, Setting.TRACE.variable() + " cannot be written: " + e);
    }
}

package dev.merapi.internal.report;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A line of Java source, and the call through which it was inlined. The line is 0 when it is unknown. */
public record Location(
        String className,
        String method,
        String file,
        int line,
        @Nullable Location caller) {
    /** This line and its callers, innermost first. */
    public List<StackTraceElement> frames() {
        List<StackTraceElement> frames = new ArrayList<>();
        for (Location at = this; at != null; at = at.caller) {
            frames.add(new StackTraceElement(at.className, at.method, at.file, at.line));
        }
        return frames;
    }

    /** A place in a function, as reached through a call of it. Either may be unknown. */
    public static @Nullable Location join(@Nullable Location inner, @Nullable Location call) {
        if (inner == null || call == null) return inner == null ? call : inner;
        return new Location(inner.className, inner.method, inner.file, inner.line, join(inner.caller, call));
    }
}

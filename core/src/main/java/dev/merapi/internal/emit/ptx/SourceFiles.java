package dev.merapi.internal.emit.ptx;

import dev.merapi.internal.kernel.Pointer;
import dev.merapi.internal.report.Location;
import dev.merapi.internal.report.UserCode;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Numbers the Java source files of a module, so that profilers and sanitizers can name their lines. */
final class SourceFiles {

    private final Map<String, Integer> numbers = new LinkedHashMap<>();
    private final IdentityHashMap<Location, String> directives = new IdentityHashMap<>();

    /** The {@code .loc} directive for a location; empty if its line is unknown. */
    String locate(@Nullable Location location) {
        return location == null ? "" : directives.computeIfAbsent(location, this::directive);
    }

    private String directive(Location innermost) {
        Location shown = innermost;
        for (Location at = innermost; at != null; at = at.caller()) {
            if (at.line() > 0 && !isPlumbing(at.className())) {
                shown = at;
                break;
            }
        }
        if (shown.line() <= 0) return "";
        String folder = shown.className()
                .substring(0, shown.className().lastIndexOf('.') + 1)
                .replace('.', '/');
        int number = numbers.computeIfAbsent(folder + shown.file(), _ -> numbers.size() + 1);
        return "\t.loc " + number + " " + shown.line() + " 0\n";
    }

    /** Such code is shown at the line that called it. The algorithms keep their own lines, for those who tune them. */
    private static boolean isPlumbing(String className) {
        return UserCode.isJdks(className) || className.startsWith(Pointer.class.getPackageName());
    }

    /** The {@code .file} directives for all that {@link #locate} has seen. */
    String directives() {
        StringBuilder text = new StringBuilder();
        numbers.forEach((path, number) -> text.append(".file " + number + " \"" + escape(path) + "\"\n"));
        return text.toString();
    }

    /** PTX is ASCII and its strings have no escapes, so other bytes are written as in a URL. */
    private static String escape(String path) {
        StringBuilder escaped = new StringBuilder();
        for (byte b : path.getBytes(StandardCharsets.UTF_8)) {
            boolean plain = b > 0 && (Character.isLetterOrDigit(b) || "/._-$ ".indexOf(b) >= 0);
            if (plain) escaped.append((char) b);
            else escaped.append('%').append(HexFormat.of().withUpperCase().toHexDigits(b));
        }
        return escaped.toString();
    }
}

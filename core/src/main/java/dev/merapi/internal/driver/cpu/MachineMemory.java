package dev.merapi.internal.driver.cpu;

import com.sun.management.OperatingSystemMXBean;
import dev.merapi.internal.config.OptionalModules;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalLong;

/** The size of the machine's memory, or of the container's share of it. */
final class MachineMemory {
    private MachineMemory() {}

    /** Empty if neither the JDK nor the system tells it. */
    static OptionalLong bytes() {
        // Reading the files is much quicker than starting the JDK's management.
        OptionalLong read = Libc.LINUX ? ofLinux(Path.of("/")) : OptionalLong.empty();
        if (read.isPresent() || !OptionalModules.has("jdk.management")) return read;
        return OptionalLong.of(
                ((OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean()).getTotalMemorySize());
    }

    /** The least of the physical memory and the limits of this process's control groups, of version 1 or 2. */
    static OptionalLong ofLinux(Path root) {
        long least = Long.MAX_VALUE;
        for (String line : lines(root.resolve("proc/meminfo"))) {
            if (!line.startsWith("MemTotal:") || !line.endsWith(" kB")) continue;
            long kibibytes = limitIn(line.substring("MemTotal:".length(), line.length() - " kB".length()));
            if (kibibytes <= Long.MAX_VALUE / 1024) least = 1024 * kibibytes;
        }
        if (least == Long.MAX_VALUE) return OptionalLong.empty();
        Path groups = root.resolve("sys/fs/cgroup");
        for (String line : lines(root.resolve("proc/self/cgroup"))) {
            String[] parts = line.split(":", 3);
            if (parts.length < 3) continue;
            if (parts[1].isEmpty()) least = Math.min(least, limit(groups, parts[2], "memory.max"));
            if (List.of(parts[1].split(",", -1)).contains("memory"))
                least = Math.min(least, limit(groups.resolve("memory"), parts[2], "memory.limit_in_bytes"));
        }
        return OptionalLong.of(least);
    }

    /** A group is also bound by those above it. A container may see its own group as the top, whatever its name. */
    private static long limit(Path top, String group, String file) {
        long least = Long.MAX_VALUE;
        Path own = Path.of(top.toString(), group).normalize();
        for (Path at = own.startsWith(top) ? own : top; at != null && at.startsWith(top); at = at.getParent()) {
            for (String line : lines(at.resolve(file))) least = Math.min(least, limitIn(line));
        }
        return least;
    }

    private static long limitIn(String text) {
        try {
            return Long.parseLong(text.strip());
        } catch (NumberFormatException none) {
            // It says "max", or a number beyond a long.
            return Long.MAX_VALUE;
        }
    }

    private static List<String> lines(Path file) {
        try {
            return Files.readAllLines(file);
        } catch (IOException absent) {
            return List.of();
        }
    }
}

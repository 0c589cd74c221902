package dev.merapi.internal.compile;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.function.Executable;

/** A disk cache's folder, as a test sees it. */
record CacheFolder(Path path) {
    List<Path> files() throws IOException {
        if (!Files.exists(path)) return List.of();
        try (Stream<Path> files = Files.list(path)) {
            return files.toList();
        }
    }

    /** An entry that is written again is a new file under the old name. */
    private Set<List<Object>> entries() throws IOException {
        Set<List<Object>> entries = new HashSet<>();
        for (Path file : files())
            entries.add(List.of(
                    file, Files.readAttributes(file, BasicFileAttributes.class).fileKey()));
        return entries;
    }

    /** Whether the work compiles anything. */
    boolean isWrittenBy(Executable work) throws Throwable {
        Set<List<Object>> before = entries();
        work.execute();
        return !before.containsAll(entries());
    }
}

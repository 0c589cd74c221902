package dev.merapi.internal.cache;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.merapi.internal.driver.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DiskCacheTest {
    private static final int THREE_ENTRIES = 7 * 32 * 1024;

    private final List<String> built = Collections.synchronizedList(new ArrayList<>());
    private Path folder;

    @BeforeEach
    void chooseFolder(@TempDir Path parent) {
        folder = parent.resolve("cache");
    }

    /** Each call has a cache of its own, which shares only the folder with the others, as processes do. */
    private void get(String... key) {
        String text = String.join("|", key);
        assertThat(VendorBinaries.of(new DiskCache(folder, THREE_ENTRIES), text, () -> {
                    built.add(text);
                    return text.getBytes(UTF_8);
                }))
                .asString(UTF_8)
                .isEqualTo(text);
    }

    private List<Path> files() throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.toList();
        }
    }

    @Test
    void buildsOnceForEachKey() {
        get("ab", "c");
        get("a", "bc");
        get("ab", "c");
        get("a", "bc");
        assertThat(built).containsExactly("ab|c", "a|bc");
    }

    @Test
    void aDamagedEntryIsBuiltAgainAndReplaced() throws IOException {
        get("kernel");
        Path file = files().getFirst();
        byte[] good = Files.readAllBytes(file);
        byte[] flipped = good.clone();
        flipped[good.length - 1] ^= 1;
        for (byte[] damaged :
                List.of(new byte[0], Arrays.copyOf(good, good.length - 1), flipped, new byte[2 * THREE_ENTRIES])) {
            Files.write(file, damaged);
            get("kernel");
            assertThat(file).hasBinaryContent(good);
        }
        assertThat(built).hasSize(5);
    }

    @Test
    void evictsTheLeastRecentlyUsedEntriesAndNoOtherFile() throws IOException {
        get("a");
        get("b");
        get("c");
        Path notes = Files.writeString(folder.resolve("notes.txt"), "mine");
        for (Path file : files()) Files.setLastModifiedTime(file, FileTime.fromMillis(0));
        get("a");
        get("c");
        get("d");
        assertThat(files()).hasSize(4).contains(notes);
        for (String key : List.of("a", "c", "d", "b")) get(key);
        assertThat(built).containsExactly("a", "b", "c", "d", "b");
    }

    @Test
    void theFolderIsPrivateAndOneThatOthersCanWriteIsNotRead() throws IOException {
        get("a");
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(folder)))
                .isEqualTo("rwx------");
        Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxrwxrwx"));
        get("a");
        assertThat(built).containsExactly("a", "a");
    }

    @Test
    void aFolderThatCannotBeMadeOnlyCostsTheBuild() throws IOException {
        Files.writeString(folder, "a file");
        get("a");
        assertThat(built).containsExactly("a");
    }

    @Test
    void aFailedBuildLeavesNothing() throws IOException {
        assertThatThrownBy(() -> VendorBinaries.of(new DiskCache(folder, THREE_ENTRIES), "a", () -> {
                    throw new IllegalStateException("no");
                }))
                .hasMessage("no");
        assertThat(folder).doesNotExist();
    }

    @Test
    void concurrentWritersAndEvictorsAlwaysGetTheRightBinary() throws Exception {
        try (var threads = java.util.concurrent.Executors.newFixedThreadPool(8)) {
            for (var done : IntStream.range(0, 800)
                    .mapToObj(i -> threads.submit(() -> get("key" + i % 5)))
                    .toList()) done.get();
        }
        // Evictors that race may leave fewer entries than fit.
        for (String key : List.of("x", "y", "z")) get(key);
        assertThat(files()).hasSize(3);
    }

    /** Waits until the other process is ready too, and then competes with it for three entries. */
    static final class Compete {
        public static void main(String[] paths) throws Exception {
            DiskCacheTest test = new DiskCacheTest();
            test.folder = Path.of(paths[0]);
            test.get("warm");
            Files.createFile(Path.of(paths[1]));
            while (!Files.exists(Path.of(paths[2]))) Thread.sleep(1);
            for (int i = 0; i < 500; i++) test.get("key" + i % 5);
        }
    }

    @Test
    void concurrentProcessesAlwaysGetTheRightBinary() throws IOException {
        String first = folder.resolveSibling("first").toString();
        String second = folder.resolveSibling("second").toString();
        CompletableFuture<String> other = CompletableFuture.supplyAsync(
                () -> Tools.java(Map.of(), Compete.class, folder.toString(), first, second),
                work -> Thread.ofPlatform().start(work));
        assertThat(Tools.java(Map.of(), Compete.class, folder.toString(), second, first))
                .doesNotContain("not cached");
        assertThat(other.join()).doesNotContain("not cached");
        get("last");
        assertThat(files()).hasSize(3).allMatch(file -> file.toString().endsWith(".kernel"));
    }
}

package dev.merapi.internal.cache;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.System.Logger.Level;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Binaries in a folder, each in a file that is named by its key's hash. A file holds a checksum of that name and the
 * binary, then the binary. It appears by an atomic rename, so processes need no lock. The cache only saves time: when
 * the disk fails it, the binary is built.
 */
final class DiskCache {
    private static final int CHECKSUM_BYTES = 32;

    /** Each entry counts as at least this, which also bounds the number of files that an eviction lists. */
    private static final long LEAST_CHARGE = 64 << 10;

    /** Entries, and those that a process began and never renamed. No other file in the folder is ever deleted. */
    private static final Pattern OWN_FILE = Pattern.compile("[0-9a-f]{64}(\\.kernel|\\d+\\.part)");

    private final Path folder;
    private final long capacity;

    DiskCache(Path folder, long capacity) {
        this.folder = folder;
        this.capacity = capacity;
    }

    byte[] get(List<String> key, Supplier<byte[]> build) {
        try {
            PrivateFolder.ensure(folder);
        } catch (IOException e) {
            log(Level.WARNING, "compiled kernels are not cached: " + e);
            return build.get();
        }
        String name = nameOf(key);
        return read(name).orElseGet(() -> {
            byte[] binary = build.get();
            write(name, binary);
            return binary;
        });
    }

    private Optional<byte[]> read(String name) {
        Path file = folder.resolve(name + ".kernel");
        try {
            long size = Files.size(file);
            if (size < CHECKSUM_BYTES || size > capacity) return Optional.empty();
            byte[] entry = Files.readAllBytes(file);
            byte[] binary = Arrays.copyOfRange(entry, Math.min(CHECKSUM_BYTES, entry.length), entry.length);
            if (!Arrays.equals(checksum(name, binary), Arrays.copyOf(entry, CHECKSUM_BYTES))) return Optional.empty();
            Files.setLastModifiedTime(file, FileTime.from(Instant.now()));
            return Optional.of(binary);
        } catch (IOException absentOrUnreadable) {
            return Optional.empty();
        }
    }

    private void write(String name, byte[] binary) {
        byte[] entry = ByteBuffer.allocate(CHECKSUM_BYTES + binary.length)
                .put(checksum(name, binary))
                .put(binary)
                .array();
        try {
            Path part = Files.createTempFile(folder, name, ".part");
            try {
                Files.move(Files.write(part, entry), folder.resolve(name + ".kernel"), StandardCopyOption.ATOMIC_MOVE);
            } finally {
                Files.deleteIfExists(part);
            }
            evict();
        } catch (IOException | UncheckedIOException e) {
            log(Level.DEBUG, "a compiled kernel was not cached: " + e);
        }
    }

    private record Entry(Path file, FileTime used, long charge) {}

    /** Keeps the most recently used entries that fit. */
    private void evict() throws IOException {
        List<Entry> entries = new ArrayList<>();
        try (Stream<Path> files = Files.list(folder)) {
            for (Path file : files.toList()) {
                if (OWN_FILE.matcher(file.getFileName().toString()).matches())
                    describe(file).ifPresent(entries::add);
            }
        }
        entries.sort(Comparator.comparing(Entry::used).reversed());
        long total = 0;
        for (Entry entry : entries) {
            total += entry.charge();
            if (total > capacity) Files.deleteIfExists(entry.file());
        }
    }

    private static Optional<Entry> describe(Path file) throws IOException {
        try {
            BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
            return Optional.of(
                    new Entry(file, attributes.lastModifiedTime(), Math.max(LEAST_CHARGE, attributes.size())));
        } catch (NoSuchFileException evictedByAnotherProcess) {
            return Optional.empty();
        }
    }

    private static String nameOf(List<String> key) {
        MessageDigest digest = sha256();
        // Hashing each part alone keeps ("ab", "c") apart from ("a", "bc").
        for (String part : key) digest.update(sha256().digest(part.getBytes(UTF_8)));
        return HexFormat.of().formatHex(digest.digest());
    }

    private static byte[] checksum(String name, byte[] binary) {
        MessageDigest digest = sha256();
        digest.update(name.getBytes(UTF_8));
        return digest.digest(binary);
    }

    private static MessageDigest sha256() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError("every JDK has SHA-256", e);
        }
    }

    private static void log(Level level, String message) {
        System.getLogger("dev.merapi").log(level, message);
    }
}

package dev.merapi.internal.cache;

import dev.merapi.internal.config.Setting;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.System.Logger.Level;
import java.nio.ByteBuffer;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Entries in a folder, each in a file that is named by a number. A file holds a checksum of that name and the content, then
 * the content. It appears by an atomic rename, so processes need no lock. Different things may get one name, so an entry must
 * say what it is. The cache only saves time: what the disk cannot give is missing, and what it cannot take is dropped.
 */
public final class DiskCache {
    private static final long CAPACITY = 256L << 20;

    /** Each entry counts as at least this, which also bounds the number of files that an eviction lists. */
    private static final long LEAST_CHARGE = 64 << 10;

    private static volatile @Nullable DiskCache last;

    private final Path folder;
    private final long capacity;
    private volatile boolean warned;

    /** How much this process may write before it looks at the folder again. */
    private long allowance;

    DiskCache(Path folder, long capacity) {
        this.folder = folder;
        this.capacity = capacity;
    }

    /** The one that the user's switches ask for, or null if they turn it off or the user has no home. */
    public static @Nullable DiskCache configured() {
        String chosen = Setting.CACHE.value().orElse(null);
        if ("off".equalsIgnoreCase(chosen) || "false".equalsIgnoreCase(chosen)) return null;
        Path folder;
        try {
            folder = chosen != null ? Path.of(chosen) : usersFolder();
        } catch (InvalidPathException e) {
            // As with a name that is not ASCII, in a process that has no locale.
            log(chosen != null ? Level.WARNING : Level.DEBUG, "compiled kernels are not cached: " + e);
            return null;
        }
        if (chosen == null && !folder.isAbsolute()) return null;
        DiskCache cache = last;
        if (cache == null || !cache.folder.equals(folder)) {
            cache = new DiskCache(folder, CAPACITY);
            last = cache;
        }
        return cache;
    }

    private static Path usersFolder() {
        String base = System.getenv("XDG_CACHE_HOME");
        return base != null && Path.of(base).isAbsolute()
                ? Path.of(base, "merapi")
                : Path.of(System.getProperty("user.home"), ".cache", "merapi");
    }

    /** Whether it has any file that it could use. */
    public boolean hasEntries() {
        try (DirectoryStream<Path> files = Files.newDirectoryStream(folder)) {
            if (!files.iterator().hasNext()) return false;
            PrivateFolder.ensure(folder);
            return true;
        } catch (IOException | DirectoryIteratorException absentOrUnreadable) {
            return false;
        }
    }

    private boolean isUsable() {
        try {
            PrivateFolder.ensure(folder);
            return true;
        } catch (IOException e) {
            if (!warned) log(Level.WARNING, "compiled kernels are not cached: " + e);
            warned = true;
            return false;
        }
    }

    /** An entry's content, or null if it is missing or damaged. */
    public @Nullable EntryReader read(long name) {
        File file = fileOf(name).toFile();
        long size = file.length();
        if (size < Long.BYTES || size > capacity || !isUsable()) return null;
        // Unlike a channel, a stream is not closed by its thread's interrupt, and its classes are loaded already.
        try (InputStream in = new FileInputStream(file)) {
            byte[] entry = in.readAllBytes();
            if (entry.length < Long.BYTES) return null;
            if (ByteBuffer.wrap(entry).getLong() != checksum(name, entry)) return null;
            // In a read-only folder this fails, and nothing is evicted there either.
            var _ = file.setLastModified(System.currentTimeMillis());
            return new EntryReader(entry, Long.BYTES);
        } catch (IOException absentOrUnreadable) {
            return null;
        }
    }

    public void write(long name, byte[] content) {
        if (content.length > capacity / 2 || !isUsable()) return;
        ByteBuffer entry = ByteBuffer.allocate(Long.BYTES + content.length).put(Long.BYTES, content);
        entry.putLong(checksum(name, entry.array()));
        try {
            Path part = PrivateFolder.newFile(folder, name);
            try {
                try (OutputStream out = new FileOutputStream(part.toFile())) {
                    out.write(entry.array());
                }
                Files.move(part, fileOf(name), StandardCopyOption.ATOMIC_MOVE);
            } finally {
                Files.deleteIfExists(part);
            }
            charge(Math.max(LEAST_CHARGE, entry.capacity()));
        } catch (IOException | DirectoryIteratorException e) {
            log(Level.DEBUG, "a compiled kernel was not cached: " + e);
        }
    }

    private Path fileOf(long name) {
        return folder.resolve(HexFormat.of().toHexDigits(name) + ".kernel");
    }

    private static long checksum(long name, byte[] entry) {
        return name + Fingerprint.of(entry, Long.BYTES, entry.length - Long.BYTES);
    }

    /** Other processes may fill the folder meanwhile, so it is listed again after a small part of the capacity. */
    private synchronized void charge(long bytes) throws IOException {
        allowance -= bytes;
        if (allowance < 0) allowance = Math.min(capacity - evict(), capacity / 16);
    }

    private record Entry(Path file, FileTime used, long charge) implements Comparable<Entry> {
        @Override
        public int compareTo(Entry other) {
            return used.compareTo(other.used);
        }
    }

    /** If the entries do not fit, drops those that were used longest ago, and some more. Gives the size of the rest. */
    private long evict() throws IOException {
        List<Entry> entries = new ArrayList<>();
        long total = 0;
        try (DirectoryStream<Path> files = Files.newDirectoryStream(folder)) {
            for (Path file : files) {
                Entry entry = isOwn(file.getFileName().toString()) ? describe(file) : null;
                if (entry == null) continue;
                entries.add(entry);
                total += entry.charge;
            }
        }
        if (total <= capacity) return total;
        Collections.sort(entries);
        for (int i = 0; total > capacity - capacity / 16; i++) {
            Files.deleteIfExists(entries.get(i).file);
            total -= entries.get(i).charge;
        }
        return total;
    }

    /** Entries of any release, and those that a process began and never renamed. No other file is ever deleted. */
    private static boolean isOwn(String name) {
        int digits = 0;
        while (digits < name.length() && HexFormat.isHexDigit(name.charAt(digits))) digits++;
        String rest = name.substring(digits);
        return rest.equals(".kernel") ? digits == 16 || digits == 64 : rest.equals(".part") && digits >= 32;
    }

    private static @Nullable Entry describe(Path file) throws IOException {
        try {
            BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
            return new Entry(file, attributes.lastModifiedTime(), Math.max(LEAST_CHARGE, attributes.size()));
        } catch (NoSuchFileException evictedByAnotherProcess) {
            return null;
        }
    }

    private static void log(Level level, String message) {
        System.getLogger("dev.merapi").log(level, message);
    }
}

package dev.merapi.internal.cache;

import dev.merapi.internal.artifact.Target;
import dev.merapi.internal.config.Setting;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** The files in which the user sees one compile of one kernel. */
public final class Dump {
    private static final int LONGEST_NAME = 80;
    private static final AtomicInteger COMPILES = new AtomicInteger();

    private final Path folder;
    private final String name;

    private Dump(Path folder, String name) {
        this.folder = folder;
        this.name = name;
    }

    /** Whether the user's switches ask for dumps. */
    public static boolean isOn() {
        return Setting.DUMP.value().isPresent();
    }

    /**
     * Starts a kernel's files, or gives null if there are to be none.
     *
     * @param kernel any text, of which the files' names are made
     */
    public static @Nullable Dump of(String kernel, Target target) {
        String folder = Setting.DUMP.value().orElse(null);
        if (folder == null) return null;
        String safe = kernel.replaceAll("[^A-Za-z0-9]+", "_");
        return new Dump(
                Path.of(folder),
                ProcessHandle.current().pid() + "-" + COMPILES.incrementAndGet() + "-"
                        + safe.substring(0, Math.min(safe.length(), LONGEST_NAME)) + "."
                        + target.name().replaceAll("\\W+", "_"));
    }

    public void write(String extension, byte[] content) {
        try {
            Files.write(Files.createDirectories(folder).resolve(name + "." + extension), content);
        } catch (IOException e) {
            System.getLogger("dev.merapi").log(Level.WARNING, Setting.DUMP.variable() + " cannot be written: " + e);
        }
    }
}

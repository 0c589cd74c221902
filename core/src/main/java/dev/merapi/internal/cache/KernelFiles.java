package dev.merapi.internal.cache;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.merapi.internal.config.Setting;
import dev.merapi.internal.driver.BuildCache;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/** The disk cache and the dump for one compile of one kernel, as the user's switches have them. */
public final class KernelFiles implements BuildCache {
    private static final long CACHE_BYTES = 256L << 20;
    private static final int LONGEST_NAME = 80;
    private static final AtomicInteger COMPILES = new AtomicInteger();

    private final String kernel;
    private final String target;
    private final int number = COMPILES.incrementAndGet();

    /**
     * Starts a compile.
     *
     * @param kernel any text, of which the dumps' names are made
     * @param target names the device's architecture and its driver's version
     */
    public KernelFiles(String kernel, String target) {
        this.kernel = kernel;
        this.target = target;
    }

    @Override
    public byte[] binary(String language, String source, Supplier<byte[]> build) {
        dump(language, () -> source.getBytes(UTF_8));
        Optional<String> folder = Setting.CACHE.value();
        if (folder.isPresent() && folder.get().equalsIgnoreCase("off")) return build.get();
        // The release stands for the options that the back ends pass to the vendors' compilers.
        String release = String.valueOf(KernelFiles.class.getPackage().getImplementationVersion());
        return new DiskCache(folder.map(Path::of).orElseGet(KernelFiles::userCache), CACHE_BYTES)
                .get(List.of(release, target, language, source), build);
    }

    @Override
    public void dump(String language, Supplier<byte[]> content) {
        Optional<String> folder = Setting.DUMP.value();
        if (folder.isEmpty()) return;
        String safe = kernel.replaceAll("[^A-Za-z0-9]+", "_");
        String name = "%d-%d-%s.%s"
                .formatted(
                        ProcessHandle.current().pid(),
                        number,
                        safe.substring(0, Math.min(safe.length(), LONGEST_NAME)),
                        language);
        try {
            Files.write(Files.createDirectories(Path.of(folder.get())).resolve(name), content.get());
        } catch (IOException e) {
            System.getLogger("dev.merapi").log(Level.WARNING, Setting.DUMP.variable() + " cannot be written: " + e);
        }
    }

    private static Path userCache() {
        String base = System.getenv("XDG_CACHE_HOME");
        return base != null && Path.of(base).isAbsolute()
                ? Path.of(base, "merapi")
                : Path.of(System.getProperty("user.home"), ".cache", "merapi");
    }
}

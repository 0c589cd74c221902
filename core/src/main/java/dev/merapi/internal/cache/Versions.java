package dev.merapi.internal.cache;

import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.JarURLConnection;
import java.net.URISyntaxException;
import java.net.URL;
import java.security.CodeSource;
import java.util.Arrays;
import java.util.Enumeration;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.jspecify.annotations.Nullable;

/** Tells this build of Merapi, on this JDK, from all others. A version's number would not: snapshots share theirs. */
public final class Versions {
    private static final String ROOT = "dev/merapi/";

    /** Null if Merapi was loaded in a way that does not show its files. */
    private static final @Nullable String STAMP = find();

    private Versions() {}

    /** Null if the build cannot be told, and so nothing that it compiles may be stored. */
    public static @Nullable String stamp() {
        return STAMP;
    }

    private static @Nullable String find() {
        CodeSource source = Versions.class.getProtectionDomain().getCodeSource();
        URL location = source == null ? null : source.getLocation();
        if (location == null) return null;
        File modules = new File(System.getProperty("java.home"), "lib/modules");
        String jdk = System.getProperty("java.vendor") + " " + System.getProperty("java.runtime.version") + " "
                + modules.length() + " ";
        try {
            if (location.getProtocol().equals("jrt")) return jdk + modules.lastModified();
            if (!location.getProtocol().equals("file"))
                return location.openConnection() instanceof JarURLConnection nested
                        ? jdk + ofJar(nested.getJarFile())
                        : null;
            File library = new File(location.toURI());
            if (library.isDirectory()) return jdk + ofFolder(new File(library, ROOT));
            try (ZipFile jar = new ZipFile(library)) {
                return jdk + ofJar(jar);
            }
        } catch (IOException | URISyntaxException | IllegalArgumentException unreadable) {
            return null;
        }
    }

    /** A jar's directory has the checksum of each file. */
    private static long ofJar(ZipFile jar) throws IOException {
        EntryWriter all = new EntryWriter();
        for (Enumeration<? extends ZipEntry> entries = jar.entries(); entries.hasMoreElements(); ) {
            ZipEntry entry = entries.nextElement();
            if (entry.getName().contains(ROOT)) all.number(entry.getCrc()).number(entry.getSize());
        }
        if (all.size() == 0) throw new FileNotFoundException(ROOT);
        return all.fingerprint();
    }

    /** A build tool's output, whose files get a new time when they change. */
    private static long ofFolder(File folder) throws IOException {
        String[] names = folder.list();
        if (names == null) throw new FileNotFoundException(folder.toString());
        Arrays.sort(names);
        EntryWriter all = new EntryWriter();
        for (String name : names) {
            File file = new File(folder, name);
            all.number(!name.endsWith(".class") && file.isDirectory() ? ofFolder(file) : file.lastModified());
        }
        return all.fingerprint();
    }
}

package dev.merapi.internal.startup;

import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.security.CodeSource;
import java.util.ArrayList;
import java.util.Enumeration;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** Loads and verifies whole packages of the library. It initializes no class, so it runs none of their code. */
final class Preloader {
    // Each with its parts, in the order in which a first call comes to them.
    static final List<String> RUNTIME = List.of(
            "internal/driver/ffi",
            "internal/driver/cudalike",
            "internal/driver/cuda",
            "runtime",
            "internal/runtime",
            "internal/cache",
            "internal/artifact",
            "internal/report",
            "internal/bytecode/capture",
            "internal/compile");
    static final List<String> ALGORITHMS =
            List.of("algorithm", "internal/algorithm", "kernel", "internal/kernel", "internal/primitive");

    /** The parts of those that only arrays or lanes need, which most programs do not use. */
    private static final List<String> LEFT_OUT = List.of("/array/", "/matrix/", "/LaneCompiler");

    private static final String ROOT = "dev/merapi/";
    private static final String SUFFIX = ".class";

    private Preloader() {}

    static void load(List<String> folders) {
        for (String name : classesIn(folders)) {
            try {
                // To give the fields, HotSpot links the class.
                var _ = Class.forName(name, false, Preloader.class.getClassLoader())
                        .getFields();
            } catch (ClassNotFoundException _) {
                // The loader has been closed.
                return;
            }
        }
    }

    /** None, unless the library is a jar or a folder of the file system. */
    static List<String> classesIn(List<String> folders) {
        List<String> files = new ArrayList<>();
        CodeSource source = Preloader.class.getProtectionDomain().getCodeSource();
        if (source == null || source.getLocation() == null) return List.of();
        try {
            File library = new File(source.getLocation().toURI());
            if (library.isDirectory()) listFolder(library, ROOT, files);
            else listJar(library, files);
        } catch (IOException | URISyntaxException | IllegalArgumentException elsewhere) {
            return List.of();
        }
        List<String> classes = new ArrayList<>();
        for (String folder : folders) {
            String prefix = ROOT + folder + "/";
            for (String file : files) {
                if (file.startsWith(prefix) && file.endsWith(SUFFIX) && !isLeftOut(file))
                    classes.add(
                            file.substring(0, file.length() - SUFFIX.length()).replace('/', '.'));
            }
        }
        return classes;
    }

    private static boolean isLeftOut(String file) {
        for (String part : LEFT_OUT) {
            if (file.contains(part)) return true;
        }
        return false;
    }

    private static void listFolder(File library, String folder, List<String> files) {
        String[] names = new File(library, folder).list();
        if (names == null) return;
        for (String name : names) {
            if (name.endsWith(SUFFIX)) files.add(folder + name);
            else listFolder(library, folder + name + "/", files);
        }
    }

    private static void listJar(File library, List<String> files) throws IOException {
        try (ZipFile jar = new ZipFile(library)) {
            for (Enumeration<? extends ZipEntry> entries = jar.entries(); entries.hasMoreElements(); ) {
                String name = entries.nextElement().getName();
                if (name.startsWith(ROOT)) files.add(name);
            }
        }
    }
}

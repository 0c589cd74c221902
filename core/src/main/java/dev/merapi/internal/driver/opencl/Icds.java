package dev.merapi.internal.driver.opencl;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads which drivers the OpenCL loader would start on Linux, without starting any. */
final class Icds {
    private static final Pattern GPU_DRIVER =
            Pattern.compile("lib(igdrcl|amdocl|nvidia-opencl|mali|RusticlOpenCL|MesaOpenCL).*");

    private Icds() {}

    /** Whether there is a driver, and each is known to be for a GPU. The two common loaders' variables all count. */
    static boolean areAllForGpus(Map<String, String> environment) {
        File folder = new File(setting(environment, "OPENCL_VENDOR_PATH", "/etc/OpenCL/vendors"));
        List<String> libraries = new ArrayList<>();
        Stream.of(setting(environment, "OCL_ICD_FILENAMES", "").split(":", -1))
                .filter(name -> !name.isEmpty())
                .forEach(libraries::add);
        String vendors = setting(environment, "OCL_ICD_VENDORS", folder.getPath());
        File[] files = new File(vendors).listFiles((_, name) -> name.endsWith(".icd"));
        try {
            if (files != null) {
                for (File file : files) libraries.add(read(file));
            } else if (vendors.endsWith(".icd")) {
                libraries.add(read(vendors.contains("/") ? new File(vendors) : new File(folder, vendors)));
            } else if (!vendors.equals(folder.getPath())) {
                libraries.add(vendors);
            }
        } catch (IOException unreadable) {
            return false;
        }
        return !libraries.isEmpty()
                && libraries.stream()
                        .allMatch(library ->
                                GPU_DRIVER.matcher(new File(library).getName()).matches());
    }

    private static String setting(Map<String, String> environment, String name, String otherwise) {
        String value = environment.getOrDefault(name, "");
        return value.isEmpty() ? otherwise : value;
    }

    private static String read(File file) throws IOException {
        return new String(Files.readAllBytes(file.toPath()), StandardCharsets.UTF_8).strip();
    }
}

package dev.merapi.internal.driver;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/** Builds libraries that behave as drivers do on hardware that the tests cannot have, and runs child JVMs on them. */
public final class FakeDrivers {
    private static final Path SOURCES = Path.of("src/test/fake-drivers");

    private FakeDrivers() {}

    static Path cudaStub() {
        return Path.of(Tools.setting("MERAPI_TEST_CUDA_LIBRARIES"), "stubs/libcuda.so");
    }

    /** Makes a libcuda.so.1 of a source's functions; the toolkit's stub supplies the others. */
    static void cuda(Path folder, Path source, String... options) throws IOException {
        overlay(folder, source, cudaStub(), "libcuda.so.1", options);
    }

    /** The card of {@code cuda.c}. */
    public static void card(Path folder) throws IOException {
        cuda(folder, SOURCES.resolve("cuda.c"), "-I" + Tools.setting("MERAPI_TEST_CUDA_HEADERS"));
    }

    /** The stand-in for ROCm, which runs on whichever libcuda.so.1 it finds. */
    public static void hip(Path folder) {
        Stream.of("MERAPI_TEST_HIP_HEADERS", "MERAPI_TEST_CUDA_HEADERS", "MERAPI_TEST_CUDA_LIBRARIES")
                .forEach(Tools::setting);
        Tools.run("src/test/hip-on-cuda/build", folder);
    }

    /** The GPU of {@code opencl.c}, with a list of drivers that has only Intel's. */
    public static void openClGpu(Path folder) throws IOException {
        Tools.require(Files.exists(Path.of("/usr/include/CL/cl_ext.h")), "OpenCL's headers are not installed");
        Path loader =
                Path.of(Tools.run("gcc", "-print-file-name=libOpenCL.so.1").strip());
        Tools.require(Files.exists(loader), "the OpenCL loader is not installed");
        overlay(folder, SOURCES.resolve("opencl.c"), loader, "libOpenCL.so.1");
        Files.writeString(folder.resolve("intel.icd"), "libigdrcl.so");
    }

    private static void overlay(Path folder, Path source, Path real, String name, String... options)
            throws IOException {
        // The real library calls itself by that name too. Under another of the same length, it can be a dependency.
        String other = name.replaceFirst("lib.", "lib_");
        byte[] renamed = new String(Files.readAllBytes(real), ISO_8859_1)
                .replace(name, other)
                .getBytes(ISO_8859_1);
        Stream<Object> command = Stream.of(
                "gcc",
                "-shared",
                "-fPIC",
                source,
                "-Wl,--no-as-needed",
                Files.write(folder.resolve(other), renamed),
                "-o",
                folder.resolve(name));
        Tools.run(Stream.concat(command, Stream.of(options)).toArray());
    }

    /** Runs a class on the drivers in a folder. What they compile must not reach the disk cache. */
    public static String java(Path folder, Map<String, String> variables, Class<?> main, String... arguments) {
        Map<String, String> all = new HashMap<>(variables);
        all.put("LD_LIBRARY_PATH", folder + ":" + folder + "/lib:" + Tools.setting("MERAPI_TEST_CUDA_LIBRARIES"));
        all.put("ROCM_PATH", folder.toString());
        all.put("OCL_ICD_VENDORS", folder.toString());
        all.put("MERAPI_CACHE", "off");
        return Tools.java(all, main, arguments);
    }
}

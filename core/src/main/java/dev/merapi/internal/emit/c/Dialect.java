package dev.merapi.internal.emit.c;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/**
 * A vendor's C, on a device with certain features.
 *
 * @param prelude the text with which every source begins
 * @param options what the vendor's compiler must be told, apart from the target and the language's version
 * @param toleratesEndedThreads whether a barrier or a warp operation works without the threads that have ended
 */
public record Dialect(String prelude, List<String> options, Set<Feature> features, boolean toleratesEndedThreads) {
    private static final String OPEN_CL = read("opencl.h") + read("java.h");
    private static final String HIP = read("hip.h") + read("java.h");

    /** Something that only some OpenCL devices have. */
    public enum Feature {
        DOUBLES("doubles (cl_khr_fp64)"),
        LONG_ATOMICS("64-bit atomics (cl_khr_int64_base_atomics)"),
        SUBGROUPS("warp operations (subgroups, with cl_intel_required_subgroup_size)"),
        ROUNDED_DIVIDE_SQRT("correctly rounded float division and square root (CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT)"),
        SUBNORMAL_FLOATS("subnormal floats (CL_FP_DENORM)");

        private final String description;

        Feature(String description) {
            this.description = description;
        }

        String description() {
            return description;
        }
    }

    public static Dialect hip() {
        List<String> options = List.of(
                "-ffp-contract=off", "-fno-gpu-flush-denormals-to-zero", "-fhip-fp32-correctly-rounded-divide-sqrt");
        return new Dialect(HIP, options, Set.copyOf(EnumSet.allOf(Feature.class)), true);
    }

    /** Its kernels have a second parameter: a local pointer, for all shared memory. */
    public static Dialect openCl(Set<Feature> features) {
        // Some drivers print the count of warnings, such as those for unused labels, to the process's own output.
        List<String> options = features.contains(Feature.ROUNDED_DIVIDE_SQRT)
                ? List.of("-w", "-cl-fp32-correctly-rounded-divide-sqrt")
                : List.of("-w");
        return new Dialect(OPEN_CL, options, Set.copyOf(features), false);
    }

    boolean has(Feature feature) {
        return features.contains(feature);
    }

    private static String read(String name) {
        try (InputStream in = Objects.requireNonNull(Dialect.class.getResourceAsStream(name), name)) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

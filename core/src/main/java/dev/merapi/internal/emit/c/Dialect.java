package dev.merapi.internal.emit.c;

import dev.merapi.internal.artifact.Language;
import dev.merapi.internal.artifact.Target;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Objects;

/**
 * A vendor's C, on a target with certain features. OpenCL's kernels have a second parameter: a local pointer, for all
 * shared memory.
 */
public record Dialect(Target target) {
    private static final String OPEN_CL = read("opencl.h") + read("java.h");
    private static final String HIP = read("hip.h") + read("java.h");

    /** The text with which every source begins. */
    public String prelude() {
        return target.language() == Language.HIP ? HIP : OPEN_CL;
    }

    /** What the vendor's compiler must be told, apart from the architecture and the language's version. */
    public List<String> options() {
        if (target.language() == Language.HIP)
            return List.of(
                    "-ffp-contract=off",
                    "-fno-gpu-flush-denormals-to-zero",
                    "-fhip-fp32-correctly-rounded-divide-sqrt");
        // Some drivers print the count of warnings, such as those for unused labels, to the process's own output.
        return has(Target.Feature.ROUNDED_DIVIDE_SQRT)
                ? List.of("-w", "-cl-fp32-correctly-rounded-divide-sqrt")
                : List.of("-w");
    }

    /** Intel's OpenCL forms subgroups within a block's rows, but a warp must run on into the next row. */
    boolean formsWarpsInRows() {
        return target.language() == Language.OPENCL;
    }

    boolean has(Target.Feature feature) {
        return target.has(feature);
    }

    private static String read(String name) {
        try (InputStream in = Objects.requireNonNull(Dialect.class.getResourceAsStream(name), name)) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

package dev.merapi.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.merapi.internal.spirv.SpirvKernel;
import dev.merapi.internal.spirv.SpirvProgram;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What a file of kernels tells without a device. */
final class KernelFile {
    private static final long MAX_FILE_BYTES = 256 << 20;
    private static final Pattern PTX_VERSION = Pattern.compile("\\.version\\s++\\d");
    private static final Pattern PTX_ENTRY = Pattern.compile("\\.entry\\s++([\\w$%]++)\\s*+(?:\\(([^(){]*+)\\))?");

    /** A string is matched as well, so that a slash in a file's name starts no comment. */
    private static final Pattern PTX_COMMENT = Pattern.compile("\"[^\"\\n]*+\"|//[^\\n]*+|/\\*(?s:.*?)(?:\\*/|\\z)");

    private KernelFile() {}

    static byte[] read(Path file) throws IOException {
        Mistake.unlessFile(file);
        if (Files.size(file) > MAX_FILE_BYTES)
            throw new Mistake(file + " is larger than the limit of " + (MAX_FILE_BYTES >> 20) + " MiB");
        return Files.readAllBytes(file);
    }

    static SpirvProgram spirv(byte[] bytes) {
        return SpirvProgram.load(List.of(bytes), Map.of(), List.of());
    }

    static List<SpirvKernel> kernelsOf(SpirvProgram program) {
        return program.kernelNames().stream()
                .map(name -> Objects.requireNonNull(program.kernel(name)))
                .toList();
    }

    /** Each kernel's name, with its arguments in the file's own words. */
    static Map<String, List<String>> signatures(Path file, byte[] bytes) {
        Map<String, List<String>> kernels = new LinkedHashMap<>();
        if (SpirvProgram.recognizes(bytes)) {
            for (SpirvKernel kernel : kernelsOf(spirv(bytes)))
                kernels.put(
                        kernel.name(),
                        kernel.parameters().stream()
                                .map(SpirvKernel.Parameter::type)
                                .toList());
            return kernels;
        }
        String ptx = PTX_COMMENT.matcher(new String(bytes, ISO_8859_1)).replaceAll(" ");
        if (!PTX_VERSION.matcher(ptx).find()) throw new Mistake(file + " is neither SPIR-V nor PTX");
        for (Matcher entry = PTX_ENTRY.matcher(ptx); entry.find(); ) {
            kernels.put(
                    entry.group(1),
                    Stream.of(Objects.requireNonNullElse(entry.group(2), "").split(","))
                            .map(parameter ->
                                    parameter.replace(".param", "").strip().replaceAll("\\s+", " "))
                            .filter(parameter -> !parameter.isEmpty())
                            .toList());
        }
        return kernels;
    }
}

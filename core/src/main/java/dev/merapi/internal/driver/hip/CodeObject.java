package dev.merapi.internal.driver.hip;

import dev.merapi.internal.driver.DriverKernel.Parameter;
import dev.merapi.internal.driver.cudalike.Elf;
import dev.merapi.internal.driver.cudalike.Image;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Reads the kernels of an AMD code object, or of clang's bundle of them. HIP has no call that lists parameters. */
final class CodeObject {
    private static final int EM_AMDGPU = 224;
    private static final int NT_AMDGPU_METADATA = 32;
    private static final String BUNDLE_MAGIC = "__CLANG_OFFLOAD_BUNDLE__";
    private static final int MAX_ARGUMENT_BYTES = 1 << 16;

    private CodeObject() {}

    /** Each kernel's parameters by its name, after checking the binary's extents. Throws INVALID_BINARY. */
    static Map<String, List<Parameter>> kernels(byte[] binary) {
        Image image = Image.of(binary);
        Map<String, List<Parameter>> kernels = new TreeMap<>();
        if (Elf.isElf(image)) read(image, kernels);
        else if (image.startsWith(BUNDLE_MAGIC)) readBundle(image, kernels);
        else if (image.startsWith("CCOB"))
            throw Image.invalid("the bundle is compressed: build it with --no-offload-compress");
        else throw Image.invalid("the program is neither SPIR-V, an AMD code object, nor a bundle of code objects");
        return kernels;
    }

    /** A count, and for each entry its offset, its size, and its name with the length before it. */
    private static void readBundle(Image bundle, Map<String, List<Parameter>> kernels) {
        long at = BUNDLE_MAGIC.length() + 8L;
        long total = 0;
        for (long left = bundle.number(at - 8, 8); left != 0; left--) {
            Image content = bundle.part(bundle.number(at, 8), bundle.number(at + 8, 8), "a bundle's entry");
            Image name = bundle.part(at + 24, bundle.number(at + 16, 8), "an entry's name");
            total += content.size();
            if (total > bundle.size()) throw Image.invalid("the bundle is damaged: its entries overlap");
            // All come from one source, so their kernels agree.
            if (name.text().contains("amdgcn-amd-amdhsa")) read(content, kernels);
            at += 24L + name.size();
        }
    }

    private static void read(Image image, Map<String, List<Parameter>> kernels) {
        Elf elf = new Elf(image);
        if (elf.machine() != EM_AMDGPU)
            throw Image.invalid(
                    "the binary is an ELF file for machine " + elf.machine() + ", and not an AMD code object");
        Image note = elf.note(NT_AMDGPU_METADATA);
        if (note == null) throw Image.invalid("the code object has no metadata: build it as version 3 or later");
        for (Object kernel : field(MessagePack.read(note), "amdhsa.kernels", List.class)) {
            kernels.put(field(kernel, ".name", String.class), parameters(kernel));
        }
    }

    private static List<Parameter> parameters(Object kernel) {
        if (kernel instanceof Map<?, ?> fields && !fields.containsKey(".args")) return List.of();
        List<Parameter> parameters = new ArrayList<>();
        long end = 0;
        for (Object argument : field(kernel, ".args", List.class)) {
            String kind = field(argument, ".value_kind", String.class);
            if (kind.startsWith("hidden_")) continue;
            long offset = field(argument, ".offset", Long.class);
            long bytes = field(argument, ".size", Long.class);
            if (offset < end || bytes < 0 || offset > MAX_ARGUMENT_BYTES - bytes)
                throw Image.invalid("the code object is damaged: a kernel's arguments overlap or are too large");
            end = offset + bytes;
            // A structure that holds just a pointer is passed by value, so that kind says nothing.
            parameters.add(new Parameter(
                    (int) offset,
                    (int) bytes,
                    kind.equals("global_buffer") ? Parameter.Kind.POINTER : Parameter.Kind.UNKNOWN));
        }
        return List.copyOf(parameters);
    }

    private static <T> T field(Object map, String key, Class<T> type) {
        Object value = map instanceof Map<?, ?> fields ? fields.get(key) : null;
        if (value == null || !type.isInstance(value)) throw Image.invalid("the code object's metadata lacks " + key);
        return type.cast(value);
    }
}

package dev.merapi.internal.spirv;

import dev.merapi.error.ComputeException;
import dev.merapi.error.ErrorCode;
import dev.merapi.internal.cache.Fingerprint;
import dev.merapi.internal.kernel.Space;
import dev.merapi.internal.spirv.module.Binary;
import dev.merapi.internal.spirv.module.Decorations;
import dev.merapi.internal.spirv.module.GlobalVariable;
import dev.merapi.internal.spirv.module.Instruction;
import dev.merapi.internal.spirv.module.Linker;
import dev.merapi.internal.spirv.module.ModuleReader;
import dev.merapi.internal.spirv.module.Specializations;
import dev.merapi.internal.spirv.module.SpirvModule;
import dev.merapi.internal.spirv.module.TypeReader;
import dev.merapi.internal.spirv.translate.Translation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One or more SPIR-V modules, checked and linked. It is immutable, and belongs to no device. */
public final class SpirvProgram {
    /** Where a module-scope variable lies in the program's block of global memory. */
    public record Global(int offset, int bytes) {}

    private final Map<String, SpirvKernel> kernels = new LinkedHashMap<>();
    private final Map<String, Global> globals = new HashMap<>();
    private final GlobalBlock block;
    private final String identity;

    private SpirvProgram(List<SpirvModule> modules, Translation checker, List<Integer> blockSize, String identity) {
        this.identity = identity;
        block = new GlobalBlock(modules, checker);
        for (GlobalVariable variable : block.variables()) {
            String name = Linker.nameOf(variable.module, variable.id());
            Global global = new Global(variable.offset, (int) variable.type.bytes);
            if (name == null) continue;
            // An exported name is unique, and hides any module's internal variable of that name.
            if (variable.module.decorations.has(variable.id(), Decorations.Kind.LINKAGE)) globals.put(name, global);
            else globals.putIfAbsent(name, global);
        }
        CallCosts calls = new CallCosts(modules, checker);
        Set<Space> genericSpaces = checker.pointers.escapedSpaces();
        for (SpirvModule module : modules) {
            for (Instruction entryPoint : module.entryPoints) {
                checker.startFunction();
                SpirvKernel kernel = new SpirvKernel(module, entryPoint, checker, blockSize, genericSpaces);
                calls.checkKernel(entryPoint, module.routine(entryPoint, entryPoint.word(1)));
                if (kernels.put(kernel.name(), kernel) != null)
                    throw Linker.failure("there are two kernels named " + kernel.name());
            }
        }
    }

    /** {@return whether the bytes start with SPIR-V's magic number, in either byte order} */
    public static boolean recognizes(byte[] bytes) {
        return Binary.hasMagic(bytes);
    }

    /**
     * Reads, checks and links modules.
     *
     * @param specializations little-endian values by their SpecId; a boolean is one byte
     * @param blockSize empty, or the x, y and z that every launch of every kernel must have
     * @throws ComputeException if anything is wrong with the modules or the options
     */
    public static SpirvProgram load(
            List<byte[]> modules, Map<Integer, byte[]> specializations, List<Integer> blockSize) {
        if (modules.isEmpty())
            throw new ComputeException(ErrorCode.INVALID_SIZE, "a program needs at least one module");
        Translation checker = Translation.ofCheck(new KernelInstructions());
        TypeReader types = new TypeReader(checker);
        Specializations values = new Specializations(specializations);
        List<SpirvModule> read = new ArrayList<>();
        for (byte[] bytes : modules) {
            Binary binary = new Binary(bytes, modules.size() == 1 ? "" : " of module " + read.size());
            read.add(new ModuleReader(binary, types, checker, values).read());
        }
        values.requireAllTaken();
        Linker.link(read);
        checker.linked();
        return new SpirvProgram(
                read, checker, List.copyOf(blockSize), identityOf(modules, specializations) + blockSize);
    }

    private static String identityOf(List<byte[]> modules, Map<Integer, byte[]> specializations) {
        StringBuilder text = new StringBuilder();
        for (byte[] module : modules) text.append(module.length + ":" + Fingerprint.of(module) + " ");
        for (Map.Entry<Integer, byte[]> value : new TreeMap<>(specializations).entrySet())
            text.append(value.getKey() + "=" + HexFormat.of().formatHex(value.getValue()) + " ");
        return text.toString();
    }

    /** {@return a text that tells all that it was loaded from} */
    public String identity() {
        return identity;
    }

    /** {@return the kernels' names, in the modules' order} */
    public List<String> kernelNames() {
        return List.copyOf(kernels.keySet());
    }

    /** {@return a kernel, or null if none has the name} */
    public @Nullable SpirvKernel kernel(String name) {
        return kernels.get(name);
    }

    /** {@return the size of the block of device memory that the program needs, aligned to 256 bytes; or 0} */
    public int globalBytes() {
        return block.bytes();
    }

    /** {@return what that block holds at first, when it lies at the given device address} */
    public byte[] globalImage(long address) {
        return block.image(address);
    }

    /** {@return a variable in that block, or null if none has the name} */
    public @Nullable Global global(String name) {
        return globals.get(name);
    }
}

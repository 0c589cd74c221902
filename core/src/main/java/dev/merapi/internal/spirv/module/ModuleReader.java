package dev.merapi.internal.spirv.module;

import dev.merapi.internal.spirv.module.Decorations.Decoration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads one binary into a module, and checks all that lies outside the bodies of its functions. */
public final class ModuleReader {
    private static final int PHYSICAL_32 = 1;
    private static final int PHYSICAL_64 = 2;
    private static final int OPENCL_MEMORY = 2;
    private static final int KERNEL_MODEL = 6;

    private final SpirvModule module = new SpirvModule();
    private final Binary binary;
    private final TypeReader types;
    private final ConstantFolder folder;
    private final Specializations specializations;
    /** Ids that may be named before they are defined, each with the first instruction to do so. */
    private final Map<Integer, Instruction> mentioned = new LinkedHashMap<>();

    private boolean hasMemoryModel;
    private boolean hasLinkage;
    private @Nullable Routine open;

    public ModuleReader(Binary binary, TypeReader types, ConstantFolder folder, Specializations specializations) {
        this.binary = binary;
        this.types = types;
        this.folder = folder;
        this.specializations = specializations;
    }

    public SpirvModule read() {
        binary.forEach(this::read);
        if (!hasMemoryModel) throw binary.endsEarly("the module has no memory model");
        if (open != null) throw binary.endsEarly("the module ends within a function");
        if (module.entryPoints.isEmpty()
                && (!hasLinkage || (module.routines.isEmpty() && module.variables.isEmpty()))) {
            throw binary.endsEarly("the module has no kernel and nothing to link");
        }
        mentioned.forEach((id, user) -> module.definition(user, id));
        module.routines.values().forEach(Routine::connect);
        return module;
    }

    private void read(Instruction in) {
        Opcode opcode = in.opcode();
        if (opcode.resultWords > 0) define(in);
        if (opcode.family == Opcode.Family.IMAGE) throw in.unsupported("images or samplers");
        if (opcode.family == Opcode.Family.HINT) {
            if (opcode != Opcode.NOP && opcode != Opcode.NO_LINE) mention(in, in.word(0));
            if (opcode == Opcode.LOOP_MERGE) mention(in, in.word(1));
        } else if (opcode == Opcode.EXT_INST && module.ignoredSets.contains(in.word(2))) {
            mention(in, in.word(0));
        } else if (open != null) {
            open.add(in);
            if (opcode == Opcode.FUNCTION_END) open = null;
        } else if (opcode.family == Opcode.Family.HEADER) {
            header(in);
        } else {
            in.require(hasMemoryModel, "it comes before the memory model");
            declaration(in);
        }
    }

    private void define(Instruction in) {
        int id = in.result();
        in.require(id > 0 && id < binary.idBound(), "its result id is not within the module's bound");
        in.require(module.definitions.put(id, in) == null, "its result id is defined twice");
        in.require(
                in.opcode() == Opcode.TYPE_POINTER || !module.types.containsKey(id),
                "its result id was declared as a pointer");
    }

    private void mention(Instruction in, int id) {
        mentioned.putIfAbsent(id, in);
    }

    private void header(Instruction in) {
        switch (in.opcode()) {
            case CAPABILITY -> {
                Capabilities.check(in);
                hasLinkage |= "Linkage".equals(Capabilities.ACCEPTED.get(in.word(0)));
            }
            case EXTENSION -> {
                // Every other extension's instructions come with a capability.
                if (in.string(0).startsWith("SPV_AMD_")) throw in.unsupported("the extension " + in.string(0));
            }
            case EXT_INST_IMPORT -> {
                String name = in.string(1);
                if (name.equals("OpenCL.std")) module.openClSets.add(in.result());
                else if (name.startsWith("NonSemantic.") || name.contains("DebugInfo") || name.equals("SPIRV.debug"))
                    module.ignoredSets.add(in.result());
                else throw in.unsupported("the instruction set " + name);
            }
            case MEMORY_MODEL -> {
                if (in.word(0) == PHYSICAL_32) throw in.unsupported("32-bit addresses");
                if (in.word(0) != PHYSICAL_64) throw in.unsupported("logical addressing, as in a Vulkan shader,");
                if (in.word(1) != OPENCL_MEMORY) throw in.unsupported("another memory model than OpenCL's");
                hasMemoryModel = true;
            }
            case ENTRY_POINT -> {
                if (in.word(0) != KERNEL_MODEL) throw in.unsupported("a shader as an entry point");
                for (int i = in.afterString(2); i < in.length(); i++) mention(in, in.word(i));
                module.entryPoints.add(in);
            }
            case EXECUTION_MODE, EXECUTION_MODE_ID -> {
                mention(in, in.word(0));
                switch (in.word(1)) {
                    case 17, 38 -> module.localSizes.put(in.word(0), in);
                    case 33, 34 -> throw in.unsupported("an initializer or finalizer kernel");
                    default -> {}
                }
            }
            case NAME -> {
                mention(in, in.word(0));
                module.names.put(in.word(0), in.string(1));
            }
            case MEMBER_NAME -> mention(in, in.word(0));
            default -> {}
        }
    }

    private void declaration(Instruction in) {
        switch (in.opcode().family) {
            case ANNOTATION -> {
                // Types and constants are made as they are read, so they must have seen all their decorations.
                in.require(module.types.isEmpty(), "a decoration comes after a type");
                module.decorations.read(in, id -> mention(in, id));
            }
            case TYPE -> {
                mention(in, in.word(0));
                types.read(module, in);
            }
            case CONSTANT -> constant(in);
            default -> {
                if (in.opcode() == Opcode.VARIABLE) {
                    module.variables.put(in.result(), new GlobalVariable(module, in));
                } else {
                    in.require(in.opcode() == Opcode.FUNCTION, "it is outside any function");
                    open = new Routine(module, in);
                    module.routines.put(in.result(), open);
                }
            }
        }
    }

    private void constant(Instruction in) {
        DataType type = module.type(in, in.word(0));
        in.require(type.isSized(), "a constant's type has no values");
        if (in.opcode() == Opcode.SPEC_CONSTANT
                || in.opcode() == Opcode.SPEC_CONSTANT_TRUE
                || in.opcode() == Opcode.SPEC_CONSTANT_FALSE) {
            Decoration id = module.decorations.find(in.result(), Decorations.Kind.SPEC_ID);
            Long bits = id == null ? null : specializations.take(id.value(), type);
            if (bits != null) module.specialized.put(in.result(), bits);
        }
        // It is not listed until it is checked, so no constant can contain itself.
        Set<Integer> parts = folder.checkConstant(module, in);
        int depth = 1;
        for (int part : parts) {
            SpirvModule.Nesting nesting = module.constants.get(part);
            if (nesting != null) depth = Math.max(depth, nesting.depth() + 1);
        }
        in.limit(depth, Limits.CONSTANT_DEPTH, "levels of nested constants");
        module.constants.put(in.result(), new SpirvModule.Nesting(parts, depth));
    }
}

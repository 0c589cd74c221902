package dev.merapi.internal.spirv;

import dev.merapi.internal.ir.Value;
import dev.merapi.internal.spirv.module.DataType;
import dev.merapi.internal.spirv.module.GlobalVariable;
import dev.merapi.internal.spirv.module.Instruction;
import dev.merapi.internal.spirv.module.Limits;
import dev.merapi.internal.spirv.module.Linker;
import dev.merapi.internal.spirv.module.SpirvModule;
import dev.merapi.internal.spirv.module.StorageClass;
import dev.merapi.internal.spirv.module.TypeReader;
import dev.merapi.internal.spirv.translate.Constants;
import dev.merapi.internal.spirv.translate.Translation;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The one block of device memory that holds all of a program's global and constant variables. */
final class GlobalBlock {
    /** Compilers copy the initial value of a private array from a constant, which is seldom larger than this. */
    private static final int FOLDED_BYTES = 16 << 10;

    private final List<GlobalVariable> variables;
    private final int bytes;

    GlobalBlock(List<SpirvModule> modules, Translation checker) {
        variables = modules.stream()
                .flatMap(module -> module.variables.values().stream())
                .distinct()
                .filter(variable -> variable.isInBlock() && !Linker.isImport(variable.module, variable.id()))
                .toList();
        long end = 0;
        for (GlobalVariable variable : variables) {
            long offset =
                    TypeReader.roundUp(end, checker.alignment(variable.module, variable.declaration, variable.type));
            end = offset + Math.max(variable.type.bytes, 1);
            variable.declaration.limit(end, Limits.GLOBAL_BYTES, "bytes of module-scope variables");
            variable.offset = (int) offset;
        }
        bytes = (int) end;
        write(0, null);
        for (GlobalVariable variable : variables) {
            if (variable.storage() != StorageClass.CONSTANT || variable.type.bytes > FOLDED_BYTES) continue;
            byte[] content = new byte[(int) variable.type.bytes];
            if (new Writer(checker, variable.module, content).initialize(variable, 0)) variable.content = content;
        }
    }

    int bytes() {
        return bytes;
    }

    List<GlobalVariable> variables() {
        return variables;
    }

    byte[] image(long address) {
        byte[] image = new byte[bytes];
        write(address, image);
        return image;
    }

    private void write(long address, byte @Nullable [] image) {
        Translation translation = Translation.ofImage(new KernelInstructions(), address);
        for (GlobalVariable variable : variables) {
            boolean complete = new Writer(translation, variable.module, image).initialize(variable, variable.offset);
            if (!complete)
                throw variable.declaration.invalid("its initializer holds an address that is not in global memory");
        }
    }

    /** Writes constants out as bytes; with no target it only checks them. */
    private static final class Writer {
        private final Translation translation;
        private final SpirvModule module;
        private final byte @Nullable [] target;
        private boolean known = true;

        Writer(Translation translation, SpirvModule module, byte @Nullable [] target) {
            this.translation = translation;
            this.module = module;
            this.target = target;
        }

        /** Tells whether all the bytes are known, which those of an address may not be. */
        boolean initialize(GlobalVariable variable, int offset) {
            Instruction in = variable.declaration;
            if (variable.hasInitializer()) {
                in.require(
                        Constants.typeOf(module, in, in.word(3)).matches(variable.type),
                        "the initializer has another type than the variable");
                write(in, in.word(3), offset);
            }
            return known;
        }

        private void write(Instruction user, int id, long offset) {
            translation.code.spend(user, 1);
            Instruction in = module.definition(user, id);
            DataType type = module.type(in, in.word(0));
            switch (in.opcode()) {
                case CONSTANT_NULL, UNDEF -> {}
                case CONSTANT_COMPOSITE, SPEC_CONSTANT_COMPOSITE -> {
                    for (int i = 0; i < type.count; i++)
                        write(in, in.word(2 + i), offset + type.member(i).offset());
                }
                default -> {
                    List<Value> values = translation.global(module, user, id).leaves();
                    List<DataType.Leaf> leaves = translation.code.leaves(user, type);
                    for (int i = 0; i < leaves.size(); i++)
                        write(
                                values.get(i),
                                (int) (offset + leaves.get(i).offset()),
                                leaves.get(i).type());
                }
            }
        }

        private void write(Value value, int offset, DataType type) {
            known &= value.isConstant();
            if (target == null || !known) return;
            for (int i = 0; i < type.bytes; i++) target[offset + i] = (byte) (value.bits() >>> (8 * i));
        }
    }
}

package dev.merapi.internal.spirv.module;

import dev.merapi.internal.kernel.Space;
import org.jspecify.annotations.Nullable;

/** A variable at module scope. */
public final class GlobalVariable {
    public final SpirvModule module;
    public final Instruction declaration;
    public final DataType pointer;
    public final DataType type;
    /** Where it lies in the program's block of global memory, if it lives there. */
    public int offset;
    /** The bytes of a small constant that holds no address, from which loads are folded. */
    public byte @Nullable [] content;

    GlobalVariable(SpirvModule module, Instruction declaration) {
        this.module = module;
        this.declaration = declaration;
        pointer = module.type(declaration, declaration.word(0));
        type = variableType(declaration, pointer);
        declaration.require(
                storage() != StorageClass.PRIVATE && storage() != StorageClass.GENERIC,
                "a module-scope variable cannot have this storage class");
        declaration.require(
                isInBlock() || !hasInitializer(), "a variable of this storage class cannot have an initializer");
        declaration.require(
                isBuiltIn() == (storage() == StorageClass.INPUT),
                "built-in variables, and no others, have the Input storage class");
    }

    /** What an OpVariable of any scope holds, given its result type. */
    public static DataType variableType(Instruction declaration, DataType pointer) {
        DataType type = pointer.pointee();
        if (type == null || !type.isSized()) throw declaration.invalid("a variable's type is no pointer to data");
        declaration.require(
                pointer.storage() == StorageClass.at(declaration, 2), "the storage class differs from the type's");
        return type;
    }

    public int id() {
        return declaration.result();
    }

    public StorageClass storage() {
        return pointer.storage();
    }

    public boolean isInBlock() {
        return storage().space == Space.GLOBAL;
    }

    boolean isBuiltIn() {
        return module.decorations.has(id(), Decorations.Kind.BUILT_IN);
    }

    public boolean hasInitializer() {
        return declaration.length() > 3;
    }
}

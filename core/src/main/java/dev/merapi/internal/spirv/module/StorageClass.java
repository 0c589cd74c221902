package dev.merapi.internal.spirv.module;

import dev.merapi.internal.kernel.Space;
import org.jspecify.annotations.Nullable;

/** A storage class. */
public enum StorageClass {
    /** Kernel arguments may point here too, so it is global memory and not the IR's space of tables. */
    CONSTANT(Space.GLOBAL),
    /** Built-in variables, which each thread fills in for itself. */
    INPUT(Space.PRIVATE),
    LOCAL(Space.SHARED),
    GLOBAL(Space.GLOBAL),
    PRIVATE(Space.PRIVATE),
    GENERIC(null);

    public final @Nullable Space space;

    StorageClass(@Nullable Space space) {
        this.space = space;
    }

    static StorageClass at(Instruction instruction, int index) {
        return switch (instruction.word(index)) {
            case 0 -> CONSTANT;
            case 1 -> INPUT;
            case 4 -> LOCAL;
            case 5 -> GLOBAL;
            case 7 -> PRIVATE;
            case 8 -> GENERIC;
            case 11 -> throw instruction.unsupported("images");
            default -> throw instruction.invalid("kernels have no storage class " + instruction.word(index));
        };
    }
}

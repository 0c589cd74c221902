package dev.merapi.internal.spirv.module;

import java.util.Set;

/** Computes constants for the reader. Almost any instruction may define one, and an array's length is one. */
public interface ConstantFolder {
    /** Checks a constant's definition, and gives the ids that it is made of. */
    Set<Integer> checkConstant(SpirvModule module, Instruction definition);

    /** The value of an integer constant, without a sign. */
    long integerConstant(SpirvModule module, Instruction user, int id);
}

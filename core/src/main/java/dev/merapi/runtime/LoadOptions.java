package dev.merapi.runtime;

import dev.merapi.error.ComputeException;
import dev.merapi.internal.runtime.program.ProgramOptions;

/** Immutable choices for loading SPIR-V. */
public sealed interface LoadOptions permits ProgramOptions {
    /** {@return the options that change nothing} */
    static LoadOptions defaults() {
        return ProgramOptions.DEFAULTS;
    }

    /**
     * {@return these options with one specialization constant set} Loading refuses an unknown id or a wrong size.
     *
     * @param id the constant's {@code SpecId}
     * @param value a boxed primitive
     * @throws ComputeException {@code INVALID_VALUE} for any other value
     */
    LoadOptions withConstant(int id, Object value);

    /**
     * {@return these options with the one block size that the program's kernels run in}
     *
     * @throws ComputeException {@code INVALID_VALUE} unless each size is positive
     */
    LoadOptions withBlockSize(int x, int y, int z);
}

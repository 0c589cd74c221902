package dev.merapi.internal.emit.c;

import dev.merapi.internal.emit.Frame;
import dev.merapi.internal.ir.KernelCode;
import dev.merapi.internal.ir.Procedure;
import dev.merapi.internal.kernel.Space;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What all procedures of a translation unit refer to.
 *
 * @param commonPrivates all procedures' private variables, if some function reaches another's; else each has its own
 */
record CSymbols(
        Dialect dialect,
        KernelCode code,
        Map<Procedure, String> names,
        Frame shared,
        Frame tables,
        @Nullable Frame commonPrivates) {
    int warpSize() {
        return code.warpSize();
    }

    Frame privatesOf(Procedure procedure) {
        return commonPrivates != null ? commonPrivates : new Frame(Space.PRIVATE, List.of(procedure));
    }

    /** Whether a procedure's private memory lies in the kernel's array. */
    boolean borrowsPrivates(Procedure procedure) {
        return commonPrivates != null && !procedure.isKernel();
    }

    String name(Procedure procedure) {
        return Objects.requireNonNull(names.get(procedure));
    }
}

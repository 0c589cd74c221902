package dev.merapi.internal.emit.ptx;

import dev.merapi.internal.artifact.Target;
import dev.merapi.internal.emit.Frame;
import dev.merapi.internal.ir.Procedure;
import dev.merapi.internal.ir.Variable;
import java.util.Map;
import java.util.Objects;

/**
 * What all procedures of a module refer to.
 *
 * @param staticShared whether {@code shared} has an array of its own, or lies at the start of the dynamic one
 */
record PtxSymbols(
        int target,
        Target device,
        Map<Procedure, String> names,
        Frame shared,
        boolean staticShared,
        Frame tables,
        DoublePool doubles,
        SourceFiles files,
        PtxGroups groups) {
    static final String STATIC_SHARED = "static_shared";
    static final String DYNAMIC_SHARED = "dynamic_shared";
    static final String TABLES = "tables";

    /** Constants that stay 0. The host could change them, so ptxas must load them. */
    static final String ZEROS = "unknown_zeros";

    String name(Procedure procedure) {
        return Objects.requireNonNull(names.get(procedure));
    }

    String sharedAddress(Variable variable) {
        if (staticShared && variable.equals(Variable.DYNAMIC_SHARED)) return DYNAMIC_SHARED;
        return (staticShared ? STATIC_SHARED : DYNAMIC_SHARED) + "+" + shared.offset(variable);
    }
}

package dev.merapi.internal.emit.c;

import dev.merapi.internal.emit.Frame;
import dev.merapi.internal.emit.Names;
import dev.merapi.internal.emit.Source;
import dev.merapi.internal.ir.KernelCode;
import dev.merapi.internal.ir.Procedure;
import dev.merapi.internal.kernel.Space;
import java.util.List;

/** Prints a kernel, with the functions and the tables that it uses, as one translation unit. */
public final class CEmitter {
    private CEmitter() {}

    /** Throws UNSUPPORTED_FEATURE if the kernel needs something that the dialect's device lacks. */
    public static Source emit(KernelCode code, Dialect dialect) {
        List<Procedure> procedures = code.entry().withCallees();
        for (Procedure procedure : procedures) Needs.check(procedure, dialect);
        // All shared memory is one array, whose size the launch gives, so that an address is just an offset into it.
        Frame shared = new Frame(Space.SHARED, procedures);
        Frame tables = new Frame(Space.CONSTANT, procedures);
        CSymbols symbols = new CSymbols(dialect, code.warpSize(), Names.of(procedures), shared, tables);

        StringBuilder text = new StringBuilder(dialect.prelude());
        if (tables.bytes() > 0) {
            text.append("\nTABLE u64 tables[] __attribute__((aligned(16))) = {" + tables.initializer() + "};\n");
        }
        for (Procedure procedure : procedures) {
            CWriter writer = new CWriter(procedure, symbols);
            text.append(procedure.equals(code.entry()) ? writer.kernel(code.shape()) : writer.function());
        }
        return new Source(text.toString(), Names.entry(code.entry()), shared.bytes());
    }
}

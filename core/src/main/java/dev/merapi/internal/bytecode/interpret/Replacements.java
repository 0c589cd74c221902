package dev.merapi.internal.bytecode.interpret;

import dev.merapi.internal.bytecode.classfile.Callee;
import dev.merapi.internal.bytecode.value.Datum;
import dev.merapi.internal.bytecode.value.Output;
import dev.merapi.internal.ir.Value;
import org.jspecify.annotations.Nullable;

/** Stands in for the methods whose own code is not inlined. Each gives the call's result, or null to have it inlined. */
public interface Replacements {
    @Nullable
    Datum invokeStatic(Compilation compilation, Callee callee, Datum[] arguments);

    /** The receiver is the first argument, and is one object. */
    @Nullable
    Datum invokeVirtual(Compilation compilation, Callee callee, Datum[] arguments);

    /** Asked once, while the compilation is being made. */
    Functions functionsFor(Compilation compilation);

    /** Java's remainder of two F64s, which no device has as an instruction. */
    Value remainder(Output out, Value a, Value b);
}

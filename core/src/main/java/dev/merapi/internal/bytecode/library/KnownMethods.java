package dev.merapi.internal.bytecode.library;

import dev.merapi.internal.bytecode.classfile.Callee;
import dev.merapi.internal.bytecode.function.Outlining;
import dev.merapi.internal.bytecode.function.Recursions;
import dev.merapi.internal.bytecode.interpret.ArrayAccess;
import dev.merapi.internal.bytecode.interpret.Compilation;
import dev.merapi.internal.bytecode.interpret.Functions;
import dev.merapi.internal.bytecode.interpret.Replacements;
import dev.merapi.internal.bytecode.value.Datum;
import dev.merapi.internal.bytecode.value.Output;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.kernel.Bank;
import dev.merapi.internal.kernel.Intrinsics;
import dev.merapi.internal.kernel.element.Substitute;
import dev.merapi.internal.kernel.matrix.TensorCores;
import dev.merapi.internal.kernel.matrix.WarpGroups;
import org.jspecify.annotations.Nullable;

/** The methods that the compiler knows by name. One object serves one kernel. */
public final class KnownMethods implements Replacements {
    private static final Callee REMAINDER = new Callee(DeviceMath.class, "remainder", "(DD)D");

    public final Procedures procedures = new Procedures(this);

    @Override
    public @Nullable Datum invokeStatic(Compilation compilation, Callee callee, Datum[] arguments) {
        if (callee.owner == Intrinsics.class) return new KernelIntrinsics(compilation, arguments).invoke(callee.name);
        if (callee.owner == Bank.class) return Banks.invoke(compilation, callee.name, arguments);
        if (callee.owner == TensorCores.class || callee.owner == WarpGroups.class)
            return new TensorIntrinsics(compilation, arguments).invoke(callee);
        if (Substitute.withRecord(callee.owner) != null && callee.name.equals("of") && arguments.length == 1)
            return compilation.substitutes.toRecord(arguments[0]);
        if (callee.name.equals("$jacocoInit")) return ArrayAccess.COVERAGE_PROBES;
        if (callee.name.startsWith("$SWITCH_TABLE$"))
            return compilation.fields.constant(compilation.host.switchTable(callee.owner, callee.name));
        Value number = MathIntrinsics.invoke(compilation, procedures, callee, arguments);
        return number != null
                ? new Datum.Primitive(number)
                : new PlatformCalls(compilation, callee, arguments).invokeStatic();
    }

    @Override
    public @Nullable Datum invokeVirtual(Compilation compilation, Callee callee, Datum[] arguments) {
        if (callee.owner == Bank.class) return Banks.invoke(compilation, callee.name, arguments);
        if (Substitute.withRecord(callee.owner) != null && callee.name.matches("asString|toBigDecimal"))
            return compilation.substitutes.fromRecord(arguments[0]);
        return new PlatformCalls(compilation, callee, arguments).invokeVirtual();
    }

    @Override
    public Functions functionsFor(Compilation compilation) {
        Recursions recursions = new Recursions(compilation);
        return new Functions(new Outlining(compilation, recursions), recursions);
    }

    @Override
    public Value remainder(Output out, Value a, Value b) {
        return procedures.call(out, REMAINDER, a, b);
    }
}

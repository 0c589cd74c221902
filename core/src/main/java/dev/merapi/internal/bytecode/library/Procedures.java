package dev.merapi.internal.bytecode.library;

import dev.merapi.internal.artifact.Targets;
import dev.merapi.internal.bytecode.capture.Transcript;
import dev.merapi.internal.bytecode.classfile.Callee;
import dev.merapi.internal.bytecode.classfile.ClassCode;
import dev.merapi.internal.bytecode.interpret.Calls;
import dev.merapi.internal.bytecode.interpret.Compilation;
import dev.merapi.internal.bytecode.interpret.Replacements;
import dev.merapi.internal.bytecode.value.Datum;
import dev.merapi.internal.bytecode.value.Datum.*;
import dev.merapi.internal.bytecode.value.Output;
import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Procedure;
import dev.merapi.internal.ir.Terminator;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.report.Location;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The large functions of doubles that one kernel calls. Each is compiled once, as a procedure that cannot fault. */
public final class Procedures {
    private final Map<String, Procedure> compiled = new HashMap<>();

    private final Replacements replacements;

    Procedures(Replacements replacements) {
        this.replacements = replacements;
    }

    Value call(Output out, Callee function, Value... arguments) {
        Object[] constants = new Object[arguments.length];
        int known = 0;
        for (Value argument : arguments) {
            if (argument.isConstant()) constants[known++] = Double.longBitsToDouble(argument.bits());
        }
        if (known == arguments.length)
            return out.real(
                    Type.F64, (Double) Objects.requireNonNull(function.invoke(function.owner, null, constants)));
        Procedure procedure = compiled.get(function.key);
        if (procedure == null) {
            procedure = compile(function);
            compiled.put(function.key, procedure);
        }
        return out.emit(new Op.Call(procedure), Type.F64, arguments);
    }

    private Procedure compile(Callee function) {
        Block entry = new Block();
        Value[] parameters = new Value[function.signature.parameterCount()];
        for (int i = 0; i < parameters.length; i++) parameters[i] = entry.addParameter(Type.F64);
        Block exit = body(entry, function, parameters, null, false);
        exit.terminate(new Terminator.Return(List.copyOf(exit.parameters())));
        return Procedure.function(function.name, List.of(Type.F64), entry);
    }

    /**
     * Compiles a static method of primitives, without checks, to follow the block {@code start}.
     *
     * @param replace whether the method may become an instruction or a call, as any other call of it would
     * @return an open block whose parameter is the result
     */
    public Block body(Block start, Callee function, Value[] values, @Nullable Location location, boolean replace) {
        Block exit = new Block();
        exit.addParameter(Type.of(Objects.requireNonNull(Callee.scalar(function.signature.returnType()))));
        // The code is the JDK's or Merapi's own, so their versions tell all that it asks.
        Transcript unkept = new Transcript(null, function, function);
        Compilation compilation =
                new Compilation(start, new Compilation.Settings(Targets.cpu(), false, exit), unkept, replacements);
        compilation.out.at(location);
        Datum[] arguments = new Datum[values.length];
        for (int i = 0; i < values.length; i++) arguments[i] = new Primitive(values[i]);
        Calls calls = compilation.calls;
        Datum result = compilation.run(() -> replace
                ? calls.invokeStatic(function, arguments)
                : calls.inline(ClassCode.find(function), function, arguments));
        if (result != null) compilation.out.jump(exit, result.value());
        return exit;
    }
}

package dev.merapi.internal.bytecode.interpret;

import dev.merapi.error.ComputeException;
import dev.merapi.internal.bytecode.classfile.Callee;
import dev.merapi.internal.bytecode.classfile.Refusal;
import dev.merapi.internal.bytecode.value.Datum;
import dev.merapi.internal.bytecode.value.Datum.*;
import dev.merapi.internal.bytecode.value.Output;
import dev.merapi.internal.bytecode.value.State;
import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.kernel.Scalar;
import dev.merapi.internal.kernel.Space;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.util.function.Supplier;

/**
 * Lets the interpreter go on past an operation that always faults, with an arbitrary value of the declared type. The
 * code that comes of it is wrong, and good only for finding the type that a function would give.
 */
public final class StandIns {
    /** Stands in for an erased type. It is not null, so that later stages go on to declare their own types. */
    static final Known SOME_OBJECT = new Known(new Object());

    private final Compilation compilation;

    public StandIns(Compilation compilation) {
        this.compilation = compilation;
        // What is refused on the way leaves no answer.
        compilation.host.spoil();
    }

    /** What the operation gives, or a stand-in if it only faults, gives null or is refused. The type is named in {@code home}. */
    Datum resultOf(Supplier<Datum> operation, ClassDesc type, Class<?> home) {
        State before = compilation.state;
        try {
            Datum result = operation.get();
            if (result != Null.NULL) return result;
        } catch (PathEnd | Refusal end) {
            before.block = new Block();
            compilation.resume(before);
        }
        Output out = compilation.out;
        Scalar primitive = Callee.scalar(type);
        if (primitive != null) return new Primitive(out.parameter(Type.of(primitive)));
        if (type.equals(ConstantDescs.CD_Object)) return SOME_OBJECT;
        if (!type.isClassOrInterface()) return Null.NULL;
        try {
            return compilation.elements.load(
                    compilation.host.elementType(compilation.resolve(home, type)), Space.GLOBAL, out.i64(0));
        } catch (ComputeException notAnElement) {
            return Null.NULL;
        }
    }
}

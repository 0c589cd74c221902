package dev.merapi.internal.bytecode;

import dev.merapi.internal.bytecode.classfile.Callee;
import dev.merapi.internal.bytecode.library.KnownMethods;
import dev.merapi.internal.bytecode.library.Procedures;
import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Builder;
import dev.merapi.internal.ir.Value;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.util.Collections;
import java.util.Map;
import java.util.WeakHashMap;

/** Compiles static Java methods into another front end's IR. */
public final class Library {
    /** The code that one builder makes shares its procedures. Passes change them in place, so no other code may. */
    private static final Map<Builder, Procedures> PROCEDURES = Collections.synchronizedMap(new WeakHashMap<>());

    private Library() {}

    /**
     * Compiles a call at the builder's position, which moves to a new block, and gives the result. Parameters and
     * result are primitives. The code checks nothing and cannot fault: where Java would throw, the result is unspecified.
     */
    public static Value inline(Builder builder, Method method, Value... arguments) {
        String descriptor = MethodType.methodType(method.getReturnType(), method.getParameterTypes())
                .toMethodDescriptorString();
        Callee callee = new Callee(method.getDeclaringClass(), method.getName(), descriptor);
        Procedures procedures = PROCEDURES.computeIfAbsent(builder, key -> new KnownMethods().procedures);
        Block exit = procedures.body(builder.block(), callee, arguments, builder.location(), true);
        builder.moveTo(exit);
        return exit.parameters().getFirst();
    }
}

package dev.merapi.internal.bytecode;

import dev.merapi.internal.ir.Builder;
import dev.merapi.internal.ir.Value;
import java.lang.reflect.Method;

/** Compiles static Java methods into another front end's IR. */
public final class Library {
    private Library() {}

    public static Value inline(Builder builder, Method method, Value... arguments) {
        throw new UnsupportedOperationException("the compiler has not landed");
    }
}

package dev.merapi.internal.bytecode;

import dev.merapi.internal.kernel.ElementType;
import dev.merapi.kernel.DeviceFunction;
import org.jspecify.annotations.Nullable;

/** Finds the type of element that a function gives. */
public final class ResultTypes {
    private ResultTypes() {}

    public static <T> ElementType<T> of(DeviceFunction<Long, ? extends @Nullable T> probe) {
        throw new UnsupportedOperationException("the compiler has not landed");
    }
}

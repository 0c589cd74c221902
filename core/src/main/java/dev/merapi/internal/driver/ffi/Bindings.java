package dev.merapi.internal.driver.ffi;

import org.jspecify.annotations.Nullable;

/**
 * The functions that an enum lists, each looked up when it is first used. Threads may race to do so: they find the
 * same, and a function is immutable.
 */
public abstract class Bindings<C extends Enum<C>> {
    private final @Nullable NativeFunction[] bound;

    protected Bindings(C[] calls) {
        bound = new NativeFunction[calls.length];
    }

    /** Throws if the function is missing. */
    protected abstract NativeFunction lookUp(C call);

    @SuppressWarnings("EnumOrdinal") // an index into a private table
    public final NativeFunction function(C call) {
        NativeFunction function = bound[call.ordinal()];
        if (function == null) {
            function = lookUp(call);
            bound[call.ordinal()] = function;
        }
        return function;
    }
}

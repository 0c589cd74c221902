package dev.merapi.internal.driver.ffi;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.Collections;

/**
 * A C function whose parameters and result are all integers or pointers.
 *
 * <p>The 64-bit calling conventions of Linux and Windows give each such argument a register or an 8-byte slot of its
 * own, and the caller clears the stack. So a callee ignores surplus arguments and the upper half of a narrow one, and
 * one constant method handle serves every function. Linking a handle for each would cost milliseconds apiece.
 */
public record NativeFunction(String name, MemorySegment address, int arity) {
    private static final int MAX_ARITY = 12;

    @SuppressWarnings("restricted") // NativeLibrary has been granted native access before any function exists.
    private static final MethodHandle CALL = Linker.nativeLinker()
            .downcallHandle(FunctionDescriptor.of(
                    JAVA_LONG, Collections.nCopies(MAX_ARITY, JAVA_LONG).toArray(MemoryLayout[]::new)));

    /** Calls the function. Of an {@code int} result, only the low half has a meaning. */
    public long call(long... arguments) {
        if (arguments.length != arity) throw new IllegalArgumentException(name + " takes " + arity + " arguments");
        try {
            return (long) CALL.invokeExact(
                    address,
                    at(arguments, 0),
                    at(arguments, 1),
                    at(arguments, 2),
                    at(arguments, 3),
                    at(arguments, 4),
                    at(arguments, 5),
                    at(arguments, 6),
                    at(arguments, 7),
                    at(arguments, 8),
                    at(arguments, 9),
                    at(arguments, 10),
                    at(arguments, 11));
        } catch (RuntimeException | Error unchecked) {
            throw unchecked;
        } catch (Throwable impossible) {
            throw new IllegalStateException(name + " threw a checked exception", impossible);
        }
    }

    private static long at(long[] arguments, int index) {
        return index < arguments.length ? arguments[index] : 0;
    }
}

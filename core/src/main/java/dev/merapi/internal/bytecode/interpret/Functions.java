package dev.merapi.internal.bytecode.interpret;

import dev.merapi.internal.bytecode.classfile.Callee;
import dev.merapi.internal.bytecode.classfile.MethodCode;
import dev.merapi.internal.bytecode.classfile.Refusal;
import dev.merapi.internal.bytecode.value.Datum;
import dev.merapi.internal.kernel.Outlined;
import org.jspecify.annotations.Nullable;

/** Compiles the methods of one kernel that are not inlined at each call. A call that gives null is to be inlined after all. */
public record Functions(Shared shared, Recursive recursive) {
    /** Device functions, which several calls share. */
    public interface Shared {
        /** At the start of each attempt. */
        void begin();

        /** A call of a user's method. */
        @Nullable
        Datum call(MethodCode method, Callee callee, Datum[] arguments);

        /** A call of an {@link Outlined} method. */
        @Nullable
        Datum callAlways(MethodCode method, Datum[] arguments);

        /** Just before a call is inlined. Gives what to run once it has returned. */
        Runnable watch(MethodCode method, Datum[] arguments);
    }

    /** The methods that are marked to run as a loop with a stack. */
    public interface Recursive {
        /** At the start of each attempt. */
        void begin();

        /** Grows with each call of a marked method, or of a function that has one. */
        int calls();

        boolean isOpen();

        boolean isMarked(MethodCode method);

        /** Starts again with the method marked, unless that has been tried. */
        void mark(MethodCode method);

        /** Calls a marked method. */
        Datum call(MethodCode method, Datum[] arguments);

        /** Unmarks the methods that may have caused a refusal, and gives whether there were any. */
        boolean retreat(Refusal refusal);

        /** If inlining the method was only a last try, the refusal that came first. The location goes back to its place. */
        @Nullable
        Refusal firstRefusalOf(MethodCode method);
    }
}

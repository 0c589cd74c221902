package dev.merapi.internal.bytecode.library;

import dev.merapi.internal.bytecode.classfile.Callee;
import dev.merapi.internal.bytecode.classfile.Refusal;
import dev.merapi.internal.bytecode.interpret.Compilation;
import dev.merapi.internal.bytecode.value.Datum;
import dev.merapi.internal.bytecode.value.Datum.*;
import dev.merapi.internal.bytecode.value.Form;
import dev.merapi.internal.kernel.Bank;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** The methods of {@link Bank}, which leave no trace in the IR. */
final class Banks {
    private static final Callee ITEM = new Callee(IntFunction.class, "apply", "(I)Ljava/lang/Object;");
    private static final Callee TURN = new Callee(Bank.Turn.class, "apply", "(ILjava/lang/Object;)Ljava/lang/Object;");

    private Banks() {}

    /** Null for a method that is plain Java. */
    static @Nullable Datum invoke(Compilation compilation, String name, Datum[] arguments) {
        return switch (name) {
            case "of" -> {
                Datum[] items = new Datum[constant(arguments[0])];
                for (int i = 0; i < items.length; i++)
                    items[i] = compilation.calls.invokeVirtual(ITEM, arguments[1], number(compilation, i));
                yield of(items);
            }
            case "fold" -> {
                Datum state = arguments[1];
                for (int i = 0; i < constant(arguments[0]); i++)
                    state = compilation.calls.invokeVirtual(TURN, arguments[2], number(compilation, i), state);
                yield state;
            }
            case "size" -> number(compilation, itemsOf(arguments[0]).length);
            case "get" -> itemsOf(arguments[0])[constant(arguments[1])];
            default -> null;
        };
    }

    static Datum of(Datum[] items) {
        return new Composite(new Form.Items(items.length), items);
    }

    static Datum[] itemsOf(Datum bank) {
        return ((Composite) bank).parts;
    }

    /** Users see banks only as tiles. */
    private static int constant(Datum number) {
        if (number.value().isConstant()) return (int) number.value().bits();
        throw new Refusal(
                "the shape of a tile is not known when the kernel compiles",
                "give it by literals, static final fields or captured Constants, and the same on every path to one variable");
    }

    private static Datum number(Compilation compilation, int number) {
        return new Primitive(compilation.out.i32(number));
    }
}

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

    /** What users see of a bank. */
    private static final String SIZE = "the shape of a tile";

    private Banks() {}

    /** Null for a method that is plain Java. */
    static @Nullable Datum invoke(Compilation compilation, String name, Datum[] arguments) {
        return switch (name) {
            case "of" -> {
                Datum[] items = new Datum[(int) Compilation.constant(arguments[0], SIZE)];
                for (int i = 0; i < items.length; i++)
                    items[i] = compilation.calls.invokeVirtual(ITEM, arguments[1], number(compilation, i));
                yield of(items);
            }
            case "fold" -> {
                Datum state = arguments[1];
                for (int i = 0; i < Compilation.constant(arguments[0], SIZE); i++)
                    state = compilation.calls.invokeVirtual(TURN, arguments[2], number(compilation, i), state);
                yield state;
            }
            case "size" -> number(compilation, itemsOf(arguments[0]).length);
            case "get" -> itemsOf(arguments[0])[(int) Compilation.constant(arguments[1], SIZE)];
            default -> null;
        };
    }

    static Datum of(Datum[] items) {
        return new Composite(new Form.Items(items.length), items);
    }

    static Datum[] itemsOf(Datum bank) {
        if (bank instanceof Composite own) return own.parts;
        throw new Refusal("a tile cannot be captured, or have one of several shapes", "make it in the kernel, with one shape on every path");
    }

    private static Datum number(Compilation compilation, int number) {
        return new Primitive(compilation.out.i32(number));
    }
}

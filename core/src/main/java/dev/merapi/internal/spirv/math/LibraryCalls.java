package dev.merapi.internal.spirv.math;

import dev.merapi.internal.bytecode.Library;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.spirv.translate.Step;
import dev.merapi.internal.spirv.value.Code;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Calls the functions that are written in Java, by having the Java front end compile them in place. */
public final class LibraryCalls {
    /** What the check counts for a call, which it does not compile. */
    private static final int TYPICAL_OPERATIONS = 200;

    private static final Map<String, Method> METHODS = Stream.of(ElementaryFunctions.class, SpecialFunctions.class)
            .flatMap(holder -> Stream.of(holder.getDeclaredMethods()))
            .filter(method -> !Modifier.isPrivate(method.getModifiers()))
            .collect(Collectors.toMap(Method::getName, method -> method));

    private LibraryCalls() {}

    /** The functions take doubles, to which floats are widened, and ints. */
    public static Value call(Step step, String name, Value... arguments) {
        Method method = Objects.requireNonNull(METHODS.get(name), name);
        Code code = step.code;
        code.spend(step.in, TYPICAL_OPERATIONS);
        if (step.translation.checking) return Code.unknown(method.getReturnType() == int.class ? Type.I32 : Type.F64);
        return Library.inline(
                code,
                method,
                Stream.of(arguments)
                        .map(x -> x.type().isFloat() ? code.cast(Type.F64, x) : x)
                        .toArray(Value[]::new));
    }
}

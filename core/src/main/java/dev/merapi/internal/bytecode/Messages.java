package dev.merapi.internal.bytecode;

import dev.merapi.internal.bytecode.Datum.*;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.ir.pass.Reports;
import dev.merapi.internal.kernel.Reflection;
import dev.merapi.internal.kernel.Scalar;
import java.lang.constant.MethodTypeDesc;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Strings and exceptions. A device only gathers the numbers that go into them; the host builds them when a thread
 * throws or prints. The functions that do so hold no datum, since they live as long as the kernel.
 */
final class Messages {
    /** Rebuilds an object on the host from the raw bits of the gathered values, and the launch's host values. */
    private interface Builder {
        @Nullable
        Object build(long[] bits, Object[] hostValues);
    }

    /** Stands for its one part, the outer object of an inner exception class, which the host passes on as it is. */
    private static final Form.Recipe OUTER =
            new Form.Recipe(Object.class, "outer", 1, objects -> Objects.requireNonNull(objects[0]));

    private final Compilation compilation;

    Messages(Compilation compilation) {
        this.compilation = compilation;
    }

    /** The arguments of a call as references, with any receiver left as it is. */
    static Datum[] boxed(MethodTypeDesc signature, Datum[] arguments) {
        Datum[] boxed = arguments.clone();
        int first = arguments.length - signature.parameterCount();
        for (int i = first; i < boxed.length; i++) {
            Scalar scalar = Callee.scalar(signature.parameterType(i - first));
            if (scalar != null) boxed[i] = Instances.box(scalar, boxed[i]);
        }
        return boxed;
    }

    /** The string that joins the references' texts. */
    Datum concat(Datum... parts) {
        return text("concat", parts, objects -> {
            StringBuilder text = new StringBuilder();
            for (Object object : objects) text.append(object);
            return text.toString();
        });
    }

    /** What {@link String#format} gives. */
    Datum format(Locale locale, Datum format, Datum arguments) {
        return text(
                locale,
                new Datum[] {format, arguments},
                objects -> String.format(locale, String.valueOf(objects[0]), (Object[]) objects[1]));
    }

    /** A string that the host makes. Equal {@code way}s stand for the same function. */
    Datum text(Object way, Datum[] parts, Function<@Nullable Object[], Object> make) {
        return new Composite(new Form.Recipe(String.class, way, parts.length, make), snapshot(parts));
    }

    /** The exception that a constructor would make. The constructor runs on the host. */
    Datum exception(Callee constructor, Datum[] arguments) {
        Class<?>[] types = constructor.parameterTypes();
        Datum[] parts = boxed(constructor.signature, arguments);
        // The outer object of an inner class stays on the host that launched the kernel.
        if (parts.length > 0
                && types[0] == constructor.owner.getEnclosingClass()
                && parts[0] instanceof Captured outer
                && !(outer.sample() instanceof Record)) {
            parts[0] = new Composite(OUTER, outer);
        }
        return new Composite(
                new Form.Recipe(constructor.owner, constructor.key, parts.length, maker(constructor.owner, types)),
                snapshot(parts));
    }

    private static Function<@Nullable Object[], Object> maker(Class<?> type, Class<?>[] parameters) {
        Constructor<?> constructor;
        try {
            constructor = Reflection.opened(type.getDeclaredConstructor(parameters));
        } catch (NoSuchMethodException e) {
            throw new LinkageError("a constructor is missing from " + type.getName(), e);
        }
        return arguments -> {
            try {
                return constructor.newInstance(arguments);
            } catch (InvocationTargetException e) {
                return Objects.requireNonNull(e.getCause());
            } catch (ReflectiveOperationException e) {
                throw new LinkageError("an opened constructor refused access", e);
            }
        };
    }

    /** Replaces arrays and string builders with their present content, which later code may change. */
    private Datum[] snapshot(Datum[] parts) {
        Datum[] fixed = parts.clone();
        for (int i = 0; i < fixed.length; i++) {
            if (!(fixed[i] instanceof Cell cell)) continue;
            Datum[] content = compilation.state.content(cell);
            if (cell.type == StringBuilder.class) fixed[i] = content[0];
            if (!cell.type.isArray()) continue;
            Class<?> element = cell.type.componentType();
            Form.Recipe array = new Form.Recipe(cell.type, "array", content.length, objects -> {
                Object copy = Array.newInstance(element, objects.length);
                System.arraycopy(objects, 0, copy, 0, objects.length);
                return copy;
            });
            fixed[i] = new Composite(array, snapshot(content));
        }
        return fixed;
    }

    /** Ends the path by throwing. The caller throws the result. */
    PathEnd raise(Datum exception) {
        List<Value> values = new ArrayList<>();
        Builder builder = builder(compilation.nonNull(exception), values);
        if (values.size() > Reports.MAX_FAULT_VALUES) {
            throw new Refusal(
                    "an exception passes the limit of " + Reports.MAX_FAULT_VALUES + " numbers",
                    "shorten its message, or print the rest with KernelThread.printf");
        }
        return compilation.fault(
                (bits, host) -> (Throwable) Objects.requireNonNull(builder.build(bits, host)),
                values.toArray(new Value[0]));
    }

    void print(Datum text) {
        List<Value> values = new ArrayList<>();
        Builder builder = builder(text, values);
        compilation.out.emit(
                new Op.Print((bits, host) -> String.valueOf(builder.build(bits, host))),
                Type.VOID,
                values.toArray(new Value[0]));
    }

    private Builder builder(Datum datum, List<Value> values) {
        compilation.spend();
        if (datum == Null.NULL) return (_, _) -> null;
        if (datum instanceof Choice choice) return choiceBuilder(choice, values, option -> builder(option, values));
        if (datum instanceof Known known) {
            Object object = known.object();
            return (_, _) -> object;
        }
        Class<?> type = Instances.classOf(datum);
        if (datum instanceof Captured && type == String.class) return hostValue(datum, values);
        if (datum instanceof Composite object && object.form instanceof Form.Recipe recipe) {
            return recipe.equals(OUTER)
                    ? hostValue(object.parts[0], values)
                    : composed(recipe.make, object.parts, values);
        }
        if (type.isRecord() && !(datum instanceof Cell))
            return recordBuilder(compilation.instances.open(datum), values);
        Scalar scalar = Scalar.of(type);
        if (scalar == null && !type.isEnum()) {
            throw new Refusal(
                    "an object of " + type.getTypeName() + " cannot be part of a message from a device",
                    "pass numbers, enums, records and strings");
        }
        int at = values.size();
        values.add(((Composite) datum).parts[0].value());
        return scalar != null
                ? (bits, _) -> scalar.fromBits(bits[at])
                : (bits, _) -> type.getEnumConstants()[(int) bits[at]];
    }

    /** Each launch brings a captured object itself, so that a new one needs no new kernel. */
    private Builder hostValue(Datum object, List<Value> values) {
        if (object instanceof Choice choice) return choiceBuilder(choice, values, option -> hostValue(option, values));
        int index = compilation.captures.hostValue((Captured) object);
        return (_, host) -> host[index];
    }

    private Builder recordBuilder(Composite record, List<Value> values) {
        Datum[] parts = record.parts.clone();
        Class<?>[] types = new Class<?>[parts.length];
        for (int i = 0; i < parts.length; i++) {
            types[i] = ((Layout) record.form).fields.get(i).getType();
            if (types[i].isPrimitive()) parts[i] = Instances.box(Objects.requireNonNull(Scalar.of(types[i])), parts[i]);
        }
        return composed(maker(record.form.type(), types), parts, values);
    }

    private Builder composed(Function<@Nullable Object[], Object> make, Datum[] parts, List<Value> values) {
        List<Builder> builders = new ArrayList<>();
        for (Datum part : parts) builders.add(builder(part, values));
        return (bits, host) -> {
            @Nullable Object[] objects = new Object[builders.size()];
            for (int i = 0; i < objects.length; i++)
                objects[i] = builders.get(i).build(bits, host);
            return make.apply(objects);
        };
    }

    private Builder choiceBuilder(Choice choice, List<Value> values, Function<Datum, Builder> builder) {
        Output out = compilation.out;
        Value chosen = out.i32(0);
        List<Builder> builders = new ArrayList<>();
        for (int i = 0; i < choice.options.length; i++) {
            builders.add(builder.apply(choice.options[i]));
            chosen = out.select(choice.conditions[i], out.i32(i), chosen);
        }
        int at = values.size();
        values.add(out.select(choice.present, chosen, out.i32(-1)));
        return (bits, host) ->
                (int) bits[at] < 0 ? null : builders.get((int) bits[at]).build(bits, host);
    }
}

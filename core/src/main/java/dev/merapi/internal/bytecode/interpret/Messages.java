package dev.merapi.internal.bytecode.interpret;

import dev.merapi.internal.bytecode.classfile.Callee;
import dev.merapi.internal.bytecode.classfile.Platform;
import dev.merapi.internal.bytecode.classfile.Refusal;
import dev.merapi.internal.bytecode.classfile.TimeClasses;
import dev.merapi.internal.bytecode.value.Datum;
import dev.merapi.internal.bytecode.value.Datum.*;
import dev.merapi.internal.bytecode.value.Form;
import dev.merapi.internal.bytecode.value.ObjectLayout;
import dev.merapi.internal.bytecode.value.Output;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.kernel.Scalar;
import dev.merapi.internal.kernel.value.Excerpt;
import dev.merapi.internal.kernel.value.Text;
import dev.merapi.internal.report.Maker;
import dev.merapi.internal.report.Message;
import dev.merapi.internal.report.Reports;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;

/**
 * The strings that a kernel builds, and exceptions. A device only gathers the numbers that go into them; the host builds them when a thread
 * throws or prints.
 */
public final class Messages {

    /** Stands for its one part, the outer object of an inner exception class, which the host passes on as it is. */
    private static final Form.Recipe OUTER = new Form.Recipe(Object.class, null, 1);

    private static final Callee EXCERPT = new Callee(
            Excerpt.class, "of", "(" + Text.class.descriptorString() + ")" + Excerpt.class.descriptorString());
    private static final Callee STRING = new Callee(Excerpt.class, "string", "(JJJJJJJ)Ljava/lang/String;");
    private static final Callee DECIMAL = new Callee(Excerpt.class, "decimal", "(JJI)Ljava/math/BigDecimal;");

    private final Compilation compilation;

    Messages(Compilation compilation) {
        this.compilation = compilation;
    }

    /** The arguments of a call as references, with any receiver left as it is. */
    public static Datum[] boxed(MethodTypeDesc signature, Datum[] arguments) {
        Datum[] boxed = arguments.clone();
        int first = arguments.length - signature.parameterCount();
        for (int i = first; i < boxed.length; i++) {
            Scalar scalar = Callee.scalar(signature.parameterType(i - first));
            if (scalar != null) boxed[i] = Instances.box(scalar, boxed[i]);
        }
        return boxed;
    }

    /** The string that joins the references' texts. */
    public Datum concat(Datum... parts) {
        return text(Maker.Simple.CONCAT, parts);
    }

    /** What {@link String#format} gives. */
    public Datum format(Locale locale, Datum format, Datum arguments) {
        return text(new Maker.Format(locale), format, arguments);
    }

    /** A string that the host makes. */
    public Datum text(Maker maker, Datum... parts) {
        return new Composite(new Form.Recipe(String.class, maker, parts.length), snapshot(parts));
    }

    /** The arguments of an exception's constructor, as the host is to get them. */
    List<Datum> passed(Callee constructor, Datum[] arguments) {
        Datum[] parts = boxed(constructor.signature, arguments);
        // The outer object of an inner class stays on the host that launched the kernel.
        if (parts.length > 0
                && parts[0] instanceof Captured outer
                && constructor.parameterTypes()[0] == constructor.owner.getEnclosingClass()
                && !(outer.sample() instanceof Record)) {
            parts[0] = new Composite(OUTER, outer);
        }
        return List.of(snapshot(parts));
    }

    static Maker constructor(Class<?> type, String descriptor) {
        Maker.Call call = new Maker.Call(type, Maker.Call.CONSTRUCTOR, descriptor);
        // A closed module is refused now, and not when the kernel throws.
        call.opened();
        return call;
    }

    /** Replaces arrays and string builders with their present content, which later code may change. */
    private Datum[] snapshot(Datum[] parts) {
        Datum[] fixed = parts.clone();
        for (int i = 0; i < fixed.length; i++) {
            if (!(fixed[i] instanceof Cell cell)) continue;
            Datum[] content = compilation.state.content(cell);
            if (cell.type == StringBuilder.class) fixed[i] = content[0];
            if (!cell.type.isArray()) continue;
            Form array = new Form.Recipe(cell.type, new Maker.ArrayOf(cell.type.componentType()), content.length);
            fixed[i] = new Composite(array, snapshot(content));
        }
        return fixed;
    }

    /** How the host makes an exception that ends the kernel. It fills the list with the values that this needs. */
    Message ofException(Datum exception, List<Value> values) {
        Message message = message(exception, values);
        if (values.size() > Reports.MAX_FAULT_VALUES) {
            throw new Refusal(
                    "an exception passes the limit of " + Reports.MAX_FAULT_VALUES
                            + " numbers. A string takes 7, and every message that it or its cause might have counts",
                    "shorten its message, leave out its cause, or print the rest with KernelThread.printf");
        }
        padded(compilation.out, values);
        return message;
    }

    /** Two values of a fault could pass for those of a bounds check, whose length the optimizer takes never to be negative. */
    static List<Value> padded(Output out, List<Value> values) {
        if (values.size() == 2) values.add(out.i32(0));
        return values;
    }

    public void print(Datum text) {
        List<Value> values = new ArrayList<>();
        Op.Print print = new Op.Print(message(text, values));
        compilation.out.emit(print, Type.VOID, values.toArray(new Value[0]));
    }

    /** Adds the values that the datum needs to those that are gathered. */
    private Message message(Datum datum, List<Value> values) {
        compilation.spend();
        if (datum == Null.NULL) return new Message.Fixed(null);
        if (datum instanceof Choice choice) return oneOf(choice, values, option -> message(option, values));
        if (datum instanceof Known known) return new Message.Fixed(known.object());
        Class<?> type = Instances.classOf(datum);
        if (datum instanceof Captured && type == String.class) return hostValue(datum, values);
        if (datum instanceof Composite object && object.form instanceof Form.Recipe recipe) {
            return recipe.maker == null ? hostValue(object.parts[0], values) : made(recipe.maker, object.parts, values);
        }
        if (datum instanceof Composite object && object.form instanceof Form.Failure failure)
            return made(failure.constructor(), Arrays.copyOfRange(object.parts, 1, failure.firstField()), values);
        if (type.isRecord() && !(datum instanceof Cell)) return record(datum, values);
        if (TimeClasses.isValue(type)) return madeBy(TimeClasses.factoryOf(type), datum, values);
        if (Platform.isOptional(type)) return optional(datum, values);
        if (type == BigDecimal.class) return madeBy(DECIMAL, compilation.substitutes.toRecord(datum), values);
        if (type == String.class) {
            Datum excerpt = compilation.calls.invokeStatic(EXCERPT, compilation.substitutes.toRecord(datum));
            return madeBy(STRING, excerpt, values);
        }
        if (Scalar.of(type) == null && !type.isEnum()) {
            throw new Refusal(
                    "an object of " + type.getTypeName() + " cannot be part of a message from a device",
                    "pass numbers, enums, decimals, dates, optionals, records and strings");
        }
        values.add(((Composite) datum).parts[0].value());
        return new Message.Gathered(type, values.size() - 1);
    }

    /** Each launch brings a captured object itself, so that a new one needs no new kernel. */
    private Message hostValue(Datum object, List<Value> values) {
        if (object instanceof Choice choice) return oneOf(choice, values, option -> hostValue(option, values));
        return new Message.HostValue(compilation.captures.hostValue((Captured) object));
    }

    private Message record(Datum record, List<Value> values) {
        Class<?> type = Instances.classOf(record);
        List<Class<?>> types = new ArrayList<>();
        for (Field field : ObjectLayout.of(type).fields) types.add(field.getType());
        String descriptor = MethodType.methodType(void.class, types).toMethodDescriptorString();
        return made(constructor(type, descriptor), boxedFields(record), values);
    }

    private Datum[] boxedFields(Datum object) {
        List<Field> fields = ObjectLayout.of(Instances.classOf(object)).fields;
        Datum[] parts = new Datum[fields.size()];
        for (int i = 0; i < parts.length; i++) {
            parts[i] = compilation.fields.get(object, fields.get(i));
            if (parts[i] instanceof Primitive)
                parts[i] = Instances.box(
                        Objects.requireNonNull(Scalar.of(fields.get(i).getType())), parts[i]);
        }
        return parts;
    }

    private Message madeBy(Callee factory, Datum object, List<Value> values) {
        return made(new Maker.Call(factory.owner, factory.name, factory.descriptor), boxedFields(object), values);
    }

    private Message optional(Datum optional, List<Value> values) {
        Class<?> type = Instances.classOf(optional);
        String result = ")" + type.descriptorString();
        if (type == Optional.class)
            return madeBy(new Callee(type, "ofNullable", "(Ljava/lang/Object;" + result), optional, values);
        Datum[] flagAndValue = boxedFields(optional);
        String value = ObjectLayout.of(type).fields.getLast().getType().descriptorString();
        List<Message> options = List.of(
                new Message.Made(new Maker.Call(type, "empty", "(" + result), List.of()),
                made(new Maker.Call(type, "of", "(" + value + result), new Datum[] {flagAndValue[1]}, values));
        values.add(((Composite) flagAndValue[0]).parts[0].value());
        return new Message.OneOf(values.size() - 1, options);
    }

    private Message made(Maker maker, Datum[] parts, List<Value> values) {
        List<Message> messages = new ArrayList<>();
        for (Datum part : parts) messages.add(message(part, values));
        return new Message.Made(maker, messages);
    }

    private Message oneOf(Choice choice, List<Value> values, Function<Datum, Message> message) {
        Output out = compilation.out;
        Value chosen = out.i32(0);
        List<Message> options = new ArrayList<>();
        for (int i = 0; i < choice.options.length; i++) {
            options.add(message.apply(choice.options[i]));
            chosen = out.select(choice.conditions[i], out.i32(i), chosen);
        }
        values.add(out.select(choice.present, chosen, out.i32(-1)));
        return new Message.OneOf(values.size() - 1, options);
    }
}

package dev.merapi.internal.bytecode.interpret;

import dev.merapi.internal.bytecode.capture.Argument;
import dev.merapi.internal.bytecode.classfile.Callee;
import dev.merapi.internal.bytecode.classfile.ClassCode;
import dev.merapi.internal.bytecode.classfile.MethodCode;
import dev.merapi.internal.bytecode.classfile.Refusal;
import dev.merapi.internal.bytecode.value.Datum;
import dev.merapi.internal.bytecode.value.Datum.Cell;
import dev.merapi.internal.bytecode.value.Datum.Choice;
import dev.merapi.internal.bytecode.value.Datum.Composite;
import dev.merapi.internal.bytecode.value.Datum.Known;
import dev.merapi.internal.bytecode.value.Datum.Null;
import dev.merapi.internal.bytecode.value.Datum.Primitive;
import dev.merapi.internal.bytecode.value.Form;
import dev.merapi.internal.bytecode.value.ObjectLayout;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.kernel.element.Substitute;
import dev.merapi.internal.kernel.value.Decimal;
import dev.merapi.internal.kernel.value.Text;
import dev.merapi.internal.report.Maker;
import dev.merapi.internal.report.Message;
import java.lang.constant.ClassDesc;
import java.lang.reflect.Modifier;
import java.math.BigDecimal;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/**
 * Strings and decimals. Each is the numbers of its {@link Substitute}'s record, and a call of one of its methods goes to the
 * record's public method of that name.
 */
public final class Substitutes {
    private static final Callee VALUE_OF = new Callee(BigDecimal.class, "valueOf", "(J)Ljava/math/BigDecimal;");

    private final Compilation compilation;
    private boolean occur;

    /** Set for code that is only examined: {@link BigDecimal#add} then adds the words apart, and takes the greater scale. */
    public boolean addsApart;

    Substitutes(Compilation compilation) {
        this.compilation = compilation;
    }

    /** Whether the code has used one, other than in a message. */
    boolean occur() {
        return occur;
    }

    /** See {@link Intrinsics#textTable}. */
    public Datum textTable() {
        occur = true;
        return compilation.captures.words(Argument.TEXT_TABLE, 0)[0];
    }

    /** The value of a class that has the given numbers. */
    Composite of(Class<?> original, Datum... numbers) {
        occur = true;
        return new Composite(new Form.Substituted(Objects.requireNonNull(Substitute.of(original))), numbers);
    }

    /** Any such object, as its numbers. */
    Composite open(Datum object) {
        Class<?> type = Instances.classOf(object);
        if (object instanceof Composite made) {
            if (made.form instanceof Form.Recipe recipe) return built(recipe, made.parts);
            return made;
        }
        if (object instanceof Known(BigDecimal value)) return constant(() -> value);
        if (object instanceof Known(String value) && Text.isShort(value)) {
            Text text = Text.of(value);
            return of(type, number(text.low()), number(text.high()));
        }
        // A long string's place is an argument even if it is a constant.
        Argument kind = type == String.class ? Argument.TEXT : Argument.DECIMAL;
        Datum[] words = compilation.captures.words(kind, compilation.captures.slotOf(object));
        if (!(object instanceof Known(String value))) return of(type, words);
        return of(
                type,
                words[0],
                number(Text.at(0, value.length(), Text.isWide(value)).high()));
    }

    /** Of the strings that a kernel builds, only the name of an enum's constant exists beforehand. */
    private Composite built(Form.Recipe recipe, Datum[] parts) {
        if (recipe.maker != Maker.Simple.NAME) {
            throw Refusal.stringMadeBy(
                    switch (recipe.maker) {
                        case Maker.Call call -> call.owner().getSimpleName() + "." + call.name();
                        case Maker.Format _ -> "a format";
                        case null, default -> "+, toString or a StringBuilder, perhaps as a caught exception's message";
                    });
        }
        Datum constants = compilation.instances.constantsOf(compilation.instances.open(parts[0]));
        return (Composite) compilation.each(constants, constant -> {
            Object name = compilation.host.getter(Instances.hostObject(constant), Enum.class, "name");
            return open(new Known(Objects.requireNonNull(name)));
        });
    }

    /** A decimal that the host makes now. If it cannot, the threads that get here throw what it has. */
    private Composite constant(Supplier<BigDecimal> value) {
        try {
            Decimal decimal = Decimal.of(value.get());
            return of(BigDecimal.class, number(decimal.high()), number(decimal.low()), number(decimal.scale()));
        } catch (ArithmeticException | NumberFormatException e) {
            Object[] message = e.getMessage() == null ? new Object[0] : new Object[] {e.getMessage()};
            throw compilation.fault(Message.exception(e.getClass(), message));
        }
    }

    private Datum number(Object box) {
        return Fields.number(compilation.out, box);
    }

    /** A reference to a string or a decimal, as one to its record. */
    public Datum toRecord(Datum reference) {
        return unlessNull(reference, object -> {
            if (Instances.classOf(object) == StringBuilder.class) throw Refusal.otherText(StringBuilder.class);
            Substitute substitute = Substitute.of(Instances.classOf(object));
            if (substitute == null) {
                throw new Refusal(
                        "a " + Instances.classOf(object).getTypeName() + " cannot be an operand here on a device",
                        "pass a plain String or BigDecimal");
            }
            return new Composite(ObjectLayout.of(substitute.record), open(object).parts);
        });
    }

    /** The reverse. */
    public Datum fromRecord(Datum reference) {
        return unlessNull(reference, record -> {
            Substitute substitute = Objects.requireNonNull(Substitute.withRecord(Instances.classOf(record)));
            return of(substitute.original, compilation.instances.open(record).parts);
        });
    }

    private Datum unlessNull(Datum reference, UnaryOperator<Datum> change) {
        if (reference == Null.NULL) return reference;
        if (!(reference instanceof Choice)) return change.apply(reference);
        Choice choice = Choice.of(compilation.out, compilation.state.narrow(compilation.out, reference));
        return compilation.either(
                choice.present, () -> compilation.each(choice.whenPresent(compilation.out), change), () -> Null.NULL);
    }

    /** A call whose receiver is one string or decimal. */
    public Datum invokeVirtual(Callee callee, Datum[] arguments) {
        Class<?> type = Instances.classOf(arguments[0]);
        Substitute substitute = Objects.requireNonNull(Substitute.of(type));
        if (callee.key.equals("compareTo(Ljava/lang/Object;)I")) {
            Callee exact = new Callee(type, callee.name, "(" + type.descriptorString() + ")I");
            return invokeVirtual(exact, new Datum[] {arguments[0], compilation.instances.cast(arguments[1], type)});
        }
        if (callee.key.equals("equals(Ljava/lang/Object;)Z")) {
            return compilation.either(
                    compilation.instances.isInstance(arguments[1], type),
                    () -> compilation.calls.invokeVirtual(
                            callee,
                            toRecord(arguments[0]),
                            toRecord(compilation.nonNull(compilation.instances.cast(arguments[1], type)))),
                    () -> number(0));
        }
        if (addsApart && callee.key.equals("add(Ljava/math/BigDecimal;)Ljava/math/BigDecimal;"))
            return compilation.each(arguments[1], other -> addedApart(open(arguments[0]).parts, open(other).parts));
        return invoke(substitute, callee, arguments);
    }

    private Datum addedApart(Datum[] first, Datum[] second) {
        Datum[] sum = new Datum[first.length];
        for (int i = 0; i < sum.length; i++) {
            Op.Binary op = i < 2 ? Op.Binary.ADD : Op.Binary.MAX;
            sum[i] = new Primitive(compilation.out.binary(op, first[i].value(), second[i].value()));
        }
        return of(BigDecimal.class, sum);
    }

    /** A static method of {@link BigDecimal}. */
    public Datum invokeStatic(Callee callee, Datum[] arguments) {
        if (callee.key.equals("valueOf(D)Ljava/math/BigDecimal;")
                && arguments[0].value().isConstant()) return constant(() -> BigDecimal.valueOf(doubleOf(arguments[0])));
        return invoke(Substitute.DECIMAL, callee, arguments);
    }

    /** A constructor of {@link BigDecimal}, whose first argument is the new cell. */
    Datum construct(Callee constructor, Datum[] arguments) {
        compilation.state.discard((Cell) arguments[0]);
        Datum only = arguments[1];
        if (constructor.descriptor.matches("\\([IJ]\\)V"))
            return invokeStatic(VALUE_OF, new Datum[] {new Primitive(compilation.out.cast(Type.I64, only.value()))});
        if (constructor.descriptor.equals("(D)V") && only.value().isConstant())
            return constant(() -> new BigDecimal(doubleOf(only)));
        Refusal refusal = new Refusal(
                "a device makes a BigDecimal only of an int, a long, or a constant string or double",
                "use BigDecimal.valueOf(unscaled, scale), or make it on the host and capture it");
        if (!constructor.descriptor.equals("(Ljava/lang/String;)V")) throw refusal;
        return compilation.each(only, string -> {
            if (string instanceof Known(String digits)) return constant(() -> new BigDecimal(digits));
            throw refusal;
        });
    }

    private static double doubleOf(Datum constant) {
        return Double.longBitsToDouble(constant.value().bits());
    }

    private Datum invoke(Substitute substitute, Callee callee, Datum[] arguments) {
        String record = substitute.record.descriptorString();
        Callee own = new Callee(
                substitute.record,
                callee.name,
                callee.descriptor
                        .replace(substitute.original.descriptorString(), record)
                        .replace(CharSequence.class.descriptorString(), record));
        MethodCode method = ClassCode.of(substitute.record).declared(own);
        if (method == null || !Modifier.isPublic(method.flags)) throw missing(substitute, callee);
        int first = arguments.length - own.signature.parameterCount();
        Datum[] records = arguments.clone();
        for (int i = 0; i < records.length; i++) {
            if (i < first
                    || own.signature.parameterType(i - first).descriptorString().equals(record))
                records[i] = toRecord(arguments[i]);
        }
        Datum result = compilation.calls.inline(method, own, records);
        return own.descriptor.endsWith(record) ? fromRecord(result) : result;
    }

    private static Refusal missing(Substitute substitute, Callee callee) {
        String use = substitute.original.getSimpleName() + "." + callee.name
                + callee.signature.parameterList().stream()
                        .map(ClassDesc::displayName)
                        .collect(Collectors.joining(", ", "(", ")"));
        if (substitute == Substitute.TEXT && callee.descriptor.endsWith(")Ljava/lang/String;")) {
            return new Refusal(
                    use + " would build a new string, which a device cannot",
                    callee.name.endsWith("Case")
                            ? "use equalsIgnoreCase or compareToIgnoreCase, or change the case of each char with Character"
                            : "take a substring, keep the parts in a record, or build the string on the host");
        }
        return new Refusal(
                use + " cannot run on a device",
                substitute == Substitute.TEXT
                        ? "use chars(), length, charAt, indexOf, startsWith, substring and their kin"
                        : "use add, subtract, multiply, compareTo, and divide or setScale with a scale and a RoundingMode");
    }
}

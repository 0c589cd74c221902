package dev.merapi.internal.bytecode.library;

import dev.merapi.internal.bytecode.classfile.Callee;
import dev.merapi.internal.bytecode.classfile.ClassCode;
import dev.merapi.internal.bytecode.classfile.ClassFiles;
import dev.merapi.internal.bytecode.classfile.Platform;
import dev.merapi.internal.bytecode.classfile.Refusal;
import dev.merapi.internal.bytecode.interpret.ArrayAccess;
import dev.merapi.internal.bytecode.interpret.Compilation;
import dev.merapi.internal.bytecode.interpret.Fields;
import dev.merapi.internal.bytecode.interpret.Instances;
import dev.merapi.internal.bytecode.interpret.JvmFaults;
import dev.merapi.internal.bytecode.interpret.Messages;
import dev.merapi.internal.bytecode.value.Datum;
import dev.merapi.internal.bytecode.value.Datum.*;
import dev.merapi.internal.bytecode.value.ObjectLayout;
import dev.merapi.internal.bytecode.value.Output;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.kernel.Scalar;
import dev.merapi.internal.kernel.element.ElementType;
import dev.merapi.internal.kernel.element.Substitute;
import dev.merapi.internal.kernel.value.Unicode;
import dev.merapi.internal.report.Maker;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.random.RandomGenerator;
import java.util.stream.BaseStream;
import org.jspecify.annotations.Nullable;

/** One call of a method that is native, that uses strings, or whose object is closed to reflection. */
final class PlatformCalls {
    private static final Callee COMPARE =
            new Callee(Comparator.class, "compare", "(Ljava/lang/Object;Ljava/lang/Object;)I");

    private final Compilation compilation;
    private final Output out;
    private final Callee callee;
    private final Datum[] arguments;

    PlatformCalls(Compilation compilation, Callee callee, Datum[] arguments) {
        this.compilation = compilation;
        this.out = compilation.out;
        this.callee = callee;
        this.arguments = arguments;
    }

    /** The result, or null if the method's own code is to be inlined. */
    @Nullable
    Datum invokeStatic() {
        Class<?> owner = callee.owner;
        String name = callee.name;
        if (owner.getName().equals("kotlin.jvm.internal.Intrinsics") && name.startsWith("checkNotNull")) {
            return compilation.nonNull(arguments[0]);
        }
        if (owner == Arrays.class || owner == AnyArray.class)
            return new ArraysCalls(compilation, callee, arguments).invoke();
        if (!ClassFiles.isPlatform(owner)) return null;
        if (BaseStream.class.isAssignableFrom(owner)) return new StreamCalls(compilation, callee, arguments).open();
        if (owner == BigDecimal.class) return compilation.substitutes.invokeStatic(callee, arguments);
        if (owner == Character.class) {
            Callee standIn = new Callee(Unicode.class, name, callee.descriptor);
            if (ClassCode.of(Unicode.class).declared(standIn) != null)
                return compilation.calls.invokeStatic(standIn, arguments);
        }
        Scalar boxed = Scalar.of(owner);
        if (boxed != null && name.equals("valueOf") && arguments[0] instanceof Primitive)
            return Instances.box(boxed, arguments[0]);
        if (boxed != null || owner == String.class) {
            if (name.equals("format") && arguments.length == 2) return format();
            if (callee.descriptor.endsWith(")Ljava/lang/String;")) return textOnHost();
            boolean parsesWhole =
                    name.matches("parse[A-Za-z]+|valueOf") && owner != Float.class && owner != Double.class;
            if (callee.descriptor.contains("Ljava/lang/String;") && !parsesWhole) throw Refusal.parsing(callee);
        }
        if (owner == Objects.class && name.equals("equals")) return compilation.calls.equal(arguments[0], arguments[1]);
        if (owner == Objects.class && name.equals("checkIndex")) return checkIndex();
        if (owner == Objects.class && name.startsWith("checkFrom")) return checkRange();
        // An optional's shared empty instance is closed to reflection, and all its fields are zero.
        if (Platform.isOptional(owner) && name.equals("empty")) return emptyOptional();
        if (Platform.isOptional(owner) && name.equals("ofNullable")) {
            Value empty = out.not(Choice.of(out, arguments[0]).present);
            return compilation.identities.freshUnless(empty, ObjectLayout.of(owner), arguments[0]);
        }
        if (owner == Enum.class && name.equals("valueOf")) throw Refusal.parsing(callee);
        if (owner == Collections.class && name.equals("reverseOrder")) return substitute(callee.descriptor);
        if (owner == Objects.class && name.equals("compare")) return compare();
        if (owner == System.class && name.equals("arraycopy")) return arraycopy();
        if (name.equals("random")) throw Platform.unseeded(callee);
        Platform.requireSupported(owner, callee);
        return isOfTime(owner) ? new TimeCalls(compilation, callee, arguments).invokeStatic() : null;
    }

    private static boolean isOfTime(Class<?> type) {
        return type.getName().startsWith("java.time.");
    }

    private Datum substitute(String descriptor) {
        return compilation.calls.invokeStatic(new Callee(DeviceLibrary.class, callee.name, descriptor), arguments);
    }

    private Datum substituteOn(Class<?> receiver) {
        return substitute("(" + receiver.descriptorString() + callee.descriptor.substring(1));
    }

    private Datum emptyOptional() {
        Composite empty = (Composite) compilation.instances.freeze(compilation.instances.allocate(callee.owner));
        return compilation.identities.freshUnless(out.bool(true), empty.form, empty.parts);
    }

    /** {@link Objects#compare}, whose own {@code ==} would be refused for boxes. */
    private Datum compare() {
        return compilation.either(
                compilation.identities.surelyIdentical(arguments[0], arguments[1]),
                () -> new Primitive(out.i32(0)),
                () -> compilation.calls.invokeVirtual(COMPARE, arguments[2], arguments[0], arguments[1]));
    }

    private Datum format() {
        return compilation.messages.format(compilation.host.locale(), arguments[0], arguments[1]);
    }

    /** A static method that makes a string, such as {@code Integer.toHexString}, is left for the host to call. */
    private Datum textOnHost() {
        return compilation.messages.text(
                new Maker.Call(callee.owner, callee.name, callee.descriptor),
                Messages.boxed(callee.signature, arguments));
    }

    private Datum checkIndex() {
        Value index = out.cast(Type.I64, arguments[0].value());
        Value length = out.cast(Type.I64, arguments[1].value());
        compilation.require(
                out.and(
                        out.compare(Op.Compare.LESS_OR_EQUAL, out.i64(0), index),
                        out.compare(Op.Compare.LESS, index, length)),
                JvmFaults.INDEX,
                index,
                length);
        return arguments[0];
    }

    /** The checks of longs say the same of ints. */
    private Datum checkRange() {
        Datum[] longs = new Datum[arguments.length];
        for (int i = 0; i < longs.length; i++) longs[i] = new Primitive(out.cast(Type.I64, arguments[i].value()));
        compilation.calls.invokeStatic(new Callee(DeviceLibrary.class, callee.name, "(JJJ)V"), longs);
        return arguments[0];
    }

    private Datum arraycopy() {
        return compilation.each(
                arguments[0],
                from -> compilation.each(arguments[2], to -> {
                    compilation.arrays.copies.copy(
                            from, arguments[1].value(), to, arguments[3].value(), arguments[4].value());
                    return Null.NULL;
                }));
    }

    /** The result for a receiver that is one object, or null if the method's own code is to be inlined. */
    @Nullable
    Datum invokeVirtual() {
        Datum self = arguments[0];
        Class<?> type = Instances.classOf(self);
        if (callee.key.equals("getClass()Ljava/lang/Class;")) return classOf(self);
        if (type.isArray()) {
            if (callee.name.equals("clone")) return compilation.arrays.copies.copyOf(self);
            return compilation.calls.invokeSpecial(new Callee(Object.class, callee.name, callee.descriptor), arguments);
        }
        if (Substitute.of(type) != null) return substituted();
        if (ArrayAccess.isJdksList(type)) return new ListCalls(compilation, callee, arguments).invoke();
        if (Face.class.isAssignableFrom(type)) return new StreamCalls(compilation, callee, arguments).invokeVirtual();
        if (type == AtomicLong.class) return seed();
        if (RandomGenerator.class.isAssignableFrom(type) && callee.name.matches("ints|longs|doubles|splits"))
            throw Platform.unseeded(callee);
        if (type == StringBuilder.class && self instanceof Cell builder) return stringBuilder(builder);
        if (Enum.class.isAssignableFrom(type)) return enumMethod();
        if (isOfTime(type)) return new TimeCalls(compilation, callee, arguments).invokeVirtual();
        if (self instanceof Composite box && box.form instanceof ObjectLayout layout && layout.boxed != null) {
            if (callee.name.equals("toString")) return compilation.messages.concat(self);
            boolean unboxes =
                    callee.name.endsWith("Value") && Callee.scalar(callee.signature.returnType()) == layout.boxed;
            return unboxes ? box.parts[0] : null;
        }
        return self instanceof Known known ? onConstant(known.object()) : null;
    }

    private Datum classOf(Datum object) {
        Class<?> type = Instances.classOf(object);
        if (type.isInterface()) throw new Refusal("a lambda has no class on a device", "use instanceof");
        // Each constant that has a body has a class of its own.
        return type.isEnum() && type.isSealed() && object instanceof Composite constant
                ? compilation.each(compilation.instances.constantsOf(constant), this::classOf)
                : new Known(type);
    }

    /** The seed of a {@link java.util.Random}. One that the kernel has made is its thread's own. */
    private Datum seed() {
        if (!(arguments[0] instanceof Cell own)) throw Platform.refusal(AtomicLong.class, callee);
        return switch (callee.name) {
            case "get" -> compilation.state.content(own)[0];
            case "set" -> {
                compilation.state.write(own, 0, arguments[1]);
                yield Null.NULL;
            }
            case "compareAndSet" -> substituteOn(AtomicLong.class);
            default -> throw Platform.refusal(AtomicLong.class, callee);
        };
    }

    private Datum substituted() {
        if (callee.name.equals("formatted")) return format();
        if (callee.name.matches("chars|codePoints"))
            return new StreamCalls(compilation, callee, arguments).open(callee.name);
        if (!callee.name.equals("toString")) return compilation.substitutes.invokeVirtual(callee, arguments);
        return Instances.classOf(arguments[0]) == String.class
                ? arguments[0]
                : compilation.messages.concat(arguments[0]);
    }

    /** The JDK's own classes build their messages in this way. */
    private Datum stringBuilder(Cell builder) {
        Datum text = compilation.state.content(builder)[0];
        if (callee.name.equals("toString")) return text;
        if (!callee.name.equals("append") || arguments.length != 2) throw Refusal.otherText(StringBuilder.class);
        compilation.state.write(
                builder, 0, compilation.messages.concat(text, Messages.boxed(callee.signature, arguments)[1]));
        return builder;
    }

    private @Nullable Datum enumMethod() {
        return switch (callee.key) {
            case "ordinal()I" -> new Primitive(ordinal(arguments[0]));
            case "equals(Ljava/lang/Object;)Z" ->
                new Primitive(out.integer(compilation.identities.identical(arguments[0], arguments[1])));
            case "compareTo(Ljava/lang/Enum;)I", "compareTo(Ljava/lang/Object;)I" ->
                compilation.each(
                        arguments[1],
                        other -> new Primitive(out.binary(Op.Binary.SUBTRACT, ordinal(arguments[0]), ordinal(other))));
            case "hashCode()I" ->
                compilation.each(
                        compilation.instances.constantsOf(compilation.instances.open(arguments[0])),
                        constant -> Fields.number(
                                out,
                                Objects.requireNonNull(compilation.host.getter(
                                        Instances.hostObject(constant), Enum.class, "hashCode"))));
            case "name()Ljava/lang/String;" -> compilation.messages.text(Maker.Simple.NAME, arguments);
            case "toString()Ljava/lang/String;" -> compilation.messages.concat(arguments[0]);
            case "getDeclaringClass()Ljava/lang/Class;" ->
                new Known(compilation.instances.open(arguments[0]).form.type());
            default -> null;
        };
    }

    private Value ordinal(Datum constant) {
        return compilation.instances.open(constant).parts[0].value();
    }

    private @Nullable Datum onConstant(Object object) {
        if (object instanceof Class<?> type) {
            return switch (callee.name) {
                case "cast" -> compilation.instances.cast(arguments[1], type);
                case "isInstance" -> new Primitive(out.integer(compilation.instances.isInstance(arguments[1], type)));
                default -> evaluate(object, Class.class);
            };
        }
        boolean query = object instanceof ElementType<?>
                && callee.owner == ElementType.class
                && !callee.name.equals("offsetOf");
        return query ? evaluate(object, ElementType.class) : null;
    }

    /** Runs a getter of an immutable object now. */
    private @Nullable Datum evaluate(Object object, Class<?> owner) {
        if (callee.name.equals("equals"))
            return new Primitive(out.integer(compilation.identities.identical(arguments[0], arguments[1])));
        if (arguments.length > 1 || callee.descriptor.endsWith(")V")) return null;
        Object result = compilation.host.getter(object, owner, callee.name);
        return result != null && callee.signature.returnType().isPrimitive()
                ? Fields.number(out, result)
                : compilation.fields.constant(result);
    }
}

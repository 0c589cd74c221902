package dev.merapi.internal.bytecode.interpret;

import dev.merapi.error.ComputeException;
import dev.merapi.error.ErrorCode;
import dev.merapi.internal.bytecode.classfile.Refusal;
import dev.merapi.internal.bytecode.value.Datum;
import dev.merapi.internal.bytecode.value.Datum.*;
import dev.merapi.internal.bytecode.value.ObjectLayout;
import dev.merapi.internal.bytecode.value.Output;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.kernel.ElementType;
import dev.merapi.internal.kernel.Scalar;
import dev.merapi.internal.kernel.Space;
import dev.merapi.internal.kernel.Unknown;
import dev.merapi.internal.report.Message;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Boxes and records as the elements of device memory: moves them number by number, and tells their types. */
public final class Elements {
    private final Compilation compilation;

    Elements(Compilation compilation) {
        this.compilation = compilation;
    }

    public Datum load(ElementType<?> type, Space space, Value address) {
        Output out = compilation.out;
        return assemble(type, 0, (scalar, offset) -> out.load(space, scalar, out.offset(address, offset)));
    }

    /** Gives the primitive that lies at an offset of an element. */
    public interface Primitives {
        Value at(Scalar scalar, int offset);
    }

    /** An element, whose primitives are asked for in order. */
    public Datum assemble(ElementType<?> type, int offset, Primitives primitives) {
        Output out = compilation.out;
        Scalar scalar = type.scalar();
        if (scalar != null) {
            Value value = primitives.at(scalar, offset);
            return Instances.box(
                    scalar, new Primitive(scalar == Scalar.BOOLEAN ? out.integer(out.truth(value)) : value));
        }
        ObjectLayout layout = ObjectLayout.of(type.javaClass());
        Datum[] parts = new Datum[layout.fields.size()];
        for (int i = 0; i < parts.length; i++) {
            Datum part = assemble(type.components().get(i), offset + type.offsetOf(i), primitives);
            parts[i] = layout.fields.get(i).getType().isPrimitive() ? ((Composite) part).parts[0] : part;
        }
        return compilation.identities.fresh(layout, parts);
    }

    /** The primitive that lies at an offset of an element. */
    public Datum primitiveAt(ElementType<?> type, Datum value, int offset) {
        if (value instanceof Primitive) return value;
        return compilation.each(compilation.instances.cast(value, type.javaClass()), object -> {
            Datum[] parts = partsOf(object);
            if (type.scalar() != null) return parts[0];
            int part = parts.length - 1;
            while (type.offsetOf(part) > offset) part--;
            return primitiveAt(type.components().get(part), parts[part], offset - type.offsetOf(part));
        });
    }

    public void store(ElementType<?> type, Space space, Value address, Datum value) {
        Scalar scalar = type.scalar();
        if (scalar != null && value instanceof Primitive) {
            compilation.out.store(space, scalar, address, value.value());
            return;
        }
        if (type.javaClass() == Unknown.class)
            throw compilation.fault(Message.exception(NullPointerException.class, Unknown.STORED));
        compilation.each(compilation.instances.cast(value, type.javaClass()), object -> {
            Datum[] parts = partsOf(object);
            if (scalar != null) store(type, space, address, parts[0]);
            for (int i = 0; i < type.components().size(); i++) {
                store(type.components().get(i), space, compilation.out.offset(address, type.offsetOf(i)), parts[i]);
            }
            return Null.NULL;
        });
    }

    private Datum[] partsOf(Datum object) {
        return object instanceof Cell cell ? compilation.state.content(cell) : compilation.instances.open(object).parts;
    }

    /** The one type of the objects that a reference may be, or null if it is always null. */
    public @Nullable ElementType<?> typeOf(Datum reference) {
        ElementType<?> common = null;
        for (Datum option : Choice.of(compilation.out, reference).options) {
            if (Datum.same(option, StandIns.SOME_OBJECT)) continue;
            ElementType<?> type = typeOfObject(option);
            if (common != null && !common.equals(type)) {
                throw new ComputeException(
                        ErrorCode.UNSUPPORTED_TYPE,
                        "elements must have one type, but these may be " + common + " or " + type);
            }
            common = type;
        }
        return common;
    }

    private ElementType<?> typeOfObject(Datum object) {
        Class<?> type = Instances.classOf(object);
        if (!type.isRecord() || type.getTypeParameters().length == 0) return compilation.host.elementType(type);
        Datum[] parts = partsOf(object);
        List<ElementType<?>> components = new ArrayList<>();
        for (int i = 0; i < parts.length; i++) {
            Field field = ObjectLayout.of(type).fields.get(i);
            ElementType<?> component;
            try {
                component = parts[i] instanceof Primitive ? null : typeOf(parts[i]);
            } catch (ComputeException e) {
                throw ElementType.inComponent(type, i, e);
            }
            if (component == null)
                component = field.getGenericType() instanceof Class<?> declared
                        ? compilation.host.elementType(compilation.host.resolve(type, declared.descriptorString()))
                        : Unknown.TYPE;
            components.add(component);
        }
        return ElementType.record(type, components);
    }

    /** Another lane's value. All lanes run the same code here, so what is known of the value holds for theirs too. */
    public Datum shuffle(Datum datum, Value lane) {
        if (datum instanceof Primitive) return new Primitive(shuffle(datum.value(), lane));
        if (datum instanceof Cell || (datum instanceof Composite array && array.birth > 0)) {
            throw new Refusal(
                    "a mutable object or an array cannot move to another thread", "shuffle a number or a record");
        }
        if (datum instanceof Composite object) {
            Value number = compilation.identities.numberOf(object);
            if (number != null) number = compilation.identities.shuffled(number, own -> shuffle(own, lane));
            return new Composite(object.form, 0, number, shuffle(object.parts, lane));
        }
        if (!(datum instanceof Choice choice)) return datum;
        Value[] conditions = new Value[choice.conditions.length];
        for (int i = 0; i < conditions.length; i++) conditions[i] = shuffle(choice.conditions[i], lane);
        return new Choice(shuffle(choice.present, lane), conditions, shuffle(choice.options, lane));
    }

    private Datum[] shuffle(Datum[] data, Value lane) {
        Datum[] theirs = new Datum[data.length];
        for (int i = 0; i < data.length; i++) theirs[i] = shuffle(data[i], lane);
        return theirs;
    }

    private Value shuffle(Value value, Value lane) {
        Output out = compilation.out;
        if (out.isEverywhere(value)) return value;
        return switch (value.type()) {
            case BOOL -> out.truth(shuffle(out.integer(value), lane));
            case F32, F64 -> {
                Value bits = out.convert(Op.Convert.BITS, value.type().isWide() ? Type.I64 : Type.I32, value);
                yield out.convert(Op.Convert.BITS, value.type(), shuffle(bits, lane));
            }
            case I64 -> {
                Value low = shuffle(out.cast(Type.I32, value), lane);
                Value high = shuffle(
                        out.cast(Type.I32, out.binary(Op.Binary.UNSIGNED_SHIFT_RIGHT, value, out.i32(32))), lane);
                yield out.binary(
                        Op.Binary.OR,
                        out.binary(
                                Op.Binary.SHIFT_LEFT, out.convert(Op.Convert.ZERO_EXTEND, Type.I64, high), out.i32(32)),
                        out.convert(Op.Convert.ZERO_EXTEND, Type.I64, low));
            }
            default -> out.emit(new Op.Shuffle(), Type.I32, value, lane);
        };
    }
}

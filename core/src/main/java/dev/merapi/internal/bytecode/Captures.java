package dev.merapi.internal.bytecode;

import dev.merapi.internal.bytecode.Datum.*;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.kernel.ElementType;
import dev.merapi.internal.kernel.Pointer;
import dev.merapi.internal.kernel.Region;
import dev.merapi.internal.kernel.Scalar;
import dev.merapi.internal.kernel.Space;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Reads the host's objects as the code asks for them, and notes each read: a reference becomes a guard, which later
 * launches must pass, and a number becomes a parameter of the kernel.
 */
final class Captures {
    /** NVIDIA's drivers take 4 KiB of arguments. */
    static final int MAX_WORDS = 512;

    private final Output out;
    private final Map<Source, Datum> known = new HashMap<>();
    private @Nullable Object[] slots = new Object[16];
    private int words = 1;

    /** The guard at index i fills slot i + 1. */
    final List<Source> guards = new ArrayList<>();

    final List<Object> keys = new ArrayList<>();
    final List<Packer.Copy> copies = new ArrayList<>();
    final List<Integer> hostValueSlots = new ArrayList<>();

    Captures(Output out) {
        this.out = out;
    }

    /** The object from which all others are reached. The first parameter is that of the status address. */
    Datum root(Object root) {
        out.parameter(Type.I64);
        slots[0] = root;
        return new Captured(0, root);
    }

    /** The objects that the guards have found in the launch that is being compiled. */
    @Nullable
    Object[] slots() {
        return slots;
    }

    Datum read(Source source) {
        Datum datum = known.get(source);
        if (datum == null) {
            Field field = source.field;
            datum = field != null && field.getType().isPrimitive() && !source.exact
                    ? number(source, Objects.requireNonNull(Scalar.of(field.getType())))
                    : reference(source);
            known.put(source, datum);
        }
        return datum;
    }

    /** The index of an object among each launch's {@linkplain Bound#hostValues host values}. */
    int hostValue(Captured object) {
        if (!hostValueSlots.contains(object.slot())) hostValueSlots.add(object.slot());
        return hostValueSlots.indexOf(object.slot());
    }

    /** The first slot that holds a host object, which tells it from all others. It becomes part of the shape. */
    int firstSlotOf(Datum object) {
        Datum found = object instanceof Known constant ? read(Source.fixed(constant.object())) : object;
        Captured captured =
                found instanceof Composite supplied ? Objects.requireNonNull(supplied.host) : (Captured) found;
        return (Integer) Instances.hostObject(read(Source.firstHolding(captured.slot())));
    }

    private Datum reference(Source source) {
        Object value = source.read(slots);
        guards.add(source);
        keys.add(source.keyOf(value));
        int slot = guards.size();
        if (slot == slots.length) slots = Arrays.copyOf(slots, 2 * slot);
        slots[slot] = value;
        if (value == null) return Null.NULL;
        if (source.isConstant(value)) return new Known(value);
        Source found = Source.slot(slot);
        if (value instanceof Pointer<?> pointer)
            return pointer(found, pointer.type()).standingFor(new Captured(slot, value));
        if (value instanceof Enum<?> constant) {
            copies.add(new Packer.Copy(Packer.Kind.ORDINAL, found, Scalar.INT, words));
            return new Composite(Layout.of(constant.getDeclaringClass()), word(Type.I32));
        }
        Scalar boxed = Scalar.of(value.getClass());
        if (boxed != null) return Instances.box(boxed, number(found, boxed));
        Scalar element = ArrayAccess.scalarOf(value.getClass());
        if (element == null) return new Captured(slot, value);
        copies.add(new Packer.Copy(Packer.Kind.ARRAY, found, element, words));
        return new Composite(Form.Numbers.of(element, Space.GLOBAL), word(Type.I64), word(Type.I32))
                .standingFor(new Captured(slot, value));
    }

    private Datum number(Source source, Scalar scalar) {
        copies.add(new Packer.Copy(Packer.Kind.NUMBER, source, scalar, words));
        return word(Type.of(scalar));
    }

    private Composite pointer(Source source, ElementType<?> type) {
        copies.add(new Packer.Copy(Packer.Kind.POINTER, source, Scalar.LONG, words));
        Map<String, Datum> byName = Map.of(
                "type",
                new Known(type),
                "space",
                new Known(Space.GLOBAL),
                "region",
                new Known(Region.NONE),
                "base",
                word(Type.I64),
                "length",
                word(Type.I64),
                "position",
                word(Type.I64));
        Layout layout = Layout.of(Pointer.class);
        Datum[] parts = new Datum[layout.fields.size()];
        for (int i = 0; i < parts.length; i++)
            parts[i] = Objects.requireNonNull(byName.get(layout.fields.get(i).getName()));
        return new Composite(layout, parts);
    }

    private Datum word(Type type) {
        if (words++ == MAX_WORDS) {
            throw new Refusal(
                    "the captured values pass the limit of " + MAX_WORDS + " numbers",
                    "put them in one flat array of primitives, or a DeviceVector");
        }
        return new Primitive(out.parameter(type));
    }

    int words() {
        return words;
    }
}

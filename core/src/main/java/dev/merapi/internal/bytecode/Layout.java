package dev.merapi.internal.bytecode;

import dev.merapi.internal.kernel.Scalar;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The instance fields of a class, in the order of an object's parts. An enum's one part is its ordinal instead. */
final class Layout implements Form {
    private static final ClassValue<Layout> BY_CLASS = new ClassValue<>() {
        @Override
        protected Layout computeValue(Class<?> type) {
            return new Layout(type);
        }
    };

    private final Class<?> type;
    final List<Field> fields = new ArrayList<>();
    /** The primitive that a box holds, or null for any other class. */
    final @Nullable Scalar boxed;

    private Layout(Class<?> type) {
        this.type = type;
        this.boxed = Scalar.of(type);
        if (type.isRecord()) {
            for (RecordComponent component : type.getRecordComponents()) fields.add(field(type, component.getName()));
        } else if (!type.isEnum()) {
            Class<?> parent = type.getSuperclass();
            if (parent != null) fields.addAll(of(parent).fields);
            for (Field field : type.getDeclaredFields()) {
                if (!Modifier.isStatic(field.getModifiers())) fields.add(field);
            }
        }
    }

    static Layout of(Class<?> type) {
        return BY_CLASS.get(type);
    }

    /** The field that the JVM would find, static or not. */
    static Field field(Class<?> owner, String name) {
        Field field = search(owner, name);
        if (field == null) throw new NoSuchFieldError(owner.getName() + "." + name);
        return field;
    }

    private static @Nullable Field search(Class<?> owner, String name) {
        for (Field field : owner.getDeclaredFields()) {
            if (field.getName().equals(name)) return field;
        }
        for (Class<?> face : owner.getInterfaces()) {
            Field field = search(face, name);
            if (field != null) return field;
        }
        Class<?> parent = owner.getSuperclass();
        return parent == null ? null : search(parent, name);
    }

    boolean isImmutable() {
        for (Field field : fields) {
            if (!Modifier.isFinal(field.getModifiers())) return false;
        }
        return true;
    }

    @Override
    public Class<?> type() {
        return type;
    }
}

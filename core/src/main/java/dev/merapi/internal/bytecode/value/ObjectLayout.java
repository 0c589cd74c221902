package dev.merapi.internal.bytecode.value;

import dev.merapi.internal.bytecode.classfile.ClassFields;
import dev.merapi.internal.kernel.Scalar;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The instance fields of a class, in the order of an object's parts. An enum's one part is its ordinal instead. */
public final class ObjectLayout implements Form {
    private static final ClassValue<ObjectLayout> BY_CLASS = new ClassValue<>() {
        @Override
        protected ObjectLayout computeValue(Class<?> type) {
            return new ObjectLayout(type);
        }
    };

    private final Class<?> type;
    public final List<Field> fields;
    /** The primitive that a box holds, or null for any other class. */
    public final @Nullable Scalar boxed;

    private ObjectLayout(Class<?> type) {
        this.type = type;
        this.boxed = Scalar.of(type);
        this.fields = ClassFields.ofInstance(type);
    }

    public static ObjectLayout of(Class<?> type) {
        return BY_CLASS.get(type);
    }

    public boolean isImmutable() {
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

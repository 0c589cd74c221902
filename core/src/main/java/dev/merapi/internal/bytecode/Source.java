package dev.merapi.internal.bytecode;

import dev.merapi.internal.kernel.ElementType;
import dev.merapi.internal.kernel.Loaders;
import dev.merapi.internal.kernel.Pointer;
import dev.merapi.internal.kernel.Scalar;
import dev.merapi.internal.kernel.Specialized;
import dev.merapi.kernel.Constant;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Where a launch finds one host value: in a field or an element of an object that it has found before, or of a fixed
 * one. The objects that it has found go by their slots; slot 0 holds the root.
 */
final class Source {
    static final int NONE = -1;

    /** The slot of the object that is read, or NONE. */
    final int holder;

    private final @Nullable Object fixed;
    final @Nullable Field field;
    private final int index;
    /** Whether the value itself, and not just its class, is part of the code. */
    final boolean exact;

    // Threads may race for these two: a lost count only delays the getter, which has no state.
    private int reads;
    private @Nullable FrozenHandle getter;

    private Source(int holder, @Nullable Object fixed, @Nullable Field field, int index, boolean exact) {
        this.holder = holder;
        this.fixed = fixed;
        this.field = field;
        this.index = index;
        this.exact = exact;
    }

    static Source slot(int slot) {
        return new Source(slot, null, null, NONE, false);
    }

    static Source exactly(Field staticField) {
        return new Source(NONE, null, staticField, NONE, true);
    }

    static Source field(int holder, Field field) {
        return new Source(holder, null, field, NONE, false);
    }

    /** The holder is null for a static field. */
    static Source field(@Nullable Object holder, Field field) {
        return new Source(NONE, holder, field, NONE, false);
    }

    static Source element(int array, int index) {
        return new Source(array, null, null, index, false);
    }

    static Source fixed(Object object) {
        return new Source(NONE, object, null, NONE, false);
    }

    /** Whether an array still has the elements that it has now. */
    static Source unchanged(Object array) {
        return new Source(NONE, new Snapshot(array), null, NONE, true);
    }

    /** The first slot that holds the same object as this one. */
    static Source firstHolding(int slot) {
        return new Source(NONE, new Identity(slot), null, NONE, true);
    }

    /** The present code of a class that may change. */
    static Source code(Class<?> type) {
        return new Source(NONE, ClassCode.of(type), null, NONE, true);
    }

    @Nullable
    Object read(@Nullable Object[] slots) {
        FrozenHandle fast = getter;
        if (fast != null) return fast.apply(slots[holder], null);
        // A class of the JDK would hold its getter, and so Merapi's own loader, for ever.
        if (holder != NONE
                && field != null
                && field.getDeclaringClass().getClassLoader() != null
                && ++reads >= FrozenHandle.WORTH_USES) {
            getter = FrozenHandle.getterOf(field);
        }
        return readSlowly(slots);
    }

    @Nullable
    Object readSlowly(@Nullable Object[] slots) {
        if (fixed instanceof Snapshot snapshot) return snapshot.isCurrent();
        if (fixed instanceof Identity identity) return identity.firstIn(slots);
        if (fixed instanceof ClassCode code) return code.current();
        Object object = holder == NONE ? fixed : slots[holder];

        try {
            if (field != null) return field.get(object);
        } catch (IllegalAccessException e) {
            throw new LinkageError("an opened field refused access", e);
        }
        return index == NONE ? object : ((Object[]) Objects.requireNonNull(object))[index];
    }

    /** Sets the field or the element in another object. */
    void write(Object object, @Nullable Object value) {
        try {
            if (field != null) field.set(object, value);
            else Array.set(object, index, value);
        } catch (IllegalAccessException e) {
            throw new LinkageError("an opened field refused access", e);
        }
    }

    /** Whether the host can change what is found here, while the object that is read stays the same. */
    boolean canChange() {
        return field != null ? !Modifier.isFinal(field.getModifiers()) : index != NONE || fixed instanceof Snapshot;
    }

    /** Whether the code holds this value as a constant. */
    boolean isConstant(Object value) {
        return exact || value instanceof Specialized || value instanceof Class || value instanceof Constant;
    }

    /** All that the code may assume about a value from here. Values with equal keys share a kernel. */
    Object keyOf(@Nullable Object value) {
        if (value instanceof Pointer<?> pointer) return pointer.type();
        if (value == null) return void.class;
        if (isConstant(value)) return new Exactly(value, NONE);
        if (value instanceof Enum<?> constant) return constant.getDeclaringClass();
        return value instanceof Object[] array ? new Exactly(array.getClass(), array.length) : value.getClass();
    }

    /** The one value that has a key, if it is a constant's. */
    static @Nullable Object exactValueOf(Object key) {
        return key instanceof Exactly exactly && exactly.length == NONE ? exactly.value : null;
    }

    /** The given loaders, and those that a key or a constant would keep from being unloaded. */
    static Loaders loadersOf(Object key, Loaders others) {
        if (key instanceof Exactly exactly) return loadersOf(exactly.value, others);
        if (key instanceof ElementType<?> type) return others.with(type.loaders());
        return others.with(key instanceof Class<?> type ? type : key.getClass());
    }

    /** The loaders of the keys that led to this source, and any others that it would keep. */
    Loaders loaders(Loaders ofKeys) {
        return fixed instanceof Snapshot snapshot ? snapshot.loaders(ofKeys) : ofKeys;
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // equal holders may differ later
    public boolean equals(@Nullable Object other) {
        return other instanceof Source that
                && holder == that.holder
                && (fixed == that.fixed || (isQuestion() && Objects.equals(fixed, that.fixed)))
                && Objects.equals(field, that.field)
                && index == that.index
                && exact == that.exact;
    }

    @Override
    public int hashCode() {
        return (holder * 31 + index) * 31
                + Objects.hashCode(field)
                + (isQuestion() ? Objects.hashCode(fixed) : System.identityHashCode(fixed));
    }

    /** Whether {@code fixed} is no object of the host, but says what to ask about some. */
    private boolean isQuestion() {
        return fixed instanceof Snapshot || fixed instanceof Identity;
    }

    private record Identity(int slot) {
        @SuppressWarnings("ReferenceEquality") // identity is what is asked
        int firstIn(@Nullable Object[] slots) {
            int first = 0;
            while (slots[first] != slots[slot]) first++;
            return first;
        }
    }

    /** The key of a constant, or of the class and length of an array of references. */
    private record Exactly(Object value, int length) {
        // Written out, since the generated methods take a cold JVM several milliseconds to link.
        @Override
        @SuppressWarnings("ReferenceEquality") // see isValue
        public boolean equals(@Nullable Object other) {
            return other instanceof Exactly that
                    && length == that.length
                    && (value == that.value || (isValue() && value.equals(that.value)));
        }

        @Override
        public int hashCode() {
            return (isValue() ? value.hashCode() : System.identityHashCode(value)) + length;
        }

        /** Any other object counts by its identity, since its equals and hashCode may be user code. */
        private boolean isValue() {
            if (value instanceof Class) return false;
            return value instanceof Specialized || value instanceof Constant || Scalar.of(value.getClass()) != null;
        }
    }
}

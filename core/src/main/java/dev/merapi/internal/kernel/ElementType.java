package dev.merapi.internal.kernel;

import dev.merapi.error.ComputeException;
import dev.merapi.error.ErrorCode;
import dev.merapi.internal.kernel.reflect.Loaders;
import java.lang.foreign.MemorySegment;
import java.lang.ref.WeakReference;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * How a primitive or a record lies in device memory: as C lays out a struct. Instances are interned, so identity is
 * equality. A generic record has one instance for each list of component types.
 */
public final class ElementType<T> implements Specialized {
    /** The largest element. Kernels keep elements in registers, so larger ones would only compile slowly. */
    public static final int MAX_BYTES = 1024;

    private static final int MAX_NESTING = 16;

    /** Making a codec takes about as long as moving so many elements by reflection. */
    private static final int WORTH_A_CODEC = 1 << 15;

    /** Types by their class and components, in a class that keeps all of their loaders anyway. */
    private static final ClassValue<Map<List<Object>, ElementType<?>>> INTERNED = new ClassValue<>() {
        @Override
        protected Map<List<Object>, ElementType<?>> computeValue(Class<?> type) {
            return new ConcurrentHashMap<>();
        }
    };
    /** The types that no one class can hold, since they mix unrelated loaders. Each holds its own key. */
    private static final Map<List<Object>, WeakReference<ElementType<?>>> MIXED = new WeakHashMap<>();

    private static final ClassValue<ElementType<?>> DECLARED = new ClassValue<>() {
        @Override
        protected ElementType<?> computeValue(Class<?> type) {
            return declared(type, Map.of(), 0);
        }
    };

    public static final ElementType<Byte> BYTE = of(byte.class);
    public static final ElementType<Integer> INT = of(int.class);
    public static final ElementType<Long> LONG = of(long.class);

    private final List<Object> key;
    private final Loaders loaders;
    private final Class<T> javaClass;
    private final @Nullable Scalar scalar;
    private final List<ElementType<?>> components;
    private final int[] offsets;
    private final int extent;
    private final int bytes;
    private final int alignment;
    private final int payload;
    private volatile @Nullable ElementCodec codec;

    /** How many elements of lists have gone by reflection. Threads may lose each other's counts. */
    private int reflected;

    private ElementType(Class<T> javaClass, List<ElementType<?>> components, Loaders loaders) {
        this.key = List.of(javaClass, components);
        this.loaders = loaders;
        this.javaClass = javaClass;
        this.scalar = Scalar.of(javaClass);
        this.components = components;
        this.offsets = new int[components.size()];
        int end = scalar == null ? 0 : scalar.bytes();
        int strictest = Math.max(1, end);
        int used = end;
        for (int i = 0; i < offsets.length; i++) {
            ElementType<?> component = components.get(i);
            offsets[i] = Math.ceilDiv(end, component.alignment) * component.alignment;
            end = offsets[i] + component.bytes;
            used += component.payload;
            strictest = Math.max(strictest, component.alignment);
        }
        this.alignment = strictest;
        this.payload = used;
        this.extent = Math.max(1, end);
        this.bytes = Math.max(1, Math.ceilDiv(end, strictest) * strictest);
        if (bytes > MAX_BYTES) throw refusal(javaClass, "it takes " + bytes + " bytes, and the limit is " + MAX_BYTES);
    }

    /** The type that a primitive class, a box or a record class names. */
    @SuppressWarnings("unchecked")
    public static <T> ElementType<T> of(Class<T> type) {
        return (ElementType<T>) DECLARED.get(Objects.requireNonNull(type, "type"));
    }

    /** The type of a record whose components have the given types. */
    public static ElementType<?> record(Class<?> type, List<ElementType<?>> components) {
        List<ElementType<?>> parts = List.copyOf(components);
        Loaders loaders = Loaders.NONE.with(type);
        for (ElementType<?> part : parts) loaders = loaders.with(part.loaders);
        Class<?> keeper = loaders.isEmpty() ? ElementType.class : loaders.keeper();
        if (keeper == null) return internMixed(new ElementType<>(type, parts, loaders));
        Map<List<Object>, ElementType<?>> interned = INTERNED.get(keeper);
        ElementType<?> known = interned.get(List.of(type, parts));
        if (known != null) return known;
        ElementType<?> made = new ElementType<>(type, parts, loaders);
        return Objects.requireNonNullElse(interned.putIfAbsent(made.key, made), made);
    }

    private static synchronized ElementType<?> internMixed(ElementType<?> made) {
        WeakReference<ElementType<?>> reference = MIXED.get(made.key);
        ElementType<?> known = reference == null ? null : reference.get();
        if (known != null) return known;
        // A put would keep the key of a type that is gone.
        MIXED.remove(made.key);
        MIXED.put(made.key, new WeakReference<>(made));
        return made;
    }

    /** The type of a value, which also tells the type arguments of a generic record. */
    @SuppressWarnings("unchecked")
    public static <T> ElementType<T> ofValue(T value) {
        return (ElementType<T>) ofValue(value, 0);
    }

    private static ElementType<?> ofValue(Object value, int depth) {
        Class<?> type = value.getClass();
        if (!type.isRecord()) return of(type);
        requireShallow(type, depth);
        List<ElementType<?>> components = new ArrayList<>();
        for (Object component : RecordAccess.of(type).split(value)) {
            try {
                components.add(ofValue(component, depth + 1));
            } catch (ComputeException e) {
                throw component instanceof Record ? e : inComponent(type, components.size(), e);
            }
        }
        return record(type, components);
    }

    private static ElementType<?> declared(
            java.lang.reflect.Type type, Map<java.lang.reflect.Type, ElementType<?>> bound, int depth) {
        if (bound.containsKey(type)) return bound.get(type);
        requireShallow(type, depth);
        Map<java.lang.reflect.Type, ElementType<?>> arguments = new HashMap<>();
        if (type instanceof java.lang.reflect.ParameterizedType generic
                && generic.getRawType() instanceof Class<?> raw
                && raw.isRecord()) {
            for (int i = 0; i < raw.getTypeParameters().length; i++) {
                arguments.put(
                        raw.getTypeParameters()[i], declared(generic.getActualTypeArguments()[i], bound, depth + 1));
            }
            return declaredRecord(raw, arguments, depth);
        }
        if (type instanceof Class<?> plain) {
            Scalar scalar = Scalar.of(plain);
            if (scalar != null) return record(scalar.box(), List.of());
            if (plain.isRecord() && plain.getTypeParameters().length > 0) {
                throw refusal(type, "its class does not tell its type arguments; make such elements with map or zip");
            }
            if (plain.isRecord()) return declaredRecord(plain, arguments, depth);
        }
        throw refusal(type, "an element is a primitive, or a record of primitives and such records");
    }

    private static ElementType<?> declaredRecord(
            Class<?> type, Map<java.lang.reflect.Type, ElementType<?>> bound, int depth) {
        List<ElementType<?>> components = new ArrayList<>();
        for (RecordComponent component : type.getRecordComponents()) {
            try {
                components.add(declared(component.getGenericType(), bound, depth + 1));
            } catch (ComputeException e) {
                throw component.getType().isRecord() ? e : inComponent(type, components.size(), e);
            }
        }
        return record(type, components);
    }

    /** The refusal of a type, with the component of a record that has it. */
    public static ComputeException inComponent(Class<?> record, int index, ComputeException refusal) {
        return new ComputeException(
                refusal.code(),
                "the component " + record.getRecordComponents()[index].getName() + " of " + record.getSimpleName()
                        + ": " + refusal.getMessage());
    }

    private static void requireShallow(java.lang.reflect.Type type, int depth) {
        if (depth > MAX_NESTING) throw refusal(type, "records nest at most " + MAX_NESTING + " deep");
    }

    private static ComputeException refusal(java.lang.reflect.Type type, String reason) {
        return new ComputeException(
                ErrorCode.UNSUPPORTED_TYPE, type.getTypeName() + " cannot be stored on a device: " + reason);
    }

    /** The record class, or the primitive's box. */
    public Class<T> javaClass() {
        return javaClass;
    }

    /** The loaders of its class and of its components' classes. */
    public Loaders loaders() {
        return loaders;
    }

    /** The primitive, or null for a record. */
    public @Nullable Scalar scalar() {
        return scalar;
    }

    public List<ElementType<?>> components() {
        return components;
    }

    public int offsetOf(int component) {
        return offsets[component];
    }

    /** The distance between neighbouring elements. */
    public int bytes() {
        return bytes;
    }

    /** The bytes up to the end of the last component, without the padding after it. */
    public int extent() {
        return extent;
    }

    public int alignment() {
        return alignment;
    }

    /** Whether it has no padding. */
    public boolean isDense() {
        return payload == bytes;
    }

    /** Reads an element on the host. */
    public T read(MemorySegment memory, long offset) {
        if (scalar != null) return javaClass.cast(scalar.read(memory, offset));
        Object[] values = new Object[offsets.length];
        for (int i = 0; i < values.length; i++) values[i] = components.get(i).read(memory, offset + offsets[i]);
        return javaClass.cast(RecordAccess.of(javaClass).join(values));
    }

    /** Writes an element on the host. Padding is left as it is. */
    public void write(MemorySegment memory, long offset, Object value) {
        Objects.requireNonNull(value, "a device element cannot be null");
        if (scalar != null) {
            scalar.write(memory, offset, value);
            return;
        }
        if (javaClass == Unknown.class) throw new NullPointerException(Unknown.STORED);
        Object[] values = RecordAccess.of(javaClass).split(javaClass.cast(value));
        for (int i = 0; i < values.length; i++) components.get(i).write(memory, offset + offsets[i], values[i]);
    }

    /** Whether a list of this size should go by the {@link #codec}. Those that are told no count towards a yes. */
    public boolean codecPays(int size) {
        if (codec != null || size >= WORTH_A_CODEC - reflected) return true;
        reflected += size;
        return false;
    }

    /** Does what {@link #read} and {@link #write} do, for many elements. Threads that race each make one. */
    public ElementCodec codec() {
        ElementCodec known = codec;
        if (known == null) {
            known = ElementCodec.generate(this);
            codec = known;
        }
        return known;
    }

    @Override
    public String toString() {
        if (scalar != null) return scalar.primitive().getName();
        return components.stream()
                .map(Object::toString)
                .collect(Collectors.joining(", ", javaClass.getSimpleName() + "(", ")"));
    }
}

package dev.merapi.internal.bytecode.classfile;

import java.lang.classfile.Attributes;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.FieldModel;
import java.lang.classfile.MethodModel;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The parsed class file of a loaded class, and the JVM's rules for finding a method. */
public final class ClassCode {
    private static final ClassFile PARSER = ClassFile.of(ClassFile.DebugElementsOption.DROP_DEBUG);
    private static final ClassValue<ClassCode> BY_CLASS = new ClassValue<>() {
        @Override
        protected ClassCode computeValue(Class<?> type) {
            return new ClassCode(type);
        }
    };

    private final Class<?> type;
    private final byte[] bytes;
    private final ClassModel model;
    private final String file;
    private final Symbols symbols = new Symbols();
    private final Map<String, @Nullable MethodCode> methods = new HashMap<>();

    private ClassCode(Class<?> type) {
        this.type = type;
        this.bytes = ClassFiles.bytesOf(type);
        if (bytes.length == 0) {
            throw new Refusal(
                    "the class file of " + type.getName() + " cannot be found",
                    "load the class with a loader that offers its class file as a resource");
        }
        try {
            model = PARSER.parse(bytes);
        } catch (IllegalArgumentException e) {
            throw ClassFiles.unreadable(type, e);
        }
        if (!ClassFiles.isBuiltIn(type)) requireLoadedFields();
        var source = model.findAttribute(Attributes.sourceFile());
        file = source.isPresent() ? source.get().sourceFile().stringValue() : "Unknown Source";
    }

    /** Agents may add fields, but remove none. A change to a method's code alone cannot be seen. */
    private void requireLoadedFields() {
        Set<String> loaded = new HashSet<>();
        try {
            for (Field field : type.getDeclaredFields())
                loaded.add(field.getName() + field.getType().descriptorString());
        } catch (NoClassDefFoundError optionalDependency) {
            return;
        }
        for (FieldModel field : model.fields()) {
            if (loaded.contains(
                    field.fieldName().stringValue() + field.fieldType().stringValue())) continue;
            throw new Refusal(
                    "the class file of " + type.getName() + " is not that of the loaded class, as its field "
                            + field.fieldName().stringValue() + " shows",
                    "start the program again after a build");
        }
    }

    public static ClassCode of(Class<?> type) {
        if (ClassFiles.mayChange(type) && !Arrays.equals(BY_CLASS.get(type).bytes, ClassFiles.bytesOf(type)))
            BY_CLASS.remove(type);
        return BY_CLASS.get(type);
    }

    /** The method of this very class, or null. */
    public @Nullable MethodCode declared(Callee callee) {
        synchronized (symbols) {
            if (!methods.containsKey(callee.key)) methods.put(callee.key, parse(callee));
            return methods.get(callee.key);
        }
    }

    private @Nullable MethodCode parse(Callee callee) {
        for (MethodModel method : model.methods()) {
            if (method.methodName().equalsString(callee.name)
                    && method.methodType().equalsString(callee.descriptor)) {
                return new MethodCode(type, file, method, symbols);
            }
        }
        return null;
    }

    /** The method that a static or special call runs, or that a virtual call names. */
    public static @Nullable MethodCode find(Callee callee) {
        for (Class<?> at = callee.owner; at != null; at = at.getSuperclass()) {
            MethodCode method = of(at).declared(callee);
            if (method != null) return method;
        }
        return inherited(List.of(callee.owner), callee);
    }

    /** The method that a virtual call runs on an object of the given class. */
    public static @Nullable MethodCode select(Class<?> receiver, Callee callee) {
        // What is called through these is public, so their files need not be read.
        boolean plain =
                ClassFiles.isPlatform(callee.owner) && (callee.owner.isInterface() || callee.owner == Object.class);
        MethodCode named = plain ? null : find(callee);
        if (named != null && Modifier.isPrivate(named.flags)) return named;
        return overrider(receiver, callee, named);
    }

    private static @Nullable MethodCode overrider(Class<?> receiver, Callee callee, @Nullable MethodCode named) {
        for (Class<?> at = receiver; at != null; at = at.getSuperclass()) {
            MethodCode method = of(at).declared(callee);
            if (method == null || (method.flags & (Modifier.PRIVATE | Modifier.STATIC)) != 0) continue;
            if (named == null || named.isOverriddenIn(at)) return method;
            // A method that is private to another package is still overridden through one that widened it.
            MethodCode between = overrider(at.getSuperclass(), callee, named);
            return between == null || between.isOverriddenIn(at) ? method : between;
        }
        return inherited(List.of(receiver), callee);
    }

    /** The most specific default method among the given types' interfaces, or null if it is abstract or absent. */
    public static @Nullable MethodCode inherited(List<Class<?>> types, Callee callee) {
        Set<Class<?>> interfaces = new LinkedHashSet<>();
        for (Class<?> type : types) collectInterfaces(type, interfaces);
        MethodCode best = null;
        for (Class<?> face : interfaces) {
            MethodCode method = of(face).declared(callee);
            if (method == null || (method.flags & (Modifier.PRIVATE | Modifier.STATIC)) != 0) continue;
            if (best == null
                    || best.owner.isAssignableFrom(face)
                    || (Modifier.isAbstract(best.flags) && !face.isAssignableFrom(best.owner))) {
                best = method;
            }
        }
        return best == null || Modifier.isAbstract(best.flags) ? null : best;
    }

    private static void collectInterfaces(Class<?> type, Set<Class<?>> into) {
        if (type.isInterface() && !into.add(type)) return;
        for (Class<?> face : type.getInterfaces()) collectInterfaces(face, into);
        Class<?> parent = type.getSuperclass();
        if (parent != null) collectInterfaces(parent, into);
    }
}

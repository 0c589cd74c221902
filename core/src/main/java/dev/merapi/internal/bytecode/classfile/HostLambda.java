package dev.merapi.internal.bytecode.classfile;

import dev.merapi.internal.kernel.reflect.Reflection;
import java.io.Serializable;
import java.lang.invoke.SerializedLambda;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * What a serializable lambda of the host tells about its class.
 *
 * @param kind how it calls its target, as a reference kind of the JVM
 * @param owner the internal name of the target's class
 * @param instantiated the descriptor of the interface's method, with its type arguments put in
 * @param captures how many values it has captured
 */
public record HostLambda(int kind, String owner, String name, String descriptor, String instantiated, int captures) {
    private static final ClassValue<AtomicReference<@Nullable HostLambda>> BY_CLASS = new ClassValue<>() {
        @Override
        protected AtomicReference<@Nullable HostLambda> computeValue(Class<?> type) {
            return new AtomicReference<>();
        }
    };

    /** Whether objects of this class are lambdas of the host. Such classes have no class file. */
    public static boolean isLambda(Class<?> type) {
        return type.isHidden() && type.isSynthetic();
    }

    /** Whether the object is a lambda whose code can be found. */
    public static boolean tellsItsCode(Object object) {
        return isLambda(object.getClass())
                && object instanceof Serializable
                && !ClassFiles.isPlatform(object.getClass());
    }

    public static HostLambda of(Object lambda) {
        AtomicReference<@Nullable HostLambda> cached = BY_CLASS.get(lambda.getClass());
        HostLambda known = cached.get();
        if (known == null) {
            known = describe(lambda);
            cached.set(known);
        }
        return known;
    }

    private static HostLambda describe(Object lambda) {
        SerializedLambda form;
        try {
            form = (SerializedLambda) Reflection.opened(lambda.getClass().getDeclaredMethod("writeReplace"))
                    .invoke(lambda);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("a serializable lambda does not describe itself", e);
        }
        return new HostLambda(
                form.getImplMethodKind(),
                form.getImplClass(),
                form.getImplMethodName(),
                form.getImplMethodSignature(),
                form.getInstantiatedMethodType(),
                form.getCapturedArgCount());
    }

    /** The fields of a lambda's class that hold what it has captured. */
    public static List<Field> fieldsOf(Object lambda) {
        List<Field> fields = new ArrayList<>();
        for (int i = 1; i <= of(lambda).captures; i++) fields.add(ClassFields.find(lambda.getClass(), "arg$" + i));
        return fields;
    }
}

package dev.merapi.internal.bytecode.capture;

import java.io.IOException;
import java.io.InputStream;
import java.lang.constant.ConstantDescs;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A method handle that runs as fast as compiled code. Launches read their captured values through these once they are
 * frequent, since reflection would be a third of their cost.
 */
abstract class FrozenHandle {
    /** Making one takes about as long as so many uses of reflection. */
    static final int WORTH_USES = 2_000;

    private static final MethodType TYPE = MethodType.methodType(Object.class, Object.class, Object.class);

    private static final ClassValue<Map<Field, FrozenHandle>> GETTERS = new ClassValue<>() {
        @Override
        protected Map<Field, FrozenHandle> computeValue(Class<?> type) {
            return new ConcurrentHashMap<>();
        }
    };

    abstract @Nullable Object apply(@Nullable Object first, @Nullable Object second);

    /** Reads an opened instance field of its first argument. */
    static FrozenHandle getterOf(Field field) {
        return GETTERS.get(field.getDeclaringClass())
                .computeIfAbsent(field, _ -> of(MethodHandles.dropArguments(getter(field), 1, Object.class)));
    }

    static MethodHandle getter(Field field) {
        try {
            return MethodHandles.lookup().unreflectGetter(field);
        } catch (IllegalAccessException e) {
            throw new LinkageError("an opened field refused access", e);
        }
    }

    /** Takes a handle of two references that throws nothing. */
    static FrozenHandle of(MethodHandle handle) {
        try (InputStream template = FrozenHandle.class.getResourceAsStream("FrozenHandle$Template.class")) {
            byte[] code = Objects.requireNonNull(template).readAllBytes();
            Class<?> copy = MethodHandles.lookup()
                    .defineHiddenClassWithClassData(code, handle.asType(TYPE), true)
                    .lookupClass();
            return (FrozenHandle) copy.getDeclaredConstructor().newInstance();
        } catch (IOException | ReflectiveOperationException e) {
            throw new LinkageError("cannot copy Merapi's own class", e);
        }
    }

    /** Each handle gets a hidden copy of this class, in which HotSpot sees it as a constant. */
    static final class Template extends FrozenHandle {
        private static final MethodHandle HANDLE = handle();

        private static MethodHandle handle() {
            try {
                return MethodHandles.classData(MethodHandles.lookup(), ConstantDescs.DEFAULT_NAME, MethodHandle.class);
            } catch (IllegalAccessException e) {
                throw new LinkageError("a class cannot read its own data", e);
            }
        }

        @Override
        @Nullable
        Object apply(@Nullable Object first, @Nullable Object second) {
            try {
                return (Object) HANDLE.invokeExact(first, second);
            } catch (Throwable e) {
                throw new LinkageError("a captured object is not of its shape", e);
            }
        }
    }
}

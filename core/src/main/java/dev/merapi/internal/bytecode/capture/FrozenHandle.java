package dev.merapi.internal.bytecode.capture;

import dev.merapi.internal.kernel.reflect.Templates;
import java.lang.constant.ConstantDescs;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import org.jspecify.annotations.Nullable;

/**
 * A method handle that runs as fast as compiled code. Launches read their captured numbers through one once they are
 * frequent, since a loop over the fields would be a sixth of their cost.
 */
abstract class FrozenHandle {
    /** Making one takes about as long as so many uses of that loop. */
    static final int WORTH_USES = 2_000;

    private static final MethodType TYPE = MethodType.methodType(void.class, Object[].class, long[].class);

    abstract void apply(@Nullable Object[] slots, long[] words);

    static MethodHandle getter(Field field) {
        try {
            return MethodHandles.lookup().unreflectGetter(field);
        } catch (IllegalAccessException e) {
            throw new LinkageError("an opened field refused access", e);
        }
    }

    /** Takes a handle of the slots and the words that throws nothing. */
    static FrozenHandle of(MethodHandle handle) {
        return (FrozenHandle) Templates.instantiate(MethodHandles.lookup(), handle.asType(TYPE));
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
        void apply(@Nullable Object[] slots, long[] words) {
            try {
                HANDLE.invokeExact(slots, words);
            } catch (Throwable e) {
                throw new LinkageError("a captured object is not of its shape", e);
            }
        }
    }
}

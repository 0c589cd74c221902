package dev.merapi.internal.report;

import dev.merapi.internal.kernel.reflect.Reflection;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A way to make an object of others on the host. Equal makers make the same. */
public sealed interface Maker permits Maker.Simple, Maker.Format, Maker.Call, Maker.ArrayOf, PrintConversion {
    Object make(@Nullable Object[] parts);

    /** The ways that have no settings. */
    enum Simple implements Maker {
        /** Joins the parts' texts. */
        CONCAT,
        /** The name of an enum's constant. */
        NAME;

        @Override
        public Object make(@Nullable Object[] parts) {
            return switch (this) {
                case CONCAT -> {
                    StringBuilder text = new StringBuilder();
                    for (Object part : parts) text.append(part);
                    yield text.toString();
                }
                case NAME -> ((Enum<?>) Objects.requireNonNull(parts[0])).name();
            };
        }
    }

    /** {@link String#format}, of a format and an array of arguments. */
    record Format(Locale locale) implements Maker {
        @Override
        public Object make(@Nullable Object[] parts) {
            return String.format(locale, String.valueOf(parts[0]), (Object[]) parts[1]);
        }
    }

    /** A constructor or a static method. A constructor that throws gives its exception. */
    record Call(Class<?> owner, String name, String descriptor) implements Maker {
        public static final String CONSTRUCTOR = "<init>";

        /** Throws if its module does not let Merapi call it. */
        public Executable opened() {
            Class<?>[] types = MethodType.fromMethodDescriptorString(descriptor, owner.getClassLoader())
                    .parameterArray();
            try {
                return Reflection.opened(
                        name.equals(CONSTRUCTOR)
                                ? owner.getDeclaredConstructor(types)
                                : owner.getDeclaredMethod(name, types));
            } catch (NoSuchMethodException e) {
                throw new LinkageError(name + " is missing from " + owner.getName(), e);
            }
        }

        @Override
        public Object make(@Nullable Object[] parts) {
            try {
                Executable code = opened();
                return code instanceof Method method
                        ? method.invoke(null, parts)
                        : ((Constructor<?>) code).newInstance(parts);
            } catch (InvocationTargetException e) {
                Throwable thrown = Objects.requireNonNull(e.getCause());
                if (name.equals(CONSTRUCTOR)) return thrown;
                throw thrown instanceof RuntimeException unchecked
                        ? unchecked
                        : new IllegalStateException(owner.getName() + "." + name + " failed", thrown);
            } catch (ReflectiveOperationException e) {
                throw new LinkageError("an opened member refused access", e);
            }
        }
    }

    /** An array of the parts. */
    record ArrayOf(Class<?> element) implements Maker {
        @Override
        public Object make(@Nullable Object[] parts) {
            Object array = Array.newInstance(element, parts.length);
            System.arraycopy(parts, 0, array, 0, parts.length);
            return array;
        }
    }
}

package dev.merapi.internal.kernel.reflect;

import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Constructor;
import java.util.Objects;

/** Makes hidden copies of a class, in each of which HotSpot sees the class data as constants. */
public final class Templates {
    private Templates() {}

    /** An instance of a new copy of the class {@code Template}, which is nested in the lookup's class and extends it. */
    public static Object instantiate(MethodHandles.Lookup lookup, Object classData) {
        Class<?> outer = lookup.lookupClass();
        try (InputStream template = outer.getResourceAsStream(outer.getSimpleName() + "$Template.class")) {
            byte[] code = Objects.requireNonNull(template).readAllBytes();
            Constructor<?> constructor = lookup.defineHiddenClassWithClassData(code, classData, true)
                    .lookupClass()
                    .getDeclaredConstructor();
            constructor.setAccessible(true);
            return constructor.newInstance();
        } catch (IOException | ReflectiveOperationException e) {
            throw new LinkageError("cannot copy Merapi's own class", e);
        }
    }
}

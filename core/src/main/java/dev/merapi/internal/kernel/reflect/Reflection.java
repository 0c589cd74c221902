package dev.merapi.internal.kernel.reflect;

import dev.merapi.error.ComputeException;
import dev.merapi.error.ErrorCode;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Member;

/** Reflective access to users' classes. */
public final class Reflection {
    private Reflection() {}

    /** Makes a member accessible, or refuses with the line that its module lacks. */
    public static <M extends AccessibleObject & Member> M opened(M member) {
        if (member.trySetAccessible()) return member;
        Class<?> owner = member.getDeclaringClass();
        String target = Reflection.class.getModule().isNamed() ? " to dev.merapi" : "";
        throw new ComputeException(
                ErrorCode.UNSUPPORTED_CODE,
                "cannot read " + owner.getName() + ": add `opens " + owner.getPackageName() + target
                        + ";` to the module-info.java of " + owner.getModule().getName());
    }
}

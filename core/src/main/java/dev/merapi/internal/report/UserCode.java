package dev.merapi.internal.report;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Tells the code that a user wrote from that of the JDK and of Merapi. */
public final class UserCode {

    private static final String PREFIX = "dev.merapi.";

    private UserCode() {}

    /** The index of the first frame that a user wrote, or -1. */
    public static int firstIn(List<StackTraceElement> frames) {
        for (int i = 0; i < frames.size(); i++) {
            if (isUsers(frames.get(i).getClassName())) return i;
        }
        return -1;
    }

    public static boolean isUsers(String className) {
        return !isJdks(className) && !isMerapis(className);
    }

    public static boolean isJdks(String className) {
        return className.startsWith("java.") || className.startsWith("jdk.");
    }

    public static boolean isMerapis(String className) {
        return merapis(className) != null;
    }

    /** The class of this name, if it is Merapi's. */
    public static @Nullable Class<?> merapis(String className) {
        Class<?> type = className.startsWith(PREFIX) ? Class.forName(UserCode.class.getModule(), className) : null;
        return type != null && isMerapis(type) ? type : null;
    }

    /** Examples, benchmarks and tests share the prefix, but not the jar. */
    public static boolean isMerapis(Class<?> type) {
        return type.getName().startsWith(PREFIX)
                && type.getProtectionDomain().equals(UserCode.class.getProtectionDomain());
    }
}

package dev.merapi.internal.ir;

import java.util.List;

/** Tells the frames that a user wrote from those of the JDK and of Merapi. */
public final class UserCode {
    private UserCode() {}

    /** The index of the first frame that a user wrote, or -1. */
    public static int firstIn(List<StackTraceElement> frames) {
        for (int i = 0; i < frames.size(); i++) {
            if (isUsers(frames.get(i).getClassName())) return i;
        }
        return -1;
    }

    private static boolean isUsers(String name) {
        if (name.startsWith("java.") || name.startsWith("jdk.")) return false;
        if (!name.startsWith("dev.merapi.")) return true;
        // Examples, benchmarks and tests share the prefix, but not the jar.
        Class<?> type = Class.forName(UserCode.class.getModule(), name);
        return type == null || !type.getProtectionDomain().equals(UserCode.class.getProtectionDomain());
    }
}

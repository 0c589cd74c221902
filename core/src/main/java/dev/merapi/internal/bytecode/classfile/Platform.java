package dev.merapi.internal.bytecode.classfile;

import java.lang.classfile.instruction.*;
import java.util.Comparator;
import java.util.Map;
import java.util.Set;

/** Which of the JDK's classes run on a device, and what to say about the others. */
public final class Platform {
    /** Each with its nested classes. */
    private static final Set<String> SUPPORTED = Set.of(
            "java.lang.Object",
            "java.lang.Record",
            "java.lang.Enum",
            "java.lang.Number",
            "java.lang.Comparable",
            "java.lang.Runnable",
            "java.lang.Iterable",
            "java.util.Iterator",
            "java.lang.Boolean",
            "java.lang.Byte",
            "java.lang.Short",
            "java.lang.Character",
            "java.lang.Integer",
            "java.lang.Long",
            "java.lang.Float",
            "java.lang.Double",
            "java.lang.Math",
            "java.lang.StrictMath",
            "java.lang.FdLibm",
            "java.util.Objects",
            "java.util.Arrays",
            "jdk.internal.util.ArraysSupport",
            "java.util.Comparator",
            "java.util.Comparators",
            "java.util.Random",
            "java.util.SplittableRandom",
            "java.util.random.RandomGenerator",
            "jdk.internal.util.random.RandomSupport",
            "java.util.concurrent.atomic.AtomicLong",
            "java.util.IntSummaryStatistics",
            "java.util.LongSummaryStatistics",
            "java.util.DoubleSummaryStatistics",
            "java.util.Optional",
            "java.util.OptionalInt",
            "java.util.OptionalLong",
            "java.util.OptionalDouble");

    private Platform() {}

    public static void requireSupported(Class<?> type, Object use) {
        String name = type.getName();
        int nested = name.indexOf('$');
        String outermost = nested < 0 ? name : name.substring(0, nested);
        if (!SUPPORTED.contains(outermost)
                && !Throwable.class.isAssignableFrom(type)
                && !type.getPackageName().equals("java.util.function")
                && !TimeClasses.has(outermost)) {
            throw refusal(type, use);
        }
    }

    /** Whether this is {@code Optional} or one of its kin for primitives. */
    public static boolean isOptional(Class<?> type) {
        return type.getName().startsWith("java.util.Optional");
    }

    public static Refusal refusal(Class<?> type, Object use) {
        String name = type.getName();
        if (CharSequence.class.isAssignableFrom(type)) return Refusal.otherText(type);
        if (name.startsWith("java.util.concurrent.locks.")) return Refusal.locks();
        if (name.startsWith("java.util.concurrent.atomic."))
            return new Refusal("a device cannot reach host state, here through " + use, "use Atomics on a DevicePtr");
        if (name.startsWith("java.lang.CharacterData")) {
            return new Refusal(
                    "this one of Character's Unicode tables cannot be used on a device",
                    "use isLetter, isDigit, getType and their kin, or capture a table that the host has filled");
        }
        if (Comparator.class.isAssignableFrom(type)) return hostsComparator();
        if (name.startsWith("java.time.")) return TimeClasses.refusal(use);
        if (name.contains("Random")) return unseeded(use);
        if (name.matches("java\\.(io|nio|net|util\\.logging)\\..*|java\\.lang\\.IO")) {
            return new Refusal(
                    "I/O cannot be done on a device, here by " + use,
                    "do it on the host, as with toList().forEach; only a kernel that you launch has KernelThread.printf");
        }
        if (name.startsWith("java.util.stream.")) {
            return new Refusal(
                    use + " cannot run on a device",
                    "make the stream in the kernel, of a range or an array, and end it in a reduce, a sum or the like");
        }
        if (Iterable.class.isAssignableFrom(type) || Map.class.isAssignableFrom(type)) {
            return new Refusal(
                    "collections need allocation that escapes, or host state, so " + use + " cannot run on a device",
                    Map.class.isAssignableFrom(type)
                            ? "copy the map with DeviceMap.of, and look keys up in that; for a pair, declare a record"
                            : Set.class.isAssignableFrom(type)
                                    ? "make a DeviceSet with toSet, and ask that"
                                    : "make a list on the host and capture it, or use loops over local arrays or a DeviceVector");
        }
        return new Refusal(use + " cannot run on a device", "call it on the host and capture the result");
    }

    public static Refusal hostsComparator() {
        return new Refusal(
                "a Comparator that the JDK has made on the host cannot be read",
                "build the order with DeviceComparator.comparing, thenComparing and reversed, or ignore case with String::compareToIgnoreCase");
    }

    /** For random numbers whose state is the host's. */
    public static Refusal unseeded(Object use) {
        return new Refusal(
                use + " cannot run on a device",
                "draw single numbers with Philox, or from a Random or SplittableRandom that the kernel makes with a seed");
    }
}

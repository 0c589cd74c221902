package dev.merapi.internal.bytecode.classfile;

import dev.merapi.internal.kernel.Scalar;
import java.lang.classfile.Instruction;
import java.lang.classfile.Opcode;
import java.lang.classfile.instruction.*;
import java.lang.classfile.instruction.ConstantInstruction;
import java.lang.classfile.instruction.FieldInstruction;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Which of the JDK's classes run on a device, what to say about the others, and the JDK's private tables. */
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

    private static final Callee INITIALIZER = new Callee(Object.class, "<clinit>", "()V");
    private static final Map<Field, Object> TABLES = new HashMap<>();

    private Platform() {}

    public static void requireSupported(Class<?> type, Object use) {
        String name = type.getName();
        int nested = name.indexOf('$');
        if (!SUPPORTED.contains(nested < 0 ? name : name.substring(0, nested))
                && !Throwable.class.isAssignableFrom(type)
                && !type.getPackageName().equals("java.util.function")) {
            throw refusal(type, use);
        }
    }

    /** Whether this is {@code Optional} or one of its kin for primitives. */
    public static boolean isOptional(Class<?> type) {
        return type.getName().startsWith("java.util.Optional");
    }

    public static Refusal refusal(Class<?> type, Object use) {
        String name = type.getName();
        if (CharSequence.class.isAssignableFrom(type)) return Refusal.strings();
        if (name.startsWith("java.util.concurrent.locks.")) return Refusal.locks();
        if (name.startsWith("java.util.concurrent.atomic."))
            return new Refusal("a device cannot reach host state, here through " + use, "use Atomics on a DevicePtr");
        if (name.startsWith("java.lang.CharacterData")) {
            return new Refusal(
                    "Character's Unicode tables cannot be used on a device",
                    "compare with a range, as in c >= '0' && c <= '9', or capture a table that the host has filled");
        }
        if (Comparator.class.isAssignableFrom(type)) return hostsComparator();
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
                            ? "copy the map with DeviceMap.of, and look keys up in that"
                            : Set.class.isAssignableFrom(type)
                                    ? "make a DeviceSet with toSet, and ask that"
                                    : "use loops over local arrays, captured arrays or a DeviceVector");
        }
        return new Refusal(use + " cannot run on a device", "call it on the host and capture the result");
    }

    public static Refusal hostsComparator() {
        return new Refusal(
                "a Comparator that the JDK has made on the host cannot be read",
                "build the order with DeviceComparator.comparing, thenComparing and reversed");
    }

    /** For random numbers whose state is the host's. */
    public static Refusal unseeded(Object use) {
        return new Refusal(
                use + " cannot run on a device",
                "draw single numbers with Philox, or from a Random or SplittableRandom that the kernel makes with a seed");
    }

    /** The array of literals that the class's initializer gives a static field which reflection cannot read. */
    public static synchronized Object table(Field field) {
        Object table = TABLES.get(field);
        if (table == null) {
            table = readTable(field);
            TABLES.put(field, table);
        }
        return table;
    }

    private static Object readTable(Field field) {
        MethodCode initializer = ClassCode.of(field.getDeclaringClass()).declared(INITIALIZER);
        Object table = initializer == null ? null : tableIn(initializer, field);
        if (table != null) return table;
        throw refusal(
                field.getDeclaringClass(),
                "code that reads " + field.getDeclaringClass().getName() + "." + field.getName());
    }

    private static @Nullable Object tableIn(MethodCode initializer, Field field) {
        List<Instruction> code = initializer.instructions;
        for (int start = 1; start < code.size(); start++) {
            if (!(code.get(start) instanceof NewPrimitiveArrayInstruction)
                    || !(literal(initializer, start - 1) instanceof Integer length)) continue;
            // Each element takes four instructions: dup, the index, the value, and the store.
            int end = start + 1;
            while (code.get(end).opcode() == Opcode.DUP
                    && literal(initializer, end + 1) != null
                    && literal(initializer, end + 2) != null
                    && code.get(end + 3) instanceof ArrayStoreInstruction) {
                end += 4;
            }
            if (!(code.get(end) instanceof FieldInstruction store
                    && initializer.symbols.member(store).name().equals(field.getName()))) continue;
            if (end - start - 1 != 4 * length) continue;
            Scalar scalar = Objects.requireNonNull(ClassFiles.elementOf(field.getType()));
            Object table = Array.newInstance(scalar.primitive(), length);
            for (int i = 0; i < length; i++) {
                Object value = Objects.requireNonNull(literal(initializer, start + 3 + 4 * i));
                Array.set(table, i, value instanceof Integer small ? scalar.fromBits(small) : value);
            }
            return table;
        }
        return null;
    }

    private static @Nullable Object literal(MethodCode code, int index) {
        return code.instructions.get(index) instanceof ConstantInstruction constant
                        && code.symbols.constant(constant) instanceof Number number
                ? number
                : null;
    }
}

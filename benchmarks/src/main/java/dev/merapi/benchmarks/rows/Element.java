package dev.merapi.benchmarks.rows;

import dev.merapi.algorithm.DeviceSpan;
import dev.merapi.kernel.DeviceBiFunction;
import dev.merapi.kernel.DeviceBinaryOperator;
import dev.merapi.kernel.DeviceComparator;
import dev.merapi.kernel.DevicePredicate;
import java.util.List;
import java.util.function.Consumer;

/**
 * A type of element, with the lambdas that a user would pass for it.
 *
 * @param of makes one from the bits of a {@link Shape} and a tag, which tells records of one key apart
 * @param order the order of the keys, in a form that allows a radix sort
 * @param comparator the same order as a plain lambda
 * @param sort the shortest call that sorts by the keys
 */
record Element<T>(
        String name,
        Class<T> type,
        DeviceBiFunction<Long, Long, T> of,
        T zero,
        DeviceBinaryOperator<T> plus,
        DevicePredicate<T> isNegative,
        DeviceComparator<T> order,
        DeviceComparator<T> comparator,
        Consumer<DeviceSpan<T>> sort) {
    static final Element<Byte> I8 = new Element<>(
            "i8",
            byte.class,
            (bits, _) -> (byte) (bits >> 56),
            (byte) 0,
            (a, b) -> (byte) (a + b),
            x -> x < 0,
            DeviceComparator.<Byte>naturalOrder(),
            Byte::compare,
            DeviceSpan::sort);
    static final Element<Integer> I32 = new Element<>(
            "i32",
            int.class,
            (bits, _) -> (int) (bits >> 32),
            0,
            Integer::sum,
            x -> x < 0,
            DeviceComparator.<Integer>naturalOrder(),
            Integer::compare,
            DeviceSpan::sort);
    static final Element<Long> I64 = new Element<>(
            "i64",
            long.class,
            (bits, _) -> bits,
            0L,
            Long::sum,
            x -> x < 0,
            DeviceComparator.<Long>naturalOrder(),
            Long::compare,
            DeviceSpan::sort);
    static final Element<Float> F32 = new Element<>(
            "f32",
            float.class,
            (bits, _) -> (float) (bits >> 40) * 0x1p-23f,
            0f,
            Float::sum,
            x -> x < 0,
            DeviceComparator.<Float>naturalOrder(),
            Float::compare,
            DeviceSpan::sort);
    static final Element<Wide.R12> R12 = new Element<>(
            "r12",
            Wide.R12.class,
            Wide.R12::of,
            new Wide.R12(0, 0, 0),
            Wide.R12::plus,
            x -> x.key() < 0,
            DeviceComparator.comparing(Wide.R12::key),
            (a, b) -> Integer.compare(a.key(), b.key()),
            v -> v.sortBy(Wide.R12::key));
    static final Element<Wide.R16> R16 = new Element<>(
            "r16",
            Wide.R16.class,
            Wide.R16::of,
            new Wide.R16(0, 0),
            Wide.R16::plus,
            x -> x.key() < 0,
            DeviceComparator.comparing(Wide.R16::key),
            (a, b) -> Long.compare(a.key(), b.key()),
            v -> v.sortBy(Wide.R16::key));
    static final Element<Wide.R96> R96 = new Element<>(
            "r96",
            Wide.R96.class,
            Wide.R96::of,
            new Wide.R96(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0),
            Wide.R96::plus,
            x -> x.key() < 0,
            DeviceComparator.comparing(Wide.R96::key),
            (a, b) -> Long.compare(a.key(), b.key()),
            v -> v.sortBy(Wide.R96::key));

    /** One of each size: 1, 4, 8, 12, 16 and 96 bytes. */
    static final List<Element<?>> SIZES = List.of(I8, I32, I64, R12, R16, R96);

    /** The largest elements come in an eighth of the number. */
    int log2count(int log2n) {
        return type == Wide.R96.class ? log2n - 3 : log2n;
    }

    /** Whether the rows whose time depends on the data also run on other inputs than random ones. */
    boolean isVaried() {
        return type == int.class || type == long.class;
    }
}

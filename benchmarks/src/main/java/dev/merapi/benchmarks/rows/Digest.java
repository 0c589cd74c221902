package dev.merapi.benchmarks.rows;

import static dev.merapi.benchmarks.Input.mix;

import dev.merapi.algorithm.DeviceRange;

/** A result in 64 bits, computed where it lies. The baseline prints the same number for the same result. */
final class Digest {
    private Digest() {}

    /** A sum over the elements, in which each is mixed with its index. */
    static long of(DeviceRange<?> range) {
        DeviceRange<Long> indices = DeviceRange.counting(range.queue().context(), range.size());
        return range.zip(indices, (x, i) -> mix(hash(x) + mix(i))).reduce(0L, Long::sum);
    }

    static long of(DeviceRange<?> first, DeviceRange<?> second) {
        return both(of(first), of(second));
    }

    static long inAnyOrder(DeviceRange<?> range) {
        return range.map(x -> mix(hash(x))).reduce(0L, Long::sum);
    }

    static long both(long first, long second) {
        return mix(first) + second;
    }

    static long hash(Object value) {
        return switch (value) {
            case Boolean truth -> truth ? 1 : 0;
            case Float real -> Float.floatToRawIntBits(real);
            case Number whole -> whole.longValue();
            case Wide wide -> {
                long hash = 0;
                for (long field : wide.fields()) hash = hash * 31 + field;
                yield hash;
            }
            default -> throw new IllegalArgumentException("no case gives such a value");
        };
    }
}

package dev.merapi.internal.primitive;

import java.io.Serializable;

/**
 * Segments of a range of {@code count} elements. The host has checked that the {@code segments + 1} starts ascend and
 * lie within {@code [0, count]}, so kernels trust them.
 *
 * @param longest the length of the longest segment
 */
@SuppressWarnings("serial") // lambdas are serializable only so that the compiler can find their code
public record Offsets(Source<Long> starts, long segments, long count, long longest) implements Serializable {
    public static Offsets even(long segments, long length) {
        return new Offsets(segment -> segment * length, segments, segments * length, length);
    }
    /** In a kernel: where a segment starts, or one past the last, where that ends. */
    public long start(long segment) {
        return starts.at(segment);
    }

    /** In a kernel: how many starts lie at or before an index, if that number is within {@code [least, most]}. */
    public long startsUpTo(long index, long least, long most) {
        return Bisection.prefixEnd(starts, least, most, start -> start <= index);
    }
}

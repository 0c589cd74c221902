package dev.merapi.internal.primitive.portable;

import dev.merapi.internal.primitive.Offsets;
import dev.merapi.internal.primitive.Source;
import dev.merapi.internal.primitive.Stored;
import dev.merapi.kernel.DeviceBinaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A segmented reduction whose work is even whatever the segments' lengths. A node of level {@code l} holds the total of
 * an aligned block of {@code 2^(l * shift)} elements, if that block lies within one segment. A segment's thread then
 * combines the few nodes and loose elements that cover it. Level {@code l} has {@code m} nodes, at {@code [m, 2m)}.
 */
@SuppressWarnings("serial") // lambdas are serializable only so that the compiler can find their code
final class SegmentTree {
    private SegmentTree() {}

    static <T> void reduce(
            Passes passes,
            Source<T> in,
            Offsets offsets,
            @Nullable T initial,
            DeviceBinaryOperator<T> op,
            Stored<T> out) {
        long count = offsets.count();
        int shift = passes.tuning().segmentShift();
        Stored<T> nodes = passes.scratch(out.type(), 2 * (count >>> shift) + 1);
        for (int bits = shift; bits < Long.SIZE && offsets.longest() >>> bits > 0; bits += shift) {
            long below = count >>> (bits - shift);
            Source<T> children = bits == shift ? in : i -> nodes.get(below + i);
            buildLevel(passes, children, count >>> bits, bits, offsets, op, nodes);
        }
        passes.forEach(offsets.segments(), segment -> {
            long next = offsets.start(segment);
            T total = initial == null ? in.at(next++) : initial;
            long end = offsets.start(segment + 1);
            while (next < end) {
                int fitting = Math.min(
                        Long.numberOfTrailingZeros(next), Long.SIZE - 1 - Long.numberOfLeadingZeros(end - next));
                if (fitting < shift) {
                    long stop = Math.min(end, ((next >>> shift) + 1) << shift);
                    total = Folds.fold(total, in, next, stop, op);
                    next = stop;
                } else {
                    int bits = fitting - fitting % shift;
                    total = op.apply(total, nodes.get((count >>> bits) + (next >>> bits)));
                    next += 1L << bits;
                }
            }
            out.put(segment, total);
        });
    }

    private static <T> void buildLevel(
            Passes passes,
            Source<T> children,
            long width,
            int bits,
            Offsets offsets,
            DeviceBinaryOperator<T> op,
            Stored<T> nodes) {
        int shift = passes.tuning().segmentShift();
        passes.forEach(width, node -> {
            long begin = node << bits;
            long boundary = offsets.startsUpTo(begin, 0, offsets.segments() + 1);
            if (boundary == 0 || boundary > offsets.segments() || offsets.start(boundary) < begin + (1L << bits))
                return;
            long child = node << shift;
            nodes.put(width + node, Folds.fold(children.at(child), children, child + 1, child + (1L << shift), op));
        });
    }
}

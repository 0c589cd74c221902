package dev.merapi.internal.algorithm;

import dev.merapi.internal.primitive.Source;
import java.util.ArrayList;
import java.util.List;

/** A stream as it is at one moment. Its source may be asked for any index below its size, with no further check. */
record Operand<T>(Source<T> source, long size, List<Footprint> footprints) implements Footprint.Holder {
    /** Another source that reads this one at its own index only. */
    <R> Operand<R> with(Source<R> other) {
        return new Operand<>(other, size, footprints);
    }

    /** Another source that reads this one and {@code second}, each as its footprints say. */
    <R> Operand<R> with(Operand<?> second, Source<R> other) {
        List<Footprint> both = new ArrayList<>(footprints);
        both.addAll(second.footprints);
        return new Operand<>(other, size, both);
    }

    /** Another source that reads this one at any index. */
    <R> Operand<R> rearranged(Source<R> other, long otherSize) {
        List<Footprint> scattered = new ArrayList<>(footprints.size());
        for (Footprint each : footprints)
            scattered.add(new Footprint(each.memory(), each.queue(), false, each.moved()));
        return new Operand<>(other, otherSize, scattered);
    }

    /** This operand, for an operation that reads it at any index. */
    Operand<T> anywhere() {
        return rearranged(source, size);
    }
}

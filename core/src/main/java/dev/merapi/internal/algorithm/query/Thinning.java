package dev.merapi.internal.algorithm.query;

import dev.merapi.error.ComputeException;
import dev.merapi.error.ErrorCode;
import dev.merapi.internal.algorithm.Call;
import dev.merapi.internal.algorithm.Operand;
import dev.merapi.internal.driver.DeviceInfo;
import dev.merapi.internal.kernel.AtomicKind;
import dev.merapi.internal.kernel.Intrinsics;
import dev.merapi.internal.kernel.Pointer;
import dev.merapi.internal.kernel.Scalar;
import dev.merapi.internal.kernel.Space;
import dev.merapi.internal.kernel.element.ElementType;
import dev.merapi.internal.primitive.Source;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Stores the few rows that filters and joins leave of many, in no order. A table of more than a few thousand keys reads its rows
 * several times, and then need not run those stages again. A sample tells whether they are so few.
 */
@SuppressWarnings("serial") // lambdas are serializable only so that the compiler can find their code
final class Thinning<T> {
    /** A sample and its wait take an H100 25 µs, which is a fifth of one pass over so many bytes. With few keys, that is lost. */
    private static final long LEAST_BYTES = 1 << 28;

    private static final long LEAST_SIMULATED_BYTES = 1 << 20;

    /** A costly stage takes as long as reading so many more rows. */
    private static final int COSTLY = 8;

    /** Narrower rows are read again in about the time that storing them takes. */
    private static final int LEAST_ROW_BYTES = 16;

    private static final int SAMPLE = 1 << 12;

    /** At most this part of the rows may remain. */
    private static final int SPARSE = 32;

    /** Neighbouring runs of rows go to different bins, each with a count in a cache line of its own. */
    private static final int BINS = 64;

    private static final int RUN_BITS = 8;

    /** A processor's core must fetch a bin's count from another for each run, so its runs are longer. */
    private static final int CORE_RUN_BITS = 13;

    private static final int COUNT_PITCH = 16;

    private record Fill(long rows, int fullest) {}

    private final Call call;
    private final Source<T> rows;
    private final Pointer<Integer> counts;
    private final int runBits;

    private Thinning(Call call, Source<T> rows) {
        this.call = call;
        this.rows = rows;
        this.counts = call.work().scratch(ElementType.INT, BINS * COUNT_PITCH);
        this.runBits = call.work().device().has(DeviceInfo.Trait.GPU) ? RUN_BITS : CORE_RUN_BITS;
    }

    /** Whether it is worth asking {@link #of} about rows of which some may be dropped. */
    static boolean mayPay(Call call, Operand<?> rows) {
        int rowBytes = rows.source().heldBytes();
        long least = call.work().device().has(DeviceInfo.Trait.SIMULATED) ? LEAST_SIMULATED_BYTES : LEAST_BYTES;
        if (rows.source().isCostly()) least /= COSTLY;
        return rowBytes >= LEAST_ROW_BYTES
                && rows.size() >= Math.max(least / rowBytes, 2 * SAMPLE)
                && rows.size() <= (long) Integer.MAX_VALUE * BINS / 2;
    }

    /** The same rows in scratch, with gaps; or null if they are too many. The caller has declared them. */
    static <T> @Nullable Operand<T> of(Call call, Operand<T> rows, ElementType<T> type) {
        Thinning<T> thinning = new Thinning<>(call, rows.source());
        long stride = rows.size() / SAMPLE - 1 | 1;
        long sampled =
                thinning.store(SAMPLE, stride, call.work().scratch(type, 1).first(0)).rows;
        if (sampled > SAMPLE / SPARSE) return null;
        // With room for the sample's error, and for uneven bins.
        long room = Math.ceilDiv((3 * sampled / 2 + 16) * stride, BINS) + (1L << thinning.runBits);
        Pointer<T> bins;
        try {
            bins = call.work().scratch(type, room * BINS);
        } catch (ComputeException e) {
            if (e.code() != ErrorCode.OUT_OF_MEMORY) throw e;
            return null;
        }
        int fullest = thinning.store(rows.size(), 1, bins).fullest;
        if (fullest > room) return null;
        Pointer<Integer> sizes = thinning.counts;
        Source<T> stored = index -> index / BINS < sizes.getUnchecked(index % BINS * COUNT_PITCH)
                ? bins.getUnchecked(index % BINS * room + index / BINS)
                : null;
        return new Operand<>(stored, (long) fullest * BINS);
    }

    /** Counts every so many rows, and puts them in the bins as far as they fit. */
    private Fill store(long count, long stride, Pointer<T> bins) {
        Source<T> source = rows;
        Pointer<Integer> sizes = counts;
        long room = bins.length() / BINS;
        int shift = runBits;
        call.work().zero(sizes, sizes.length());
        call.passes().forEach(count, index -> {
            T row = source.get(index * stride);
            if (row == null) return;
            long bin = (index >> shift) & (BINS - 1);
            long place =
                    Intrinsics.atomic(AtomicKind.ADD, Scalar.INT, Space.GLOBAL, sizes.addressOf(bin * COUNT_PITCH), 1);
            if (Long.compareUnsigned(place, room) < 0) bins.setUnchecked(bin * room + place, row);
        });
        Source<Fill> fills =
                bin -> new Fill(sizes.getUnchecked(bin * COUNT_PITCH), sizes.getUnchecked(bin * COUNT_PITCH));
        return Objects.requireNonNull(call.primitives()
                .reduce(
                        fills,
                        BINS,
                        ElementType.of(Fill.class),
                        null,
                        (a, b) -> new Fill(a.rows + b.rows, Math.max(a.fullest, b.fullest))));
    }
}

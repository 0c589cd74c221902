package dev.merapi.algorithm;

import dev.merapi.error.ComputeException;
import dev.merapi.internal.algorithm.family.Binning;
import dev.merapi.kernel.DeviceComparator;

/**
 * Counts how many samples fall into each bin. A bin includes its lower edge and not its upper one. Samples outside all
 * bins, and NaNs, are not counted.
 *
 * {@snippet :
 * long[] counts = Histograms.even(brightness, 0f, 1f, 256).toLongArray();
 * }
 *
 * <p>There are from 1 to {@link Integer#MAX_VALUE} bins; other numbers are refused with {@code INVALID_SIZE}. The
 * {@linkplain dev.merapi.algorithm package's rules} hold for every method.
 */
public final class Histograms {
    private Histograms() {}

    /**
     * {@return a new vector of the counts in bins of equal width} Edge {@code k} is the real number {@code lower + k *
     * (upper - lower) / bins}, on every device. A limit that is a byte, short, int or long counts exactly, and any other
     * as its {@code doubleValue()}.
     *
     * <ul>
     *   <li>For integer samples, the bin is exactly {@code floor((x - lower) * bins / (upper - lower))}, with no overflow.
     *   <li>For floats and doubles, each edge is rounded once to the samples' type, and the counts are those of {@link
     *       #withEdges} with an order in which {@code -0.0} equals {@code 0.0}. So {@code 0.3f} and {@code 0.3} both fall
     *       in the fourth of ten bins from 0 to 1. A bin between two edges that round to one number stays empty.
     * </ul>
     *
     * @throws ComputeException {@code INVALID_VALUE} unless {@code lower < upper}, or if the width or the number of bins
     *     per unit is not finite; {@code UNSUPPORTED_TYPE} for samples that are not primitives
     */
    public static DeviceVector<Long> even(
            DeviceStream<? extends Number> samples, Number lower, Number upper, int bins) {
        return Binning.count(Binning.even(samples, lower, upper, bins), bins);
    }

    /** Overwrites a target with the {@linkplain #even(DeviceStream, Number, Number, int) counts}, one for each bin. */
    public static void even(
            DeviceStream<? extends Number> samples, Number lower, Number upper, DeviceSpan<Long> counts) {
        int bins = Binning.binCount(counts.size());
        Binning.count(Binning.even(samples, lower, upper, bins), bins, counts);
    }

    /**
     * {@return a new vector of the counts between neighbouring edges, so one fewer than there are edges} Edges that are
     * not sorted give unspecified counts.
     */
    public static <T> DeviceVector<Long> withEdges(
            DeviceStream<T> samples, DeviceRange<T> edges, DeviceComparator<? super T> order) {
        int bins = Binning.binsBetween(edges);
        return Binning.count(Binning.between(samples, edges, bins, order), bins);
    }

    /** Overwrites a target with the counts between neighbouring edges. It has one element fewer than the edges. */
    public static <T> void withEdges(
            DeviceStream<T> samples, DeviceRange<T> edges, DeviceComparator<? super T> order, DeviceSpan<Long> counts) {
        int bins = Binning.binsBetween(edges);
        Binning.count(Binning.between(samples, edges, bins, order), bins, counts);
    }
}

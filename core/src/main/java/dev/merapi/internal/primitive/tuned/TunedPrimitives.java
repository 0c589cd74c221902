package dev.merapi.internal.primitive.tuned;

import dev.merapi.internal.artifact.Target;
import dev.merapi.internal.driver.DeviceInfo;
import dev.merapi.internal.kernel.ElementType;
import dev.merapi.internal.kernel.Pointer;
import dev.merapi.internal.primitive.Offsets;
import dev.merapi.internal.primitive.Primitives;
import dev.merapi.internal.primitive.Sink;
import dev.merapi.internal.primitive.Source;
import dev.merapi.internal.primitive.Storage;
import dev.merapi.internal.primitive.Stored;
import dev.merapi.internal.runtime.operation.Workspace;
import dev.merapi.kernel.DeviceBinaryOperator;
import dev.merapi.kernel.DeviceComparator;
import dev.merapi.kernel.DeviceFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The tuned form of each primitive. What is too large for its tiles goes to the portable form. */
public final class TunedPrimitives implements Primitives {
    private final Workspace work;
    private final Primitives portable;
    private final Tuning tuning;

    public TunedPrimitives(Workspace work, Primitives portable) {
        this.work = work;
        this.portable = portable;
        this.tuning = new Tuning(work.device());
    }

    public static boolean suits(DeviceInfo device) {
        return device.target().has(Target.Feature.WARPS)
                && device.has(DeviceInfo.Trait.FORWARD_PROGRESS)
                && device.target().has(Target.Feature.LONG_ATOMICS);
    }

    /** The sizes of the tiles for a type, ascending, so that tests can try the sizes around them. */
    public static int[] tileSizes(DeviceInfo device, ElementType<?> type) {
        Tuning tuning = new Tuning(device);
        int bytes = type.bytes();
        return Stream.of(
                        tuning.transform(bytes),
                        tuning.reduce(bytes),
                        tuning.scan(bytes),
                        tuning.compact(bytes),
                        tuning.runs(Integer.BYTES, bytes),
                        tuning.runs(bytes, bytes),
                        tuning.radix(bytes),
                        tuning.tileSort(bytes),
                        tuning.merge(bytes))
                .flatMapToInt(geometry -> IntStream.of(geometry.raggedSize(), geometry.tileSize()))
                .distinct()
                .sorted()
                .toArray();
    }

    @Override
    public <T> void transform(Source<T> in, long count, Sink<T> out) {
        int bytes = out instanceof Storage<T> storage ? storage.type().bytes() : Integer.BYTES;
        Transform.launch(work, spread(tuning.transform(bytes), count), in, out);
    }

    @Override
    public <T> @Nullable T reduce(
            Source<T> in, long count, ElementType<T> type, @Nullable T initial, DeviceBinaryOperator<T> op) {
        if (isLarge(type)) return portable.reduce(in, count, type, initial, op);
        return Reduction.run(
                work,
                tuning.reduce(in.stagedBytes()),
                tuning.reduceBlocks(),
                in,
                count,
                new Combiner<>(type, op),
                initial);
    }

    @Override
    public <T> void scan(
            Source<T> in,
            long count,
            ElementType<T> type,
            @Nullable T initial,
            DeviceBinaryOperator<T> op,
            Sink<T> out) {
        if (isLarge(type)) portable.scan(in, count, type, initial, op, out);
        else
            Scan.launch(work, new Tiling(tuning.scan(type.bytes()), count), in, new Combiner<>(type, op), initial, out);
    }

    @Override
    public <T> long compact(Source<T> in, long count, ElementType<T> type, Sink<T> out) {
        if (isLarge(type)) return portable.compact(in, count, type, out);
        return Compaction.run(work, new Tiling(tuning.compact(type.bytes()), count), in, type, out);
    }

    @Override
    public <K, V> long reduceRuns(Runs<K, V> in, long count, Sink<K> keys, Sink<V> values) {
        if (isLarge(in.keyType()) || isLarge(in.valueType())) return portable.reduceRuns(in, count, keys, values);
        return RunReduction.run(
                work,
                new Tiling(tuning.runs(in.keyType().bytes(), in.valueType().bytes()), count),
                in,
                keys,
                values);
    }

    @Override
    public <T> void radixSort(Storage<T> data, long count, DeviceFunction<T, Long> key, int keyBytes) {
        if (isLarge(data.type()) || count > DigitLookBack.MAX_COUNT) {
            portable.radixSort(data, count, key, keyBytes);
            return;
        }
        Storage<T> sorted =
                RadixSort.run(work, tuning, spread(tuning.radix(data.type().bytes()), count), data, key, keyBytes);
        if (!sorted.equals(data)) transform(sorted, count, data);
    }

    @Override
    public <T> void mergeSort(Storage<T> data, long count, DeviceComparator<? super T> order) {
        if (isLarge(data.type()) || count > Seams.MAX_COUNT) portable.mergeSort(data, count, order);
        else
            MergeSort.run(
                    work,
                    tuning.tileSort(data.type().bytes()),
                    tuning.merge(data.type().bytes()),
                    data,
                    count,
                    order);
    }

    @Override
    public <T> void reduceSegments(
            Source<T> in, Offsets offsets, T initial, DeviceBinaryOperator<T> op, Stored<T> out) {
        long mean = Math.min(offsets.longest(), offsets.count() / offsets.segments());
        if (isLarge(out.type()) || mean < tuning.leastMeanForWarps()) {
            portable.reduceSegments(in, offsets, initial, op, out);
            return;
        }
        WarpFold<T> fold = new WarpFold<>(tuning.segmentReduce(in.stagedBytes()), in, new Combiner<>(out.type(), op));
        int shift = tuning.pieceShift(
                offsets.count(), work.device().warpSize() * fold.geometry().slots());
        SegmentReduction.launch(work, fold, shift, offsets, initial, out);
    }

    @Override
    public int longestShortSegment(ElementType<?> type) {
        return isLarge(type) ? portable.longestShortSegment(type) : SegmentSort.longest(tuning.tileSort(type.bytes()));
    }

    @Override
    public <T> void sortSegments(Storage<T> data, Offsets offsets, DeviceComparator<? super T> order) {
        if (isLarge(data.type())) portable.sortSegments(data, offsets, order);
        else SegmentSort.launch(work, tuning.tileSort(data.type().bytes()), data, offsets, order);
    }

    @Override
    public void histogram(Source<Integer> in, long count, int bins, Pointer<Long> counts) {
        Histogram.launch(
                work,
                tuning.histogram(in.stagedBytes()),
                tuning.histogramBytes(),
                in,
                count,
                new Histogram.Direct(),
                bins,
                counts);
    }

    private Tiling spread(Geometry geometry, long count) {
        return count < tuning.leastForWholeTiles(geometry)
                ? new Tiling(geometry, count, 0)
                : new Tiling(geometry, count);
    }

    private static boolean isLarge(ElementType<?> type) {
        return type.bytes() > Tuning.MAX_ELEMENT_BYTES;
    }
}

package dev.merapi.internal.algorithm;

import dev.merapi.algorithm.DeviceSpan;
import dev.merapi.algorithm.DeviceStream;
import dev.merapi.algorithm.DeviceVector;
import dev.merapi.error.ComputeException;
import dev.merapi.error.ErrorCode;
import dev.merapi.internal.compile.ResultTypes;
import dev.merapi.internal.kernel.Deferred;
import dev.merapi.internal.kernel.ElementType;
import dev.merapi.internal.kernel.Scalar;
import dev.merapi.internal.primitive.Source;
import dev.merapi.internal.runtime.queue.Access;
import dev.merapi.kernel.DeviceBinaryOperator;
import dev.merapi.kernel.DeviceConsumer;
import dev.merapi.kernel.DeviceFunction;
import dev.merapi.kernel.DevicePredicate;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The operations of every stream, on top of {@link #extent} and {@link #read}. */
public abstract non-sealed class LazyStream<T> implements DeviceStream<T>, Deferred {
    /** A search reads windows of growing size, so it does at most a few times the work that it must. */
    private static final long FIRST_WINDOW = 1 << 14;

    private static final long WINDOW_GROWTH = 7;
    private static final long GROWS_UNTIL = 1 << 24;

    /** A chain is walked recursively, and an input that is used twice is walked twice. */
    private static final int MAX_STAGES = 256;

    private final int stages;

    LazyStream(LazyStream<?>... inputs) {
        int sum = 1;
        for (LazyStream<?> input : inputs) sum += input.stages;
        if (sum > MAX_STAGES) {
            throw new ComputeException(
                    ErrorCode.UNSUPPORTED_CODE,
                    "a lazy chain has at most " + MAX_STAGES
                            + " stages, counting each use of one; store a part of it with toVector()");
        }
        stages = sum;
    }

    static <T> LazyStream<T> of(DeviceStream<T> stream) {
        return (LazyStream<T>) Objects.requireNonNull(stream, "stream");
    }

    /** The number of indices, each of which has an element unless a filter drops it. */
    abstract long extent();

    /** The indices from {@code from}, renumbered from 0. It throws if memory is closed, or no longer has them. */
    abstract Operand<T> read(long from, long count);

    /** A source of the same elements that drops none, for the compiler to find their type in. It is never run. */
    abstract Source<T> specimen();

    abstract ElementType<T> type();

    static <T> ElementType<T> typeOf(Source<T> specimen) {
        return ResultTypes.of(specimen::at);
    }

    final Operand<T> whole() {
        return read(0, extent());
    }

    @Override
    public <R> DeviceStream<R> map(DeviceFunction<? super T, ? extends R> function) {
        return Streams.mapped(this, Objects.requireNonNull(function, "function"));
    }

    @Override
    public final DeviceStream<T> filter(DevicePredicate<? super T> test) {
        return Streams.filtered(this, Objects.requireNonNull(test, "test"));
    }

    @Override
    public final T reduce(T initial, DeviceBinaryOperator<T> op) {
        Objects.requireNonNull(initial, "initial");
        // A box tells the type, which saves asking the compiler.
        ElementType<T> type = initial instanceof Record ? type() : ElementType.ofValue(initial);
        return Objects.requireNonNull(Call.<@Nullable T>get(queue(), call -> reduce(call, whole(), type, initial, op)));
    }

    @Override
    public final Optional<T> reduce(DeviceBinaryOperator<T> op) {
        return Call.get(queue(), call -> reduce(call, op));
    }

    final Optional<T> reduce(Call call, DeviceBinaryOperator<T> op) {
        return Optional.ofNullable(reduce(call, whole(), type(), null, op));
    }

    private static <T> @Nullable T reduce(
            Call call, Operand<T> in, ElementType<T> type, @Nullable T initial, DeviceBinaryOperator<T> op) {
        Objects.requireNonNull(op, "op");
        if (in.size() == 0) return initial;
        return call.primitives()
                .reduce(
                        call.reads(in).source(),
                        in.size(),
                        type,
                        initial,
                        (a, b) -> Objects.requireNonNull(op.apply(a, b)));
    }

    @Override
    public long count() {
        return Call.get(queue(), this::count);
    }

    final long count(Call call) {
        Operand<Long> ones =
                Streams.<T, Long>mapped(Streams.ended(this), _ -> 1L).whole();
        return call.work().scoped(() -> Objects.requireNonNull(reduce(call, ones, ElementType.LONG, 0L, Long::sum)));
    }

    @Override
    public final Optional<T> findFirst() {
        return Call.get(queue(), call -> {
            // All of it counts as read, so that a fault does not depend on where the search stops.
            long extent = call.reads(whole()).size();
            ElementType<T> type = type();
            for (long done = 0; done < extent; ) {
                long window =
                        Math.min(extent - done, Math.max(FIRST_WINDOW, Math.min(done, GROWS_UNTIL) * WINDOW_GROWTH));
                Operand<T> part = read(done, window);
                Optional<T> found = call.work()
                        .scoped(() -> Optional.ofNullable(reduce(call, part, type, null, (first, _) -> first)));
                if (found.isPresent()) return found;
                done += window;
            }
            return Optional.empty();
        });
    }

    @Override
    public final boolean anyMatch(DevicePredicate<? super T> test) {
        return Streams.ended(this).filter(test).map(_ -> true).findFirst().isPresent();
    }

    @Override
    public final boolean allMatch(DevicePredicate<? super T> test) {
        return !anyMatch(DevicePredicate.not(test));
    }

    @Override
    public final boolean noneMatch(DevicePredicate<? super T> test) {
        return !anyMatch(test);
    }

    @Override
    public final void forEach(DeviceConsumer<? super T> action) {
        Objects.requireNonNull(action, "action");
        Call.run(queue(), call -> {
            Operand<T> in = call.reads(whole());
            call.transform(in.source(), in.size(), (_, value) -> action.accept(value));
        });
    }

    @Override
    public final long compactTo(DeviceSpan<T> target) {
        return Call.get(queue(), call -> compactTo(call, target));
    }

    final long compactTo(Call call, DeviceSpan<T> target) {
        Operand<T> in = call.reads(whole());
        Destination<T> out = Destination.of(target).apartFrom(in);
        long count = call.compact(
                in.source(),
                in.size(),
                call.writes(out, Access.WRITE).type(),
                out.stored().clippedFor(in.size()));
        return call.packed(out, count);
    }

    @Override
    public final DeviceVector<T> toVector() {
        return Call.get(queue(), this::toVector);
    }

    DeviceVector<T> toVector(Call call) {
        ElementType<T> type = type();
        return Results.packed(call, type, room(call, type), target -> compactTo(call, target));
    }

    /** The elements in scratch memory. */
    Span<T> stored(Call call) {
        ElementType<T> type = type();
        Span<T> room = call.temporary(type, room(call, type));
        return room.part(0, compactTo(call, room));
    }

    private long room(Call call, ElementType<T> type) {
        return Results.room(call, type.bytes(), extent(), () -> count(call));
    }

    @Override
    public final List<T> toList() {
        return Transfers.toList(this);
    }

    @Override
    public final int[] toIntArray() {
        return Transfers.toArray(this, Scalar.INT, int[]::new, MemorySegment::ofArray);
    }

    @Override
    public final long[] toLongArray() {
        return Transfers.toArray(this, Scalar.LONG, long[]::new, MemorySegment::ofArray);
    }

    @Override
    public final float[] toFloatArray() {
        return Transfers.toArray(this, Scalar.FLOAT, float[]::new, MemorySegment::ofArray);
    }

    @Override
    public final double[] toDoubleArray() {
        return Transfers.toArray(this, Scalar.DOUBLE, double[]::new, MemorySegment::ofArray);
    }

    @Override
    public final byte[] toByteArray() {
        return Transfers.toArray(this, Scalar.BYTE, byte[]::new, MemorySegment::ofArray);
    }

    @Override
    public final short[] toShortArray() {
        return Transfers.toArray(this, Scalar.SHORT, short[]::new, MemorySegment::ofArray);
    }

    @Override
    public final char[] toCharArray() {
        return Transfers.toArray(this, Scalar.CHAR, char[]::new, MemorySegment::ofArray);
    }

    @Override
    public final boolean[] toBooleanArray() {
        return Transfers.booleansOf(Transfers.toArray(this, Scalar.BOOLEAN, byte[]::new, MemorySegment::ofArray));
    }
}

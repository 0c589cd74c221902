package dev.merapi.internal.algorithm;

import dev.merapi.algorithm.DeviceSpan;
import dev.merapi.algorithm.DeviceStream;
import dev.merapi.algorithm.DeviceVector;
import dev.merapi.error.ComputeException;
import dev.merapi.error.ErrorCode;
import dev.merapi.internal.compile.ResultTypes;
import dev.merapi.internal.kernel.Deferred;
import dev.merapi.internal.kernel.ElementType;
import dev.merapi.internal.kernel.NaturalOrder;
import dev.merapi.internal.kernel.Scalar;
import dev.merapi.internal.primitive.Source;
import dev.merapi.kernel.DeviceBinaryOperator;
import dev.merapi.kernel.DeviceComparator;
import dev.merapi.kernel.DeviceConsumer;
import dev.merapi.kernel.DeviceFunction;
import dev.merapi.kernel.DevicePredicate;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;

/** The operations of every stream. Each asks for a {@link #prefix}, which is ready to be read by a kernel. */
public abstract non-sealed class LazyStream<T> implements DeviceStream<T>, Deferred {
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

    /**
     * Computes the stages that cannot fuse, as far as the stream's start needs them. Their results last as long as the
     * call's scratch, so no scope of it may be open.
     *
     * @param horizon about how many elements to look at; {@link Prefix#ALL} for the whole stream
     */
    abstract Prefix<T> prefix(Call call, long horizon);

    /** The stream with a further stage, which fuses with the one before it and with its reader. */
    abstract <R> LazyStream<R> then(Function<FusedStream<T>, FusedStream<R>> stage);

    /** A source of the same elements that drops none, for the compiler to find their type in. It is never run. */
    abstract Source<T> specimen();

    abstract ElementType<T> type();

    /** The same stream, for a terminal operation, whose own stages do not count towards the limit. */
    abstract LazyStream<T> ended();

    static <T> ElementType<T> typeOf(Source<T> specimen) {
        return ResultTypes.of(specimen::at);
    }

    final FusedStream<T> fused(Call call) {
        return prefix(call, Prefix.ALL).stream();
    }

    @Override
    public <R> DeviceStream<R> map(DeviceFunction<? super T, ? extends R> function) {
        Objects.requireNonNull(function, "function");
        return then(in -> in.mapped(function));
    }

    @Override
    public final DeviceStream<T> filter(DevicePredicate<? super T> test) {
        Objects.requireNonNull(test, "test");
        return then(in -> Streams.filtered(in, test));
    }

    @Override
    public final DeviceStream<T> sorted() {
        return sorted(new NaturalOrder<>());
    }

    @Override
    public final DeviceStream<T> sorted(DeviceComparator<? super T> order) {
        return Positions.sorted(this, Objects.requireNonNull(order, "order"));
    }

    @Override
    public final DeviceStream<T> skip(long count) {
        return Positions.skip(this, Sizes.nonNegative(count, "the count to skip"));
    }

    @Override
    public final DeviceStream<T> limit(long count) {
        return Positions.limit(this, Sizes.nonNegative(count, "the limit"));
    }

    @Override
    public final T reduce(T initial, DeviceBinaryOperator<T> op) {
        Objects.requireNonNull(initial, "initial");
        Objects.requireNonNull(op, "op");
        // A box tells the type, which saves asking the compiler.
        ElementType<T> type = initial instanceof Record ? type() : ElementType.ofValue(initial);
        return Call.get(queue(), call -> fused(call).reduce(call, type, initial, op));
    }

    @Override
    public final Optional<T> reduce(DeviceBinaryOperator<T> op) {
        Objects.requireNonNull(op, "op");
        return Call.get(queue(), call -> fused(call).reduce(call, op));
    }

    @Override
    public final long count() {
        return Call.get(queue(), call -> fused(call).count(call));
    }

    @Override
    public final Optional<T> findFirst() {
        return Call.get(queue(), this::findFirst);
    }

    abstract Optional<T> findFirst(Call call);

    @Override
    public final boolean anyMatch(DevicePredicate<? super T> test) {
        return ended().filter(test).map(_ -> true).findFirst().isPresent();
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
            Operand<T> in = call.reads(fused(call).whole());
            call.transform(in.source(), in.size(), (_, value) -> action.accept(value));
        });
    }

    @Override
    public final long compactTo(DeviceSpan<T> target) {
        Objects.requireNonNull(target, "target");
        return Call.get(queue(), call -> fused(call).compactTo(call, target));
    }

    @Override
    public final DeviceVector<T> toVector() {
        return Call.get(queue(), call -> fused(call).toVector(call));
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

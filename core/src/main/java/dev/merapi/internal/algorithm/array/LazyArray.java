package dev.merapi.internal.algorithm.array;

import dev.merapi.algorithm.DeviceRange;
import dev.merapi.array.DeviceArray;
import dev.merapi.error.ComputeException;
import dev.merapi.error.ErrorCode;
import dev.merapi.internal.algorithm.Call;
import dev.merapi.internal.algorithm.LazyRange;
import dev.merapi.internal.algorithm.Ranges;
import dev.merapi.internal.algorithm.Sizes;
import dev.merapi.internal.algorithm.Span;
import dev.merapi.internal.kernel.Deferred;
import dev.merapi.internal.kernel.Intrinsics;
import dev.merapi.internal.primitive.array.Link;
import dev.merapi.kernel.DeviceBiFunction;
import dev.merapi.kernel.DeviceBinaryOperator;
import dev.merapi.kernel.DeviceFunction;
import dev.merapi.runtime.CommandQueue;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The one implementation of {@link DeviceArray}. {@link #get} and {@link #set} are also device code. */
public final class LazyArray<T> implements DeviceArray<T>, Deferred {
    private final Formula<T> formula;
    private final long[] shape;
    private final @Nullable Link sizes;

    /** Making it refuses a chain that is too long. */
    private final LazyRange<T> flat;

    LazyArray(Formula<T> formula) {
        this.formula = formula;
        this.shape = formula.shape();
        this.sizes = Link.of(shape);
        LazyRange<T> elements = formula.flat();
        this.flat = elements instanceof Span ? elements : new ArrayRange<>(formula, elements);
    }

    /** {@code name} is what a null is called. */
    public static <T> LazyArray<T> of(DeviceArray<T> array, String name) {
        return (LazyArray<T>) Objects.requireNonNull(array, name);
    }

    public static <T> LazyArray<T> of(DeviceRange<T> range, long[] sizes) {
        LazyRange<T> elements = LazyRange.of(range);
        long[] shape = Objects.requireNonNull(sizes, "shape").clone();
        long count = elements.size();
        if (Shapes.checkedSize(shape) != count)
            throw Sizes.invalid("the shape " + Shapes.text(shape) + " has " + Shapes.sizeOf(shape)
                    + " elements, and the range has " + count);
        return new LazyArray<>(
                elements instanceof ArrayRange<T> own
                        ? own.formula().reshaped(shape)
                        : View.of(elements, Layout.dense(shape)));
    }

    /** One value at every place. */
    static <T> Formula<T> filled(CommandQueue queue, T value, long[] shape) {
        return View.of(Ranges.mapped(Ranges.counting(queue, Shapes.sizeOf(shape)), _ -> value), Layout.dense(shape));
    }

    Formula<T> formula() {
        return formula;
    }

    @Override
    public long[] shape() {
        return shape.clone();
    }

    @Override
    public LazyRange<T> flat() {
        return flat;
    }

    @Override
    public DeviceArray<T> transposed() {
        if (shape.length < 2) throw Sizes.invalid("the shape " + Shapes.text(shape) + " has no two axes to swap");
        return permuted(Shapes.axesEndingWith(shape.length, shape.length - 2));
    }

    @Override
    public DeviceArray<T> permuted(int... axes) {
        int[] order = Objects.requireNonNull(axes, "axes").clone();
        int named = 0;
        for (int axis : order) named |= 1 << checked(axis);
        if (order.length != shape.length || Integer.bitCount(named) != shape.length) {
            throw new ComputeException(
                    ErrorCode.INVALID_VALUE,
                    Arrays.toString(order) + " does not name each axis of the shape " + Shapes.text(shape) + " once");
        }
        return new LazyArray<>(formula.permuted(order));
    }

    private int checked(int axis) {
        if (axis >= 0 && axis < shape.length) return axis;
        throw new IndexOutOfBoundsException("the shape " + Shapes.text(shape) + " has no axis " + axis);
    }

    @Override
    public DeviceArray<T> slice(int axis, long from, long to) {
        if (to > shape[checked(axis)] || from < 0 || from > to) {
            throw new IndexOutOfBoundsException("Range [" + from + ", " + to + ") out of bounds for axis " + axis
                    + " of the shape " + Shapes.text(shape));
        }
        return new LazyArray<>(formula.relaid(layout -> layout.sliced(axis, from, to)));
    }

    @Override
    public DeviceArray<T> reshaped(long... sizes) {
        long[] other = Objects.requireNonNull(sizes, "shape").clone();
        if (Shapes.checkedSize(other) != Shapes.sizeOf(shape))
            throw Sizes.invalid("the shapes " + Shapes.text(shape) + " and " + Shapes.text(other)
                    + " differ in their number of elements");
        return new LazyArray<>(formula.reshaped(other));
    }

    @Override
    public <R> DeviceArray<R> map(DeviceFunction<? super T, ? extends R> function) {
        return new LazyArray<>(new Formula.Mapped<>(formula, Objects.requireNonNull(function, "function")));
    }

    @Override
    public <U, R> DeviceArray<R> zip(
            DeviceArray<U> other, DeviceBiFunction<? super T, ? super U, ? extends R> function) {
        LazyArray<U> second = of(other, "other");
        Objects.requireNonNull(function, "function");
        long[] both = Shapes.common(shape, second.shape);
        if (both == null) {
            throw Sizes.invalid("the shapes " + Shapes.text(shape) + " and " + Shapes.text(second.shape)
                    + " do not broadcast: from the last axis on, two sizes must be equal, or one must be 1");
        }
        long _ = Shapes.checkedSize(both);
        return new LazyArray<>(new Formula.Zipped<>(formula.broadcast(both), second.formula.broadcast(both), function));
    }

    @Override
    public DeviceArray<T> reduce(int axis, T initial, DeviceBinaryOperator<T> op) {
        return new LazyArray<>(AxisReduction.of(
                this, checked(axis), Objects.requireNonNull(initial, "initial"), Objects.requireNonNull(op, "op")));
    }

    @Override
    public void copyTo(DeviceArray<T> target) {
        LazyArray<T> to = of(target, "target");
        View<T> memory = to.writable();
        long[] wide = Shapes.withRank(to.shape, Math.max(shape.length, to.shape.length));
        if (!Arrays.equals(Shapes.common(shape, wide), wide))
            throw Sizes.invalid(
                    "the shape " + Shapes.text(shape) + " does not broadcast to the target's " + Shapes.text(to.shape));
        Formula<T> values = wide.length == to.shape.length
                ? formula.broadcast(wide)
                : formula.broadcast(wide).reshaped(to.shape);
        Call.run(flat.queue(), call -> Assignment.ofCall(call, values, (Span<T>) memory.range(), memory.layout()));
    }

    private View<T> writable() {
        if (formula instanceof View<T> view && view.range() instanceof Span) return view;
        throw new ComputeException(
                ErrorCode.INVALID_ACCESS,
                "a lazy array cannot be written: it must view a vector or a span, through no lambda, and through no reshaped that joins"
                        + " axes which do not lie one after the other");
    }

    @Override
    public T get(long... index) {
        Link place = placeOf(index);
        if (!Intrinsics.onHost() || formula instanceof View) return formula.at(place);
        return flat.get(Link.offset(Link.of(Layout.dense(shape).strides()), place));
    }

    @Override
    public void set(long[] index, T value) {
        View<T> memory = writable();
        ((Span<T>) memory.range()).set(memory.offsetOf(placeOf(index)), value);
    }

    private @Nullable Link placeOf(long[] index) {
        int rank = rankOf(sizes);
        if (index.length != rank)
            throw Sizes.invalid("the array has " + rank + " axes, and the index has " + index.length);
        return placeOf(sizes, index, 0);
    }

    private static int rankOf(@Nullable Link sizes) {
        return sizes == null ? 0 : 1 + rankOf(sizes.next());
    }

    private static @Nullable Link placeOf(@Nullable Link sizes, long[] index, int axis) {
        if (sizes == null) return null;
        long own = index[axis];
        Intrinsics.checkIndex(own, sizes.value());
        return new Link(own, placeOf(sizes.next(), index, axis + 1));
    }

    @Override
    public String toString() {
        return "DeviceArray" + Shapes.text(shape);
    }
}

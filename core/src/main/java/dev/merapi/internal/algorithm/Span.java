package dev.merapi.internal.algorithm;

import dev.merapi.algorithm.DeviceSpan;
import dev.merapi.algorithm.DeviceVector;
import dev.merapi.internal.kernel.Copyable;
import dev.merapi.internal.kernel.ElementType;
import dev.merapi.internal.kernel.NaturalOrder;
import dev.merapi.internal.kernel.Pointer;
import dev.merapi.internal.primitive.Stages;
import dev.merapi.internal.primitive.Stored;
import dev.merapi.internal.runtime.Memory;
import dev.merapi.kernel.DeviceComparator;
import dev.merapi.kernel.DeviceFunction;
import dev.merapi.kernel.DevicePredicate;
import dev.merapi.kernel.DevicePtr;
import dev.merapi.runtime.CommandQueue;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Objects;

/**
 * The operations of every span. {@link #get}, {@link #set}, {@link #size} and {@link #pointer} are also device code, so
 * they reach nothing but pointers and numbers.
 */
public abstract non-sealed class Span<T> extends LazyRange<T> implements DeviceSpan<T>, Copyable, Cloneable {
    private final CommandQueue queue;

    Span(CommandQueue queue) {
        this.queue = queue;
    }

    public static <T> DeviceSpan<T> over(CommandQueue queue, DevicePtr<T> start, long size) {
        Pointer<T> pointer = Pointer.of(start);
        if (Sizes.nonNegative(size, "the size") > pointer.remaining()) {
            throw Sizes.invalid(
                    "the size is " + size + ", and the pointer has " + pointer.remaining() + " elements left");
        }
        Memory.requireOpen(pointer);
        return new Fixed<>(queue, pointer.first(size));
    }

    /** A pointer at the start of its bounds, which are the elements. */
    @Override
    public abstract Pointer<T> pointer();

    @Override
    public final Object shallowCopy() {
        try {
            return clone();
        } catch (CloneNotSupportedException e) {
            throw new AssertionError("a span is cloneable", e);
        }
    }

    @Override
    public final CommandQueue queue() {
        return queue;
    }

    @Override
    public final long size() {
        return pointer().length();
    }

    @Override
    public final T get(long index) {
        return pointer().get(index);
    }

    @Override
    public final void set(long index, T value) {
        pointer().set(index, value);
    }

    @Override
    ElementType<T> type() {
        return pointer().type();
    }

    @Override
    final Operand<T> read(long from, long count) {
        Pointer<T> all = pointer();
        Memory.requireOpen(all);
        Stored<T> stored = Stored.of(all.plus(Objects.checkFromIndexSize(from, count, all.length())), count);
        return new Operand<>(stored, count, List.of(new Footprint(stored.pointer(), queue, true)));
    }

    @Override
    public final DeviceSpan<T> slice(long from, long to) {
        Objects.checkFromToIndex(from, to, size());
        return this instanceof Part<T> part
                ? new Part<>(queue, part.whole, part.from + from, part.from + to)
                : new Part<>(queue, root(), from, to);
    }

    @Override
    public final DeviceSpan<T> on(CommandQueue other) {
        return this instanceof Part<T> part
                ? new Part<>(sibling(other), part.whole, part.from, part.to)
                : new Elsewhere<>(sibling(other), root());
    }

    /** Views refer to the span that has the memory, so that views of views form no chain. */
    private Span<T> root() {
        return this instanceof Elsewhere<T> view ? view.span : this;
    }

    @Override
    public final void copyFrom(MemorySegment source) {
        Transfers.upload(source, this);
    }

    @Override
    public final void copyFrom(List<? extends T> source) {
        Transfers.upload(source, this);
    }

    @Override
    public final void fill(T value) {
        Pointer<T> all = pointer();
        queue.fill(all, value, all.length());
    }

    @Override
    public final void replaceIf(DevicePredicate<? super T> test, T value) {
        Objects.requireNonNull(test, "test");
        Objects.requireNonNull(value, "value");
        this.<T>map(element -> test.test(element) ? value : element).copyTo(this);
    }

    @Override
    public final void swap(DeviceSpan<T> other) {
        Target<T> first = Target.of(this);
        Target<T> second = Target.of(other).inStepWith(first);
        long size = Sizes.same(first.size(), second.size());
        Stored<T> a = first.stored();
        Stored<T> b = second.stored();
        try (Call call = Call.on(queue, first, second)) {
            call.transform(Stages.paired(a, b), size, (index, pair) -> {
                a.put(index, pair.value());
                b.put(index, pair.key());
            });
        }
    }

    @Override
    public final void reverse() {
        Stored<T> data = Target.of(this).stored();
        long last = data.pointer().length() - 1;
        try (Call call = Call.on(queue)) {
            call.transform(data, (last + 1) / 2, (index, value) -> {
                data.put(index, data.get(last - index));
                data.put(last - index, value);
            });
        }
    }

    @Override
    public final void shuffle(long seed) {
        try (DeviceVector<T> shuffled = shuffled(seed).toVector()) {
            shuffled.copyTo(this);
        }
    }

    @Override
    public final long partition(DevicePredicate<? super T> test) {
        Objects.requireNonNull(test, "test");
        long size = count();
        // Nothing is written here until both passes are done, so a fault loses no element.
        try (OwnedSpan<T> parted = OwnedSpan.unset(queue, type(), size)) {
            long passed = filter(test).compactTo(parted);
            filter(test.negate()).compactTo(parted.slice(passed, size));
            parted.copyTo(this);
            return passed;
        }
    }

    @Override
    public final void sort() {
        sort(new NaturalOrder<>());
    }

    @Override
    public final void sort(DeviceComparator<? super T> order) {
        Sorts.sort(this, order);
    }

    @Override
    public final <K extends Comparable<? super K>> void sortBy(DeviceFunction<? super T, ? extends K> key) {
        sort(DeviceComparator.<T, K>comparing(key));
    }

    private static final class Fixed<T> extends Span<T> {
        private final Pointer<T> pointer;

        Fixed(CommandQueue queue, Pointer<T> pointer) {
            super(queue);
            this.pointer = pointer;
        }

        @Override
        public Pointer<T> pointer() {
            return pointer;
        }
    }

    private static final class Part<T> extends Span<T> {
        private final Span<T> whole;
        private final long from;
        private final long to;

        Part(CommandQueue queue, Span<T> whole, long from, long to) {
            super(queue);
            this.whole = whole;
            this.from = from;
            this.to = to;
        }

        @Override
        public Pointer<T> pointer() {
            Pointer<T> all = whole.pointer();
            if (to > all.length())
                throw new IndexOutOfBoundsException("the vector has shrunk, and no longer has this slice");
            return all.plus(from).first(to - from);
        }
    }

    private static final class Elsewhere<T> extends Span<T> {
        private final Span<T> span;

        Elsewhere(CommandQueue queue, Span<T> span) {
            super(queue);
            this.span = span;
        }

        @Override
        public Pointer<T> pointer() {
            return span.pointer();
        }
    }
}

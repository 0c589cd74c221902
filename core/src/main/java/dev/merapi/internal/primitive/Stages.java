package dev.merapi.internal.primitive;

import dev.merapi.internal.kernel.Pointer;
import dev.merapi.internal.kernel.Space;
import dev.merapi.internal.kernel.element.ElementType;
import dev.merapi.kernel.DeviceBiFunction;
import dev.merapi.kernel.DeviceBiPredicate;
import dev.merapi.kernel.DeviceFunction;
import dev.merapi.kernel.DevicePredicate;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The lazy stages. Each stages its inputs, so a fused chain keeps the wide loads of the memory under it. A function
 * that returns null faults: only a filter drops elements.
 */
public final class Stages {
    public static final String NULL_RESULT = "the function of a stage, such as map, zip or join, returned null";

    private Stages() {}

    /** Each element's own index. */
    public static Source<Long> indices() {
        return index -> index;
    }

    public static <T, R> Source<R> mapped(Source<T> in, DeviceFunction<? super T, ? extends R> function) {
        return new Mapped<>(in, function);
    }

    /** A filter's test that makes its source {@linkplain Source#isCostly costly}. */
    public interface CostlyTest<T> extends DevicePredicate<T> {}

    public static <T> Source<T> filtered(Source<T> in, DevicePredicate<? super T> test) {
        return new Filtered<>(in, test);
    }

    /** The elements whose flag is true. The others are not computed. */
    public static <T> Source<T> masked(Source<T> in, Source<Boolean> mask) {
        return new Masked<>(in, mask);
    }

    public static <A, B, R> Source<R> zipped(
            Source<A> first, Source<B> second, DeviceBiFunction<? super A, ? super B, ? extends R> function) {
        return new Zipped<>(first, second, function);
    }

    public static <K, V> Source<Pair<K, V>> paired(Source<K> keys, Source<V> values) {
        return new Paired<>(keys, values);
    }

    /** A function of each element that is not dropped, and of its index. */
    public static <T, R> Source<R> indexed(Source<T> in, DeviceBiFunction<? super T, Long, ? extends R> function) {
        return new WithIndex<>(in, indices(), function);
    }

    /** The same elements, all of which a tile asks for at once. A source that is no memory is otherwise read one by one. */
    public static <T> Source<T> eager(Source<T> in, ElementType<T> type) {
        return new Eager<>(in, type);
    }

    /** A function of the first element alone, and of every other element with the one before it. */
    public static <T, R> Source<R> adjacent(
            Source<T> in,
            DeviceFunction<? super T, ? extends R> first,
            DeviceBiFunction<? super T, ? super T, ? extends R> previousAndCurrent) {
        return new Adjacent<>(in, first, previousAndCurrent);
    }

    /** Whether each element starts a run. {@code equal} gets an element and then its successor. */
    public static <T> Source<Boolean> heads(Source<T> in, DeviceBiPredicate<? super T, ? super T> equal) {
        return adjacent(in, _ -> true, (previous, current) -> !equal.test(previous, current));
    }

    /** Whether each of {@code count} elements ends a run. {@code equal} gets an element and then its successor. */
    public static <T> Source<Boolean> tails(Source<T> in, long count, DeviceBiPredicate<? super T, ? super T> equal) {
        return new Tails<>(in, count - 1, equal);
    }

    /** A sink that passes a function of each result on. */
    public static <T, R> Sink<T> into(Sink<R> out, DeviceFunction<? super T, ? extends R> function) {
        return new Converting<>(out, function);
    }

    /** A sink for {@code count} results that passes them on in reverse order. */
    public static <T> Sink<T> mirrored(Sink<T> out, long count) {
        return new Mirrored<>(out, count - 1);
    }

    private record Mirrored<T>(Sink<T> out, long last) implements Sink<T> {
        @Override
        public void put(long index, T value) {
            out.put(last - index, value);
        }

        @Override
        public void putUnchecked(long index, T value) {
            out.putUnchecked(last - index, value);
        }

        @Override
        public void putRun(Staged<T> run) {
            run.within(last + 1).putEach(this);
        }
    }

    /** A stage that loads only what its one input does. */
    private interface Layer<T> extends Source<T> {
        Source<?> in();

        @Override
        default boolean isCostly() {
            return in().isCostly();
        }

        @Override
        default int stagedBytes() {
            return in().stagedBytes();
        }

        @Override
        default int heldBytes() {
            return in().heldBytes();
        }
    }

    private record Mapped<T, R>(Source<T> in, DeviceFunction<? super T, ? extends R> function) implements Layer<R> {
        @Override
        public @Nullable R get(long index) {
            T value = in.get(index);
            return value == null ? null : Objects.requireNonNull(function.apply(value), NULL_RESULT);
        }

        @Override
        public R at(long index) {
            return Objects.requireNonNull(function.apply(in.at(index)), NULL_RESULT);
        }

        @Override
        public Source<R> stage(Tile tile) {
            return new Mapped<>(in.stage(tile), function);
        }
    }

    private record WithIndex<T, R>(
            Source<T> in, Source<Long> indices, DeviceBiFunction<? super T, Long, ? extends R> function)
            implements Layer<R> {
        @Override
        public @Nullable R get(long index) {
            T value = in.get(index);
            return value == null ? null : Objects.requireNonNull(function.apply(value, indices.at(index)), NULL_RESULT);
        }

        @Override
        public Source<R> stage(Tile tile) {
            return new WithIndex<>(in.stage(tile), indices.stage(tile), function);
        }
    }

    private record Filtered<T>(Source<T> in, DevicePredicate<? super T> test) implements Layer<T> {
        @Override
        public @Nullable T get(long index) {
            T value = in.get(index);
            return value != null && test.test(value) ? value : null;
        }

        @Override
        public T at(long index) {
            return in.at(index);
        }

        @Override
        public boolean isCostly() {
            return test instanceof CostlyTest || in.isCostly();
        }

        @Override
        public Source<T> stage(Tile tile) {
            return new Filtered<>(in.stage(tile), test);
        }
    }

    private record Masked<T>(Source<T> in, Source<Boolean> mask) implements Source<T> {
        @Override
        public @Nullable T get(long index) {
            return mask.at(index) ? in.get(index) : null;
        }

        @Override
        public Source<T> stage(Tile tile) {
            return new Masked<>(in.stage(tile), mask.stage(tile));
        }

        @Override
        public int stagedBytes() {
            return Math.max(in.stagedBytes(), mask.stagedBytes());
        }

        @Override
        public int heldBytes() {
            return in.heldBytes() + mask.heldBytes();
        }
    }

    private record Zipped<A, B, R>(
            Source<A> first, Source<B> second, DeviceBiFunction<? super A, ? super B, ? extends R> function)
            implements Source<R> {
        @Override
        public R get(long index) {
            return Objects.requireNonNull(function.apply(first.at(index), second.at(index)), NULL_RESULT);
        }

        @Override
        public Source<R> stage(Tile tile) {
            return new Zipped<>(first.stage(tile), second.stage(tile), function);
        }

        @Override
        public int stagedBytes() {
            return Math.max(first.stagedBytes(), second.stagedBytes());
        }

        @Override
        public int heldBytes() {
            return first.heldBytes() + second.heldBytes();
        }
    }

    private record Paired<K, V>(Source<K> keys, Source<V> values) implements Source<Pair<K, V>> {
        @Override
        public Pair<K, V> get(long index) {
            return new Pair<>(keys.at(index), values.at(index));
        }

        @Override
        public Pair<K, V> either(boolean mine, long index, Source<Pair<K, V>> other, long otherIndex, int offset) {
            if (!(other instanceof Paired<K, V> that))
                return mine ? get(index + offset) : other.at(otherIndex + offset);
            return new Pair<>(
                    keys.either(mine, index, that.keys, otherIndex, offset),
                    values.either(mine, index, that.values, otherIndex, offset));
        }

        @Override
        public Source<Pair<K, V>> stage(Tile tile) {
            return new Paired<>(keys.stage(tile), values.stage(tile));
        }

        @Override
        public int stagedBytes() {
            return Math.max(keys.stagedBytes(), values.stagedBytes());
        }

        @Override
        public int heldBytes() {
            return keys.heldBytes() + values.heldBytes();
        }
    }

    private record Eager<T>(Source<T> in, ElementType<T> type) implements Source<T> {
        @Override
        public T get(long index) {
            return in.at(index);
        }

        @Override
        public Source<T> stage(Tile tile) {
            Pointer<T> registers = Pointer.reserve(Space.PRIVATE, type, tile.slots());
            for (int slot = 0; slot < tile.slots(); slot++) registers.setUnchecked(slot, in.at(tile.indexOf(slot)));
            return slot -> registers.getUnchecked(slot);
        }

        @Override
        public int stagedBytes() {
            return type.bytes();
        }
    }

    private record Adjacent<T, R>(
            Source<T> in,
            DeviceFunction<? super T, ? extends R> first,
            DeviceBiFunction<? super T, ? super T, ? extends R> next)
            implements Layer<R> {
        @Override
        public R get(long index) {
            return after(index, in.at(index));
        }

        @Override
        public Source<R> stage(Tile tile) {
            Source<T> staged = in.stage(tile);
            return slot -> {
                if (slot == 0) return after(tile.first(), staged.at(0));
                T previous = slot % tile.width() == 0 ? in.at(tile.indexOf((int) slot) - 1) : staged.at(slot - 1);
                return Objects.requireNonNull(next.apply(previous, staged.at(slot)));
            };
        }

        private R after(long index, T current) {
            return Objects.requireNonNull(index == 0 ? first.apply(current) : next.apply(in.at(index - 1), current));
        }
    }

    private record Tails<T>(Source<T> in, long last, DeviceBiPredicate<? super T, ? super T> equal)
            implements Layer<Boolean> {
        @Override
        public Boolean get(long index) {
            return ends(index, in.at(index));
        }

        @Override
        public Source<Boolean> stage(Tile tile) {
            Source<T> staged = in.stage(tile);
            return slot -> {
                long index = tile.indexOf((int) slot);
                if (slot == tile.slots() - 1) return ends(index, staged.at(slot));
                return !equal.test(
                        staged.at(slot), (slot + 1) % tile.width() == 0 ? in.at(index + 1) : staged.at(slot + 1));
            };
        }

        private boolean ends(long index, T current) {
            return index == last || !equal.test(current, in.at(index + 1));
        }
    }

    private record Converting<T, R>(Sink<R> out, DeviceFunction<? super T, ? extends R> function) implements Sink<T> {
        @Override
        public void put(long index, T value) {
            out.put(index, function.apply(value));
        }

        @Override
        public void putAll(Tile tile, Source<T> values) {
            out.putAll(tile, mapped(values, function));
        }
    }
}

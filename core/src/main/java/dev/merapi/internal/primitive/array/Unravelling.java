package dev.merapi.internal.primitive.array;

import dev.merapi.internal.kernel.Pointer;
import dev.merapi.internal.kernel.Specialized;
import dev.merapi.internal.primitive.Sink;
import dev.merapi.internal.primitive.Source;
import dev.merapi.internal.primitive.Stored;
import dev.merapi.internal.primitive.Tile;
import dev.merapi.internal.primitive.tuned.tile.Threads;
import java.util.Objects;

/**
 * Where the elements of a view lie in its range, by their index in row-major order.
 *
 * @param gait that of the innermost axis
 */
public record Unravelling(Axes axes, Link strides, long first, Gait gait, Grain grain) {
    /** A power of two: no aligned run of that width crosses the end of a row. */
    public record Grain(int width) implements Specialized {}

    /** For the elements from {@code first} on. Both arrays have the innermost axis first. */
    public static Unravelling of(long[] sizes, long[] strides, long first) {
        int grain = Gait.fitting(Gait.WIDEST, sizes[0] | first);
        long starts = 0;
        for (int i = 1; i < strides.length; i++) starts |= strides[i];
        return new Unravelling(
                Objects.requireNonNull(Axes.of(sizes)),
                Objects.requireNonNull(Link.of(strides)),
                first,
                Gait.of(strides[0], starts, grain),
                new Grain(grain));
    }

    public <T> Source<T> of(Source<T> range) {
        return new Gathered<>(range, this);
    }

    public <T> Sink<T> into(Stored<T> range) {
        return new Scattered<>(range, this);
    }

    public long offsetOf(long index) {
        return Link.offset(strides, axes.placeOf(first + index));
    }

    private Lattice lattice() {
        return new Lattice(strides.next(), 0, strides.value(), gait);
    }

    private Run runOf(long index, int width) {
        Link place = axes.placeOf(first + index);
        return new Run(place.next(), 0, place.value(), width);
    }

    private boolean holds(Tile tile) {
        return grain.width % tile.width() == 0;
    }

    private record Gathered<T>(Source<T> range, Unravelling order) implements Source<T> {
        @Override
        public T get(long index) {
            return range.at(order.offsetOf(index));
        }

        @Override
        public Source<T> stage(Tile tile) {
            Sheets<T> sheets = new Sheets.Laid<>(range, order.lattice());
            if (order.holds(tile) && tile.rows() == 1) return sheets.read(order.runOf(tile.first(), tile.width()));
            // A lambda must not run for an element that a later stage drops.
            if (!(range instanceof Stored<T> stored)) return tile.view(this);
            int width = order.holds(tile) ? tile.width() : 1;
            Pointer<T> registers = Threads.registers(stored.type(), tile.slots());
            for (int slot = 0; slot < tile.slots(); slot += width) {
                Source<T> run = sheets.read(order.runOf(tile.indexOf(slot), width));
                for (int i = 0; i < width; i++) registers.setUnchecked(slot + i, run.at(i));
            }
            return slot -> registers.getUnchecked(slot);
        }

        @Override
        public int stagedBytes() {
            return range.stagedBytes();
        }

        @Override
        public int heldBytes() {
            return range.heldBytes();
        }
    }

    private record Scattered<T>(Stored<T> range, Unravelling order) implements Sink<T> {
        @Override
        public void put(long index, T value) {
            range.putUnchecked(order.offsetOf(index), value);
        }

        @Override
        public void putAll(Tile tile, Source<T> values) {
            if (order.holds(tile) && tile.rows() == 1) {
                range.putAll(order.lattice().tileOf(order.runOf(tile.first(), tile.width())), values);
                return;
            }
            for (int slot = 0; slot < tile.slots(); slot++) put(tile.indexOf(slot), values.at(slot));
        }
    }
}

package dev.merapi.internal.primitive.tuned.tile;

import dev.merapi.internal.kernel.Intrinsics;
import dev.merapi.internal.primitive.Sink;
import dev.merapi.internal.primitive.Source;
import dev.merapi.internal.primitive.Tile;

/**
 * A thread's part of its block's tile.
 *
 * @param start the index at which the block's tile starts
 * @param size the number of elements in the block's tile
 * @param offset where this thread's first element lies in the block's tile
 */
@SuppressWarnings("serial") // Its lambdas are serializable only so that the compiler can read them.
public record Share(boolean whole, long start, int size, int offset, Tile tile) {
    public static Share of(boolean whole, long start, int size, int rows, int width, long ahead, int warps) {
        int stride = Intrinsics.warpSize() * width;
        int offset = Threads.warp() * rows * stride + Intrinsics.lane() * width;
        return new Share(whole, start, size, offset, new Tile(start + offset, rows, width, stride, ahead, warps));
    }

    public int rows() {
        return tile.rows();
    }

    public int width() {
        return tile.width();
    }

    public int slots() {
        return tile.slots();
    }

    /** Where a slot lies in the block's tile. */
    public int place(int slot) {
        return offset + tile.offsetOf(slot);
    }

    public boolean has(int slot) {
        return whole || place(slot) < size;
    }

    /** The number of warps that have any element. */
    public int liveWarps() {
        int perWarp = Intrinsics.warpSize() * slots();
        return (size + perWarp - 1) / perWarp;
    }

    /** This thread's elements by slot; null for a slot past the end. */
    public <T> Source<T> read(Source<T> source) {
        if (whole) return source.stage(tile);
        return slot -> has((int) slot) ? source.get(tile.indexOf((int) slot)) : null;
    }

    /** Writes this thread's results, given by slot. It does not ask for those past the end. */
    public <T> void write(Sink<T> sink, Source<T> values) {
        if (whole) {
            sink.putAll(tile, values);
            return;
        }
        for (int slot = 0; slot < slots(); slot++) {
            T value = has(slot) ? values.get(slot) : null;
            if (value != null) sink.putUnchecked(tile.indexOf(slot), value);
        }
    }
}

package dev.merapi.internal.primitive;

/**
 * The elements that one thread handles at a time: {@code rows} runs of {@code width} neighbours, {@code stride} apart.
 * They are numbered by slots, row after row. In a kernel {@code rows} and {@code width} are constants, and
 * {@code first} and {@code stride} are multiples of {@code width}, so that a row can be one wide access.
 *
 * @param ahead how much further on lie the elements that a later block will want from the cache; 0 for no such hint
 * @param warps a constant. If not 0, the block has so many, and the rows of a warp's lanes lie one after another
 */
public record Tile(long first, int rows, int width, long stride, long ahead, int warps) {
    public Tile(long first, int rows, int width, long stride) {
        this(first, rows, width, stride, 0, 0);
    }

    public int slots() {
        return rows * width;
    }

    public long indexOf(int slot) {
        return first + (slot / width) * stride + slot % width;
    }

    /** How far a slot's element lies from the first. */
    public int offsetOf(int slot) {
        return (slot / width) * (int) stride + slot % width;
    }

    /** The elements of a source by slot, each read only when it is asked for. */
    public <T> Source<T> view(Source<T> source) {
        return slot -> source.get(indexOf((int) slot));
    }
}

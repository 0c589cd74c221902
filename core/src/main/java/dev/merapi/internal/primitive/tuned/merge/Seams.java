package dev.merapi.internal.primitive.tuned.merge;

import dev.merapi.internal.kernel.AtomicKind;
import dev.merapi.internal.kernel.Intrinsics;
import dev.merapi.internal.kernel.Pointer;
import dev.merapi.internal.kernel.Scalar;
import dev.merapi.internal.kernel.Space;
import dev.merapi.internal.runtime.operation.Workspace;

/**
 * Checks the splits of a merge pass in the kernel that finds them. The tiles of a pair of runs take each element once
 * only if every split {@linkplain RunPair#follows follows} the one before.
 * The two threads that find a tile's splits each swap theirs into the tile's word, so the later one sees both.
 *
 * @param words one for each tile, and further on another for each, which is tagged if a torn pair starts there
 * @param marks where the latter begin
 */
public record Seams(Pointer<Long> words, int epoch, long tiles, long marks) {
    private static final int SPLIT_BITS = 34;

    /** The most elements whose splits fit. */
    public static final long MAX_COUNT = (1L << (SPLIT_BITS - 1)) - 1;

    /** @param spared how many of the board's first words the kernel that asks {@link #isTorn} uses for itself */
    static Seams open(Workspace work, long tiles, long spared) {
        long marks = Math.max(tiles, spared);
        Workspace.Board board = work.board(marks + tiles);
        return new Seams(board.words(), board.epoch(), tiles, marks);
    }

    /** Posts the split at a tile's start, and gives whether it fits those of its neighbours that are already there. */
    boolean fits(long tile, long split, boolean hasPrevious, boolean hasNext, int tileSize) {
        long mine = tag() | split;
        long previous = hasPrevious ? swap(tile - 1, mine) : 0;
        long next = hasNext ? swap(tile, mine) : 0;
        return (!isTagged(previous) || RunPair.follows(previous - tag(), split, tileSize))
                && (!isTagged(next) || RunPair.follows(split, next - tag(), tileSize));
    }

    void tear(long firstTile) {
        Intrinsics.atomicStore(Scalar.LONG, Space.GLOBAL, words.atStart().addressOf(marks + firstTile), tag());
    }

    /** In a later kernel. */
    boolean isTorn(long firstTile) {
        return isTagged(words.atStart().getUnchecked(marks + firstTile));
    }

    private long swap(long tile, long word) {
        return Intrinsics.atomic(
                AtomicKind.EXCHANGE, Scalar.LONG, Space.GLOBAL, words.atStart().addressOf(tile), word);
    }

    private long tag() {
        return (long) epoch << SPLIT_BITS;
    }

    private boolean isTagged(long word) {
        return word >>> SPLIT_BITS == epoch;
    }
}

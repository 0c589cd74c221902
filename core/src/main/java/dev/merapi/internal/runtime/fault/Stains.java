package dev.merapi.internal.runtime.fault;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The writes that may have spoilt one allocation, by address. */
public final class Stains {
    /** Beyond this, neighbours are joined, and an overwrite in the middle of a piece leaves it as it is. */
    private static final int MOST_PIECES = 2048;

    /** In order, and apart. */
    private final List<Piece> pieces = new ArrayList<>(0);

    /** What is left of the write that made the vector. While any is, it spoils a read of any part. */
    private @Nullable Stains creation;

    /** Stands for the content, also after it has moved. */
    private Object token = new Object();

    private int sweepAt = 16;

    private static final class Piece {
        long from;
        long to;
        Stain newest;

        @Nullable
        Outcome lastReader;

        Piece(long from, long to, Stain newest) {
            this.from = from;
            this.to = to;
            this.newest = newest;
        }
    }

    public boolean isEmpty() {
        return pieces.isEmpty() && creation == null;
    }

    /** Makes a reader depend on the writes to some bytes. */
    public void read(long from, long to, Outcome reader) {
        if (creation != null) {
            creation.read(Long.MIN_VALUE, Long.MAX_VALUE, reader);
            if (creation.isEmpty()) creation = null;
        }
        if (from == to) return;
        for (int i = firstEndingAfter(from); i < pieces.size() && pieces.get(i).from < to; ) {
            Piece piece = pieces.get(i);
            if (isOver(piece)) {
                pieces.remove(i);
            } else {
                reader.reads(piece.newest);
                piece.lastReader = reader;
                i++;
            }
        }
    }

    /** Notes a write that may leave some of the bytes as they were. */
    public void write(long from, long to, Outcome writer) {
        stain(from, to, writer, false);
    }

    /** Notes the write that makes a vector. */
    public void create(long from, long to, Outcome writer) {
        if (creation == null) creation = new Stains();
        creation.stain(from, to, writer, true);
    }

    private void stain(long from, long to, Outcome writer, boolean lasting) {
        if (from == to) return;
        Piece only = pieces.size() == 1 ? pieces.getFirst() : null;
        if (only != null && only.from == from && only.to == to) {
            only.newest = writer.leaves(token, lasting, Stain.firstLive(only.newest));
            return;
        }
        if (pieces.size() >= sweepAt) {
            pieces.removeIf(Stains::isOver);
            if (pieces.size() >= MOST_PIECES) joinNeighbours();
            sweepAt = pieces.size() + Math.min(pieces.size() + 16, MOST_PIECES / 2);
        }
        int i = cutAt(from);
        cutAt(to);
        for (long at = from; at < to; at = pieces.get(i++).to) {
            Piece piece = i < pieces.size() ? pieces.get(i) : null;
            if (piece != null && piece.from == at) {
                piece.newest = writer.leaves(token, lasting, Stain.firstLive(piece.newest));
            } else {
                long end = piece == null ? to : Math.min(to, piece.from);
                pieces.add(i, new Piece(at, end, writer.leaves(token, lasting, null)));
            }
        }
    }

    /** Forgets the writes to bytes that all get new values, but for those that {@code writer} itself has read. */
    public void overwrite(long from, long to, @Nullable Outcome writer) {
        if (from == to || isEmpty()) return;
        if (creation != null) {
            creation.overwrite(from, to, writer);
            if (creation.isEmpty()) creation = null;
        }
        int first = firstEndingAfter(from);
        if (pieces.size() >= MOST_PIECES && first < pieces.size()) {
            Piece around = pieces.get(first);
            if (around.from < from && to < around.to) return;
        }
        first = cutAt(from);
        pieces.subList(first, cutAt(to)).removeIf(piece -> writer == null || !writer.equals(piece.lastReader));
    }

    /** Takes over the stains of memory whose content has moved here, by so many bytes, in front of all that is here. */
    public void adopt(Stains old, long shift) {
        token = old.token;
        List<Piece> moved = new ArrayList<>();
        for (Piece piece : old.pieces) moved.add(new Piece(piece.from + shift, piece.to + shift, piece.newest));
        pieces.addAll(0, moved);
        if (old.creation == null) return;
        creation = new Stains();
        creation.adopt(old.creation, shift);
    }

    /** Joins pairs of pieces that are known to be spoilt, with what lies between. That can only add exceptions. */
    private void joinNeighbours() {
        List<Piece> fewer = new ArrayList<>();
        for (int i = 0; i < pieces.size(); i++) {
            Piece piece = pieces.get(i);
            fewer.add(piece);
            if (i + 1 < pieces.size() && piece.newest.takeOver(pieces.get(i + 1).newest)) piece.to = pieces.get(++i).to;
        }
        pieces.clear();
        pieces.addAll(fewer);
    }

    private static boolean isOver(Piece piece) {
        Stain live = Stain.firstLive(piece.newest);
        if (live != null) piece.newest = live;
        return live == null;
    }

    /** Sees to it that no piece crosses an address, and gives the index of the first piece from there on. */
    private int cutAt(long address) {
        int index = firstEndingAfter(address);
        if (index == pieces.size() || pieces.get(index).from >= address) return index;
        Piece piece = pieces.get(index);
        Piece rest = new Piece(address, piece.to, piece.newest);
        rest.lastReader = piece.lastReader;
        piece.to = address;
        pieces.add(index + 1, rest);
        return index + 1;
    }

    private int firstEndingAfter(long address) {
        int low = 0;
        for (int high = pieces.size(); low < high; ) {
            int middle = (low + high) >>> 1;
            if (pieces.get(middle).to > address) high = middle;
            else low = middle + 1;
        }
        return low;
    }
}

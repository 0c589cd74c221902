package dev.merapi.internal.runtime.fault;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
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

    static final class Piece {
        private long from;
        private long to;
        private @Nullable Stain newest;
        private @Nullable Outcome lastReader;

        /** If it is intact, all the live stains here are its own. */
        Streak streak = Streak.NONE;

        private Piece(long from, long to, @Nullable Stain newest) {
            this.from = from;
            this.to = to;
            this.newest = newest;
        }

        /** The newest stain that may spoil work which is queued from now on. */
        private @Nullable Stain live() {
            Stain live = Stain.firstLive(newest);
            if (!Objects.equals(live, newest)) newest = live;
            return live;
        }

        void wipe() {
            newest = null;
            lastReader = null;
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
            Stain live = piece.live();
            if (live == null) {
                pieces.remove(i);
            } else {
                reader.streak.meet(piece);
                reader.reads(live);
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
            stain(only, writer, lasting);
            return;
        }
        if (pieces.size() >= sweepAt) {
            pieces.removeIf(piece -> piece.live() == null);
            if (pieces.size() >= MOST_PIECES) joinNeighbours();
            sweepAt = pieces.size() + Math.min(pieces.size() + 16, MOST_PIECES / 2);
        }
        int i = cutAt(from);
        cutAt(to);
        for (long at = from; at < to; at = pieces.get(i++).to) {
            Piece piece = i < pieces.size() ? pieces.get(i) : null;
            if (piece == null || piece.from != at) {
                piece = new Piece(at, piece == null ? to : Math.min(to, piece.from), null);
                pieces.add(i, piece);
            }
            stain(piece, writer, lasting);
        }
    }

    private void stain(Piece piece, Outcome writer, boolean lasting) {
        Stain older = piece.live();
        if (older == null) writer.streak.take(piece);
        else writer.streak.meet(piece);
        piece.newest = writer.leaves(token, lasting, older);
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
        int end = cutAt(to);
        for (int i = first; i < end; i++) {
            if (writer != null && writer.equals(pieces.get(i).lastReader)) pieces.set(first++, pieces.get(i));
        }
        if (end - first == 1) pieces.remove(first);
        else if (first < end) pieces.subList(first, end).clear();
    }

    /** Takes over the stains of memory whose content has moved here, by so many bytes, in front of all that is here. */
    public void adopt(Stains old, long shift) {
        token = old.token;
        List<Piece> moved = new ArrayList<>();
        for (Piece piece : old.pieces) {
            piece.streak.breakOff();
            moved.add(new Piece(piece.from + shift, piece.to + shift, piece.newest));
        }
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
            Stain next = i + 1 < pieces.size() ? pieces.get(i + 1).newest : null;
            if (piece.newest != null && next != null && piece.newest.takeOver(next)) piece.to = pieces.get(++i).to;
        }
        pieces.clear();
        pieces.addAll(fewer);
    }

    /** Sees to it that no piece crosses an address, and gives the index of the first piece from there on. */
    private int cutAt(long address) {
        int index = firstEndingAfter(address);
        if (index == pieces.size() || pieces.get(index).from >= address) return index;
        Piece piece = pieces.get(index);
        Piece rest = new Piece(address, piece.to, piece.newest);
        rest.lastReader = piece.lastReader;
        if (rest.newest != null) piece.streak.take(rest);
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

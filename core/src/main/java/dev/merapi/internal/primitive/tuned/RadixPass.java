package dev.merapi.internal.primitive.tuned;

import static dev.merapi.internal.primitive.tuned.RadixSort.RADIX;

import dev.merapi.internal.kernel.ElementType;
import dev.merapi.internal.kernel.Intrinsics;
import dev.merapi.internal.kernel.Pointer;
import dev.merapi.internal.kernel.Scalar;
import dev.merapi.internal.kernel.Space;
import dev.merapi.internal.primitive.Primitives;
import dev.merapi.internal.primitive.Source;
import dev.merapi.internal.primitive.Storage;
import dev.merapi.kernel.DeviceFunction;
import dev.merapi.kernel.KernelBody;
import dev.merapi.kernel.KernelThread;
import java.util.Objects;

/**
 * One stable pass of a radix sort. A block counts its digits, arranges its tile in shared memory, and writes each
 * digit's run to where the look-back says.
 *
 * <p>An element takes its place by an atomic increment, which costs far less than matching digits across the warp.
 * Nothing promises that lanes with one digit get their places in the order of the lanes, though hardware usually does
 * that. So the block checks the arrangement as it writes, and if it finds a flaw it writes the tile again, repaired.
 */
record RadixPass<T>(
        Tiling tiling, Storage<T> in, Storage<T> out, DeviceFunction<T, Long> key, int shift, DigitLookBack lookBack)
        implements KernelBody {
    private static final ElementType<Character> ORIGIN = ElementType.of(char.class);

    /**
     * A block's shared memory.
     *
     * @param cursors for each warp and digit: first the count, and then the next free place in the tile
     * @param bases for each digit, what turns a place in the tile into an index of the output
     * @param origins for each place, where in the tile its element was; not kept for distinct keys
     * @param notes the totals of the warps that scan the digits, and then whether the arrangement has a flaw
     */
    private record Room<T>(
            Pointer<T> elements,
            Pointer<Integer> cursors,
            Pointer<Long> bases,
            Pointer<Character> origins,
            Pointer<Integer> notes) {}

    @Override
    public void run(KernelThread thread) {
        int size = tiling.geometry().tileSize();
        Room<T> room = new Room<>(
                Threads.shared(in.type(), size),
                Threads.shared(ElementType.INT, warps() * RADIX),
                Threads.shared(ElementType.LONG, RADIX),
                Threads.shared(ORIGIN, keepsOrigins() ? size : 1),
                Threads.shared(ElementType.INT, flawNote() + 1));
        if (tiling.isWhole()) sort(tiling.whole(), room);
        else sort(tiling.ragged(), room);
    }

    private int warps() {
        return tiling.geometry().threads() / Intrinsics.warpSize();
    }

    private static int flawNote() {
        return RADIX / Intrinsics.warpSize();
    }

    private boolean keepsOrigins() {
        return !(key instanceof Primitives.DistinctKey);
    }

    private int digit(T element) {
        return (int) (key.apply(element) >>> shift) & (RADIX - 1);
    }

    private void sort(Share share, Room<T> room) {
        int me = Threads.index();
        Source<T> source = share.read(in);
        Pointer<T> items = Threads.registers(in.type(), share.slots());
        for (int slot = 0; slot < share.slots(); slot++) {
            if (share.has(slot)) items.setUnchecked(slot, source.at(slot));
        }
        Pointer<Integer> cursors = room.cursors.plus((long) Threads.warp() * RADIX);
        for (int i = 0; i < RADIX / Intrinsics.warpSize(); i++)
            cursors.setUnchecked((long) i * Intrinsics.warpSize() + Intrinsics.lane(), 0);
        if (me == 0) room.notes.setUnchecked(flawNote(), 0);
        Intrinsics.warpBarrier();
        for (int slot = 0; slot < share.slots(); slot++) {
            if (share.has(slot)) Threads.add(cursors, digit(items.getUnchecked(slot)), 1);
        }
        Intrinsics.barrier();

        int count = 0;
        int first = 0;
        if (me < RADIX) {
            for (int warp = 0; warp < warps(); warp++) count += room.cursors.getUnchecked((long) warp * RADIX + me);
            lookBack.post(me, count);
            first = Objects.requireNonNull(Combiner.INT_SUM.scanWarp(count)) - count;
            if (Intrinsics.lane() == Intrinsics.warpSize() - 1) room.notes.setUnchecked(Threads.warp(), first + count);
        }
        Intrinsics.barrier();
        if (me < RADIX) first = openCursors(room, first);
        Intrinsics.barrier();

        int last = tiling.geometry().tileSize() - 1;
        for (int slot = 0; slot < share.slots(); slot++) {
            if (share.has(slot)) {
                T item = items.getUnchecked(slot);
                int place = Threads.clamp(Threads.add(cursors, digit(item), 1), last);
                room.elements.setUnchecked(place, item);
                if (keepsOrigins()) room.origins.setUnchecked(place, (char) share.place(slot));
            }
            Intrinsics.warpBarrier();
        }
        if (me < RADIX) room.bases.setUnchecked(me, lookBack.start(me, count) - first);
        Intrinsics.barrier();

        if (!write(share, room)) Intrinsics.atomicStore(Scalar.INT, Space.SHARED, room.notes.addressOf(flawNote()), 1);
        Intrinsics.barrier();
        if (room.notes.getUnchecked(flawNote()) != 0) repair(share, room);
    }

    /** Turns the counts of this thread's digit into each warp's first place, and gives the digit's own. */
    private int openCursors(Room<T> room, int firstInWarp) {
        int first = firstInWarp;
        for (int warp = 0; warp < flawNote(); warp++) {
            int total = room.notes.getUnchecked(warp);
            if (warp < Threads.warp()) first += total;
        }
        int next = first;
        for (int warp = 0; warp < warps(); warp++) {
            long cursor = (long) warp * RADIX + Threads.index();
            int count = room.cursors.getUnchecked(cursor);
            room.cursors.setUnchecked(cursor, next);
            next += count;
        }
        return first;
    }

    /** Writes this thread's places, and gives whether each was in order with the one before it. */
    private boolean write(Share share, Room<T> room) {
        boolean ordered = true;
        for (int slot = 0; slot < share.slots(); slot++) {
            if (!share.has(slot)) continue;
            int place = share.place(slot);
            T element = room.elements.getUnchecked(place);
            ordered &= rank(room, Math.max(0, place - 1)) <= rank(room, place);
            out.put(room.bases.getUnchecked(digit(element)) + place, element);
        }
        return ordered;
    }

    /** Only the lanes of one row can be out of order, so an element is less than a warp away from its true place. */
    private void repair(Share share, Room<T> room) {
        for (int place = Threads.index();
                place < share.size();
                place += tiling.geometry().threads()) {
            long mine = rank(room, place);
            int truePlace = place;
            int end = Math.min(share.size(), place + Intrinsics.warpSize());
            for (int other = Math.max(0, place - Intrinsics.warpSize()); other < end; other++) {
                long theirs = rank(room, other);
                if (other < place && theirs > mine) truePlace--;
                if (other > place && theirs < mine) truePlace++;
            }
            T element = room.elements.getUnchecked(place);
            out.put(room.bases.getUnchecked(digit(element)) + truePlace, element);
        }
    }

    /**
     * A number that grows along a rightly arranged tile. The earlier passes sorted the lower digits, so for distinct
     * keys those tell all that the origin would.
     */
    private long rank(Room<T> room, int place) {
        T element = room.elements.getUnchecked(place);
        if (keepsOrigins()) return (long) digit(element) << Character.SIZE | room.origins.getUnchecked(place);
        long lower = key.apply(element) & (-1L >>> (Long.SIZE - Byte.SIZE - shift));
        return in.type().bytes() <= Integer.BYTES ? (int) lower ^ Integer.MIN_VALUE : lower ^ Long.MIN_VALUE;
    }
}

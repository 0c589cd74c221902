package dev.merapi.internal.primitive;

import dev.merapi.internal.kernel.ElementType;
import dev.merapi.internal.kernel.Intrinsics;
import dev.merapi.internal.kernel.Pointer;
import dev.merapi.internal.kernel.Space;
import dev.merapi.internal.kernel.Specialized;
import dev.merapi.internal.runtime.operation.Workspace;

/** Elements that lie one after another in memory. The host has checked that the size is within the bounds. */
public record Stored<T>(Pointer<T> pointer, Alignment alignment) implements Storage<T> {
    private static final int WIDEST_ACCESS = 16;

    /** The widest access that the first element's address allows. It is part of a kernel's shape. */
    public record Alignment(int bytes) implements Specialized {
        private static final Alignment WIDE = new Alignment(WIDEST_ACCESS);
        private static final Alignment NATURAL = new Alignment(1);
    }

    /** On the host: the first {@code count} elements at a pointer. */
    public static <T> Stored<T> of(Pointer<T> pointer, long count) {
        long address = pointer.address();
        boolean exact = address == pointer.base() && count == pointer.length();
        return new Stored<>(
                exact ? pointer : pointer.first(count),
                address % WIDEST_ACCESS == 0 ? Alignment.WIDE : Alignment.NATURAL);
    }

    @Override
    public ElementType<T> type() {
        return pointer.type();
    }

    @Override
    public Stored<T> twin(Workspace work, long count) {
        return of(work.scratch(type(), count), count);
    }

    @Override
    public T get(long index) {
        return start().getUnchecked(index);
    }

    @Override
    public void put(long index, T value) {
        start().set(index, value);
    }

    @Override
    public void putUnchecked(long index, T value) {
        start().setUnchecked(index, value);
    }

    @Override
    public Source<T> stage(Tile tile) {
        Pointer<T> registers = Pointer.reserve(Space.PRIVATE, type(), tile.slots());
        for (int slot = 0; slot < tile.slots(); slot++) {
            registers.setUnchecked(slot, row(tile, slot / tile.width()).getUnchecked(slot % tile.width()));
        }
        if (tile.ahead() != 0 && tile.indexOf(tile.slots() - 1) + tile.ahead() < pointer.length()) {
            for (int row = 0; row < tile.rows(); row++)
                Intrinsics.prefetch(row(tile, row).addressOf(tile.ahead()));
        }
        return slot -> registers.getUnchecked(slot);
    }

    @Override
    public void putAll(Tile tile, Source<T> values) {
        Pointer<T> registers = Pointer.reserve(Space.PRIVATE, type(), tile.slots());
        for (int slot = 0; slot < tile.slots(); slot++) registers.setUnchecked(slot, values.at(slot));
        for (int slot = 0; slot < tile.slots(); slot++) {
            row(tile, slot / tile.width()).setUnchecked(slot % tile.width(), registers.getUnchecked(slot));
        }
    }

    /** The pointer again, in a form that tells the compiler that it is at the start of its bounds. */
    private Pointer<T> start() {
        return pointer.atStart();
    }

    private Pointer<T> row(Tile tile, int row) {
        int rowAlignment = Integer.lowestOneBit(tile.width() * type().bytes());
        return start().plus(tile.first())
                .plus(row * tile.stride())
                .assumeAligned(Math.min(alignment.bytes(), rowAlignment));
    }
}

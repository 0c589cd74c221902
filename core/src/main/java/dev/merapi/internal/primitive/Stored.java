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

    private record Quad(int a, int b, int c, int d) {}

    private static final ElementType<Quad> QUAD = ElementType.of(Quad.class);

    /** On the host: the first {@code count} elements at a pointer. */
    public static <T> Stored<T> of(Pointer<T> pointer, long count) {
        long address = pointer.address();
        boolean exact = address == pointer.base() && count == pointer.length();
        return new Stored<>(
                exact ? pointer : pointer.first(count),
                address % WIDEST_ACCESS == 0 ? Alignment.WIDE : Alignment.NATURAL);
    }

    public static <T> Stored<T> scratch(Workspace work, ElementType<T> type, long count) {
        return of(work.scratch(type, count), count);
    }

    /** On the host: the same bytes as other elements, whose alignment is no stricter. */
    public <U> Stored<U> as(ElementType<U> other) {
        return new Stored<>(pointer.as(other), alignment);
    }

    @Override
    public ElementType<T> type() {
        return pointer.type();
    }

    @Override
    public long size() {
        return pointer.length();
    }

    @Override
    public Stored<T> twin(Workspace work, long count) {
        return scratch(work, type(), count);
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

    /** A record that takes several accesses moves in words, so that the lanes of each access are neighbours. */
    @Override
    public void putRun(Staged<T> run) {
        Staged<T> inside = run.within(size());
        int unit = elementAlignment();
        if (!type().isDense() || unit == type().bytes() || unit < Integer.BYTES) inside.putEach(this::putUnchecked);
        else if (unit == WIDEST_ACCESS) putWords(inside.as(QUAD));
        else if (unit == Long.BYTES) putWords(inside.as(ElementType.LONG));
        else putWords(inside.as(ElementType.INT));
    }

    private <W> void putWords(Staged<W> words) {
        Pointer<W> out = start().as(words.elements().type());
        words.putEach(out::setUnchecked);
    }

    private int elementAlignment() {
        return Math.max(type().alignment(), Math.min(alignment.bytes(), Integer.lowestOneBit(type().bytes())));
    }

    /** The pointer again, in a form that tells the compiler how it is aligned, and that it is at the start of its bounds. */
    private Pointer<T> start() {
        Pointer<T> start = pointer.atStart();
        return elementAlignment() > type().alignment() ? start.assumeAligned(elementAlignment()) : start;
    }

    private Pointer<T> row(Tile tile, int row) {
        int rowAlignment = Integer.lowestOneBit(tile.width() * type().bytes());
        return start().plus(tile.first())
                .plus(row * tile.stride())
                .assumeAligned(Math.min(alignment.bytes(), rowAlignment));
    }
}

package dev.merapi.internal.kernel.matrix;

import dev.merapi.internal.kernel.Bank;
import dev.merapi.internal.kernel.Intrinsics;
import dev.merapi.internal.kernel.Pointer;
import dev.merapi.internal.kernel.Space;

/** Multiplies {@link Fragment}s, on tensor cores if the device has them for these types. */
public final class FragmentProduct {
    private FragmentProduct() {}

    /** Adds the product of each row of {@code left} with each row of {@code right}. */
    public static <A> Fragment<A> add(Fragment<A> sums, Fragment<?> left, Fragment<?> right) {
        Factor factor = Factor.of(left.type(), right.type(), sums.type());
        return factor != null && TensorCores.multiplies(factor)
                ? onTensorCores(factor, sums, wordsOf(left), wordsOf(right))
                : byShuffles(sums, left, right);
    }

    /** Both factors have their columns in the same order, and a sum does not care which that is. */
    private static Bank<Bank<Object>> wordsOf(Fragment<?> factor) {
        int bytes = factor.type().bytes();
        int each = Math.max(1, Integer.BYTES / bytes);
        return Bank.of(
                factor.held().size(),
                row -> Bank.of(Math.ceilDiv(factor.slots(), 2 * each) * 2, word -> {
                    if (each == 1) return factor.at(row, word);
                    if (word * each >= factor.slots()) return 0;
                    return Bank.fold(
                            each,
                            0,
                            (i, bits) ->
                                    bits | Factor.bitsOf(factor.at(row, word * each + i)) << (i * bytes * Byte.SIZE));
                }));
    }

    private static <A> Fragment<A> onTensorCores(
            Factor factor, Fragment<A> sums, Bank<Bank<Object>> left, Bank<Bank<Object>> right) {
        int high = left.size() / 2;
        Bank<Bank<A>> start =
                Bank.of(high * right.size(), i -> Bank.of(4, j -> sums.at(i % high * 2 + j / 2, i / high * 2 + j % 2)));
        Bank<Bank<A>> end = Bank.fold(left.get(0).size() / 2, start, (step, blocks) -> {
            Bank<Bank<Object>> rows =
                    Bank.of(high, i -> Bank.of(4, j -> left.get(2 * i + j % 2).get(2 * step + j / 2)));
            Bank<Bank<Object>> columns =
                    Bank.of(right.size(), i -> Bank.of(2, j -> right.get(i).get(2 * step + j)));
            return Bank.of(
                    blocks.size(),
                    i -> TensorCores.multiply(factor, rows.get(i % high), columns.get(i / high), blocks.get(i)));
        });
        return Fragment.bySlots(
                sums.rows(),
                sums.columns(),
                (row, slot) -> end.get(slot / 2 * high + row / 2).get(row % 2 * 2 + slot % 2));
    }

    /** Each trip passes one column of both factors around. */
    private static <A> Fragment<A> byShuffles(Fragment<A> start, Fragment<?> left, Fragment<?> right) {
        int slots = left.slots();
        Pointer<A> lefts = inMemory(left, start.at(0, 0));
        Pointer<A> rights = inMemory(right, start.at(0, 0));
        Fragment<A> sums = start;
        for (int k = 0, count = rolled(left.columns()); k < count; k++) {
            int slot = (k >> 3) * 2 + (k & 1);
            int part = (k & 7) >> 1;
            Bank<A> column = Bank.of(
                    start.held().size(),
                    row -> Intrinsics.shuffle(lefts.getUnchecked(row * slots + slot), (Intrinsics.lane() & ~3) + part));
            Bank<A> line = Bank.of(
                    start.slots(), i -> Fragment.fromRow(i, part, row -> rights.getUnchecked(row * slots + slot)));
            Fragment<A> before = sums;
            sums = Fragment.bySlots(
                    start.rows(),
                    start.columns(),
                    (row, i) -> Accumulators.fused(column.get(row), line.get(i), before.at(row, i)));
        }
        return sums;
    }

    private static <A> Pointer<A> inMemory(Fragment<?> factor, A like) {
        int slots = factor.slots();
        int count = factor.held().size() * slots;
        Pointer<A> memory = Pointer.reserve(Space.PRIVATE, Intrinsics.typeOfValue(like), count);
        Bank.each(count, i -> memory.setUnchecked(i, Accumulators.widen(factor.at(i / slots, i % slots), like)));
        return memory;
    }

    /** The same number, in a form that keeps the compiler from unrolling a loop up to it. The whole warp must ask. */
    public static int rolled(int count) {
        return Intrinsics.shuffle(count + Intrinsics.lane(), 0);
    }
}

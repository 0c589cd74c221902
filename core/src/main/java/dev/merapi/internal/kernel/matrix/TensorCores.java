package dev.merapi.internal.kernel.matrix;

import dev.merapi.error.ComputeException;
import dev.merapi.error.ErrorCode;
import dev.merapi.internal.kernel.Bank;
import dev.merapi.internal.kernel.Intrinsics;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The intrinsics by which a warp of 32 uses tensor cores. Its lanes form 8 quads. Of a square of 8 rows, quad g holds row
 * g, and its lane t word t.
 */
public final class TensorCores {
    public static final int LANES = 32;

    /** A lane's words of both factors. */
    private record Words(Bank<?> left, Bank<?> right) {}

    private TensorCores() {}

    /** A constant in compiled code. The other methods are only for where it holds. */
    public static boolean multiplies(Factor factor) {
        return Intrinsics.warpSize() == LANES;
    }

    /**
     * This lane's words of 16 by 16 elements of two bytes in shared memory, or of their transpose: for the upper left square,
     * the lower left, the upper right and the lower right.
     *
     * @param address a multiple of 16, as is {@code rowBytes}
     * @param transposed a constant
     */
    public static Bank<Integer> load(long address, int rowBytes, boolean transposed) {
        if (((address | rowBytes) & 15) != 0) throw new IllegalArgumentException("a tile is not aligned");
        MemorySegment memory = Intrinsics.current().memory();
        long down = transposed ? Short.BYTES : rowBytes;
        long across = transposed ? rowBytes : Short.BYTES;
        int lane = Intrinsics.lane();
        return Bank.of(4, square -> {
            long first = address + (lane / 4 + square % 2 * 8) * down + (lane % 4 * 2 + square / 2 * 8) * across;
            return memory.get(ValueLayout.JAVA_CHAR, first) | memory.get(ValueLayout.JAVA_CHAR, first + across) << 16;
        });
    }

    /**
     * Adds the product of 16 rows and 8 columns, each of 8 words.
     *
     * @param left four squares, in the order of {@link #load}
     * @param right the two squares of the columns, which are held as rows
     * @param sums two neighbours of the upper rows, and two of the lower
     */
    public static <A> Bank<A> multiply(Factor factor, Bank<?> left, Bank<?> right, Bank<A> sums) {
        @Nullable Object[] all = Intrinsics.current().exchange(new Words(left, right));
        int lane = Intrinsics.lane();
        return Bank.of(4, i -> {
            A sum = sums.get(i);
            for (int word = 0; word < 8; word++) {
                Words row = wordsOf(all[lane / 4 * 4 + word % 4]);
                Words column = wordsOf(all[(lane % 4 * 2 + i % 2) * 4 + word % 4]);
                sum = factor.dot(
                        Objects.requireNonNull(row.left.get(i / 2 + word / 4 * 2)),
                        Objects.requireNonNull(column.right.get(word / 4)),
                        sum);
            }
            return sum;
        });
    }

    private static Words wordsOf(@Nullable Object offer) {
        if (offer instanceof Words words) return words;
        throw new ComputeException(ErrorCode.DIVERGENT_BARRIER, "a product of tiles needs a whole warp");
    }
}

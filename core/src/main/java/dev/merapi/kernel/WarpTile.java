package dev.merapi.kernel;

import dev.merapi.error.ComputeException;
import dev.merapi.error.ErrorCode;
import dev.merapi.internal.kernel.Intrinsics;
import dev.merapi.internal.kernel.Pointer;
import dev.merapi.internal.kernel.matrix.Accumulators;
import dev.merapi.internal.kernel.matrix.Fragment;
import dev.merapi.internal.kernel.matrix.FragmentAccess;
import dev.merapi.internal.kernel.matrix.FragmentProduct;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A small matrix in the registers of a warp, for kernels that use tensor cores. A tile is an immutable value, and every
 * operation gives a new one.
 *
 * <p>Its rows and columns number a multiple of 16, up to 256; or it has a single column. Both numbers must be known when the
 * kernel compiles: literals, {@code static final} fields or captured {@link Constant}s. Each lane holds an equal share, so
 * keep a warp's live tiles to about 20 KiB.
 *
 * <p>All lanes of a whole warp must make each call together, with the same arguments. That needs {@code Grid.blocks} with
 * a multiple of the warp's size, and a device with warp operations. Which lane calls a function for an element is unspecified,
 * and for a single column several do. Shapes that do not fit throw {@link ComputeException} with
 * {@link ErrorCode#INVALID_SIZE}, as a fault of the kernel.
 *
 * {@snippet :
 * queue.launch(Grid.blocks(1, device.warpSize()), t -> {
 *     WarpTile<Float> zero = WarpTile.tabulate(16, 16, (row, column) -> 0f);
 *     zero.multiplyAdd(WarpTile.load(a, 64, 16, 64), WarpTile.load(b, 16, 64, 16)).store(c, 16);
 * });
 * }
 *
 * @param <T> the type of the elements
 * @since 0.2.0
 */
public final class WarpTile<T> {
    private static final int SQUARE = 16;
    private static final int LARGEST = 256;
    private static final String NULL_RESULT = "the function of a tile returned null";

    // One of these may be missing. A load gives both, and the compiler drops the one that nothing uses.
    private final @Nullable Fragment<T> straight;
    private final @Nullable Fragment<T> turned;

    private WarpTile(@Nullable Fragment<T> straight, @Nullable Fragment<T> turned) {
        this.straight = straight;
        this.turned = turned;
    }

    /**
     * {@return the rows at a pointer to global or shared memory} Halves load fastest from shared memory, with each row at a
     * multiple of 16 bytes, and a stride of 8 elements more than a multiple of 64.
     *
     * @param start the first element
     * @param stride how many elements lie from the start of one row to that of the next; 0 repeats one row
     * @param rows the number of rows
     * @param columns the number of columns
     * @throws IndexOutOfBoundsException if an element lies outside the pointer's bounds, or the stride is negative
     */
    public static <T> WarpTile<T> load(DevicePtr<T> start, int stride, int rows, int columns) {
        requireShape(rows, columns);
        Pointer<T> pointer = checked(start, stride, rows, columns);
        return new WarpTile<>(
                FragmentAccess.load(pointer, stride, rows, columns, false),
                columns == 1 ? null : FragmentAccess.load(pointer, stride, rows, columns, true));
    }

    /** {@return the tile that has a function of each row and column} It makes zeros, masks, and loads that test each index. */
    public static <T> WarpTile<T> tabulate(
            int rows, int columns, DeviceBiFunction<Integer, Integer, ? extends T> element) {
        requireShape(rows, columns);
        return of(Fragment.<T>tabulate(
                rows, columns, (row, column) -> Objects.requireNonNull(element.apply(row, column), NULL_RESULT)));
    }

    /** {@return the tile with rows and columns swapped} It costs nothing after a load. A single column has no transpose. */
    public WarpTile<T> transposed() {
        if (columns() == 1) throw misfit("a tile of one column cannot be transposed");
        return new WarpTile<>(turned, straight);
    }

    /**
     * {@return this tile plus the matrix product of two others} The types and the bound on the error are those of
     * {@code Matrices.multiply}, with this tile's type as the accumulator's. Tensor cores take two tiles of {@link Half}
     * or of {@link BFloat16} into floats, of bytes into ints, and of doubles.
     *
     * @param left as many rows as this tile
     * @param right as many columns as this tile, and a row for each column of {@code left}. One that is not straight from a
     *     load, or the transpose of another tile, is first moved between the lanes
     * @throws ComputeException with {@link ErrorCode#UNSUPPORTED_TYPE} if this tile's type does not hold the others' values
     */
    public WarpTile<T> multiplyAdd(WarpTile<?> left, WarpTile<?> right) {
        if (left.rows() != rows() || left.columns() != right.rows() || right.columns() != columns() || columns() == 1) {
            throw misfit("the product of " + left.shape() + " and " + right.shape() + " cannot be added to " + shape()
                    + ": they must be [m, k], [k, n] and [m, n], with n at least 16");
        }
        Fragment<T> sums = straight();
        Fragment<?> rows = left.straight();
        Fragment<?> columns = right.transposed().straight();
        if (!Accumulators.holds(sums.type(), rows.type()) || !Accumulators.holds(sums.type(), columns.type())) {
            throw new ComputeException(
                    ErrorCode.UNSUPPORTED_TYPE, "a tile of sums must hold its factors' values: " + Accumulators.RULE);
        }
        return of(FragmentProduct.add(sums, rows, columns));
    }

    /** {@return a function of each element} */
    public <R> WarpTile<R> map(DeviceFunction<? super T, ? extends R> function) {
        Fragment<T> any = straight != null ? straight : Objects.requireNonNull(turned);
        Fragment<R> mapped = Fragment.<R>bySlots(
                any.rows(),
                any.columns(),
                (row, slot) -> Objects.requireNonNull(function.apply(any.at(row, slot)), NULL_RESULT));
        return straight != null ? of(mapped) : new WarpTile<>(null, mapped);
    }

    /** {@return a function of the elements at each place of two tiles} A single column is repeated to fit the other tile. */
    public <U, R> WarpTile<R> zip(WarpTile<U> other, DeviceBiFunction<? super T, ? super U, ? extends R> function) {
        if (rows() != other.rows() || (columns() != other.columns() && columns() != 1 && other.columns() != 1))
            throw misfit("the tiles " + shape() + " and " + other.shape() + " do not fit each other");
        Fragment<T> first = straight();
        Fragment<U> second = other.straight();
        return of(Fragment.<R>bySlots(
                rows(),
                Math.max(columns(), other.columns()),
                (row, slot) -> Objects.requireNonNull(
                        function.apply(first.at(row, slot), second.at(row, slot)), NULL_RESULT)));
    }

    /** {@return a single column with each row's elements combined in order} The operator need only be associative. */
    public WarpTile<T> reduceRows(DeviceBinaryOperator<T> operator) {
        return of(straight().reduceRows((a, b) -> Objects.requireNonNull(operator.apply(a, b), NULL_RESULT)));
    }

    /**
     * Writes the rows to global or shared memory. All lanes of this warp see them when it returns.
     *
     * @param start the place of the first element
     * @param stride how many elements lie from the start of one row to that of the next
     * @throws IndexOutOfBoundsException if an element lies outside the pointer's bounds, or the stride is negative
     * @throws ComputeException with {@link ErrorCode#INVALID_VALUE} if the rows would overlap, or {@link
     *     ErrorCode#DIVERGENT_BARRIER} if lanes of the warp are missing
     */
    public void store(DevicePtr<T> start, int stride) {
        // Every result leaves through here, so the other methods need no such test.
        if (Long.bitCount(Intrinsics.ballot(true)) != Intrinsics.warpSize()) {
            throw new ComputeException(
                    ErrorCode.DIVERGENT_BARRIER,
                    "tiles need all lanes of a warp: launch blocks of a multiple of the device's warpSize(), and use tiles"
                            + " only where all of a warp's threads come");
        }
        Pointer<T> pointer = checked(start, stride, rows(), columns());
        if (stride < columns())
            throw new ComputeException(
                    ErrorCode.INVALID_VALUE, "rows of " + columns() + " would overlap at a stride of " + stride);
        Intrinsics.warpBarrier();
        FragmentAccess.store(
                straight != null ? straight : Objects.requireNonNull(turned), pointer, stride, straight == null);
        Intrinsics.warpBarrier();
    }

    private static <T> WarpTile<T> of(Fragment<T> fragment) {
        return new WarpTile<>(fragment, null);
    }

    private Fragment<T> straight() {
        return straight != null ? straight : Objects.requireNonNull(turned).transposed();
    }

    private int rows() {
        return straight != null
                ? straight.rows()
                : Objects.requireNonNull(turned).columns();
    }

    private int columns() {
        return straight != null
                ? straight.columns()
                : Objects.requireNonNull(turned).rows();
    }

    private String shape() {
        return "[" + rows() + ", " + columns() + "]";
    }

    private static <T> Pointer<T> checked(DevicePtr<T> start, int stride, int rows, int columns) {
        Pointer<T> pointer = Pointer.of(start);
        if (stride < 0) throw new IndexOutOfBoundsException("a tile's stride must not be negative, and is " + stride);
        long _ = pointer.checkedAddress(0);
        long last = pointer.checkedAddress((rows - 1L) * stride + columns - 1);
        if (!Intrinsics.compiled() && Intrinsics.shuffle(last, 0) != last)
            throw new ComputeException(
                    ErrorCode.INVALID_VALUE, "all lanes of a warp must give a tile the same pointer and stride");
        return pointer;
    }

    private static void requireShape(int rows, int columns) {
        if (Intrinsics.onHost()) throw new IllegalStateException("a WarpTile exists only inside a kernel");
        if (isSide(rows) && (columns == 1 || isSide(columns))) return;
        throw misfit("a tile cannot have the shape [" + rows + ", " + columns + "]: each side is a multiple of "
                + SQUARE + " up to " + LARGEST + ", or it has one column");
    }

    private static boolean isSide(int size) {
        return size > 0 && size <= LARGEST && size % SQUARE == 0;
    }

    private static ComputeException misfit(String message) {
        return new ComputeException(ErrorCode.INVALID_SIZE, message);
    }
}

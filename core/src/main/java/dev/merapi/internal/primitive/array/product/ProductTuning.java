package dev.merapi.internal.primitive.array.product;

import dev.merapi.error.ComputeException;
import dev.merapi.error.ErrorCode;
import dev.merapi.internal.driver.DeviceInfo;
import dev.merapi.internal.kernel.ElementType;
import dev.merapi.internal.kernel.matrix.Factor;
import dev.merapi.internal.kernel.matrix.Panels;
import dev.merapi.internal.kernel.matrix.TensorCores;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Picks a product's kernel and its tiles, as measured on an H100. A device with less shared memory gets tiles that fit it, and the
 * simulator gets small ones.
 *
 * @param rows the shorter side of the result, if that is at most {@link #FEW_ROWS}
 * @param batch the number of sheets
 */
public record ProductTuning(DeviceInfo device, long rows, long columns, long depth, long batch) {
    /** A product with no more rows only streams its right factor. */
    public static final int FEW_ROWS = 16;

    /** A slice of a sum has at least so many steps. */
    private static final int LEAST_STEPS = 4;

    /** The copy engine counts in ints. */
    private static final long MOST_FOR_GROUPS = 1 << 30;

    private static final int MOST_STAGES = 8;

    private boolean isSimulated() {
        return device.has(DeviceInfo.Trait.SIMULATED);
    }

    private boolean simulatesTensorCores() {
        return isSimulated() && device.warpSize() == TensorCores.LANES;
    }

    private long tiles(int height, int width) {
        return Math.ceilDiv(rows, height) * Math.ceilDiv(columns, width) * batch;
    }

    public boolean suitsGroups(Factor factor) {
        return factor != Factor.DOUBLE
                && (device.target().hasWarpGroups() || simulatesTensorCores())
                && rows > Integer.getInteger("FR", FEW_ROWS)
                && Math.max(depth, Math.max(rows, columns)) <= MOST_FOR_GROUPS;
    }

    /** {@code computed} tells whether a factor has lambdas. */
    public <A> GroupedProduct.Crew<A> crew(Factor factor, ElementType<A> sum, boolean computed, int resultBytes) {
        int width = isSimulated() ? 64 : computed ? 128 : 256;
        // The widest tile is the most efficient, unless it is half empty or leaves units idle.
        while (width > 64 && (columns <= width / 2 || 4 * tiles(GroupedProduct.ROWS, width) < 3L * device.units())) width /= 2;
        width = Integer.getInteger("BN", width);
        Blocking blocking = new Blocking(GroupedProduct.ROWS, width, Panels.LINE_BYTES / factor.bytes());
        int fillers = computed ? Integer.getInteger("FI", 2) : 1;
        Drain<A> drain = Drain.of(sum, width, resultBytes);
        for (int stages = MOST_STAGES / fillers * fillers; ; stages -= fillers) {
            GroupedProduct.Crew<A> crew = new GroupedProduct.Crew<>(factor, blocking, stages, fillers, drain);
            if (crew.bytes() <= device.sharedBytesPerBlock()) return crew;
        }
    }

    /** The first of the choices that fits the device, and gives it work enough. */
    public <A> Engine<?, ?> engine(@Nullable Factor factor, ElementType<?> type, ElementType<A> sum, int resultBytes) {
        boolean cores = factor != null && (device.target().multiplies(factor) || simulatesTensorCores());
        Engine<?, ?> last = null;
        for (Size size : cores ? warpSizes(type.bytes()) : scalarSizes(sum.bytes())) {
            Blocking blocking = new Blocking(size.rows, size.columns, size.depth);
            int unrolled = device.has(DeviceInfo.Trait.GPU) ? size.depth : 1;
            Engine<?, ?> engine = cores
                    ? new WarpEngine<>(type, Drain.of(sum, size.columnsEach, resultBytes), blocking, size.rowsEach, size.columnsEach, size.resident)
                    : new ScalarEngine<>(sum, blocking, size.rowsEach, size.columnsEach, unrolled, size.resident);
            if (TiledProduct.mostBytes(engine) > device.sharedBytesPerBlock() || engine.shape().threads() > device.maxBlockSize()) continue;
            last = engine;
            boolean full = rows > size.rows / 2 && columns > size.columns / 2;
            if (rows <= FEW_ROWS || (full && 4 * tiles(size.rows, size.columns) >= 3L * device.units())) break;
        }
        if (last == null) throw new ComputeException(ErrorCode.UNSUPPORTED_FEATURE, device.name() + " has blocks too small for a product");
        return last;
    }

    /** A tile, the part of each warp or thread, and the blocks that a unit should hold. */
    private record Size(int rows, int columns, int depth, int rowsEach, int columnsEach, int resident) {}

    private static List<Size> wish() {
        String p = System.getProperty("SZ");
        int[] v = java.util.Arrays.stream(p.split("\\.")).mapToInt(Integer::parseInt).toArray();
        return List.of(new Size(v[0], v[1], v[2], v[3], v[4], v[5]));
    }

    private List<Size> warpSizes(int bytes) {
        if (System.getProperty("SZ") != null) return wish();
        if (isSimulated()) return List.of(new Size(rows <= FEW_ROWS ? 16 : 32, 32, 128 / bytes, 16, 16, 0));
        if (rows <= FEW_ROWS) return List.of(new Size(16, 64, 256 / bytes, 16, 16, 4), new Size(16, 64, 128 / bytes, 16, 16, 4));
        if (bytes == Double.BYTES) return List.of(new Size(128, 128, 16, 64, 32, 1), new Size(64, 64, 8, 32, 32, 3));
        return List.of(new Size(128, 128, 64 / bytes, 64, 64, 2), new Size(64, 64, 64 / bytes, 32, 32, 4));
    }

    private List<Size> scalarSizes(int bytes) {
        if (System.getProperty("SZ") != null) return wish();
        if (isSimulated()) return List.of(new Size(16, 32, 8, 4, 4, 0));
        if (!device.has(DeviceInfo.Trait.GPU)) return List.of(new Size(rows <= FEW_ROWS ? 16 : 64, 64, 64 * Integer.BYTES / bytes, 4, 4, 0), new Size(32, 32, 16, 4, 4, 0));
        Size smallest = new Size(32, 32, 8, 4, 4, 0);
        if (rows <= FEW_ROWS) return List.of(new Size(16, 128, 64 / bytes, 4, 4, 4), smallest);
        if (bytes == Long.BYTES) return List.of(new Size(64, 64, 8, 4, 4, 2), smallest);
        return List.of(new Size(128, 128, 8, 8, 8, 2), new Size(64, 64, 16, 4, 4, 3), smallest);
    }

    /** How far along the sum one job goes. Few tiles with a long sum are cut into slices, whose totals a second kernel adds. */
    public long sliceDepth(Blocking blocking, int resident) {
        long steps = Math.ceilDiv(depth, blocking.depth());
        long wanted = (long) device.units() * Math.max(1, resident) / tiles(blocking.rows(), blocking.columns());
        long slices = Integer.getInteger("SL", (int) Math.max(1, Math.min(wanted, steps / LEAST_STEPS)));
        return Math.ceilDiv(steps, slices) * blocking.depth();
    }
}

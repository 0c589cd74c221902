package dev.merapi.internal.primitive.array;

import dev.merapi.internal.artifact.Target;
import dev.merapi.internal.driver.DeviceInfo;
import dev.merapi.internal.primitive.Scheduling;
import dev.merapi.internal.primitive.tuned.tile.Tuning;
import org.jspecify.annotations.Nullable;

/** The tuning numbers of copies and reductions, as measured on an H100. The simulator gets small ones, so that small arrays take many blocks. */
public final class ArrayTuning {
    public static final int VECTOR_BYTES = Target.WIDE_ACCESS_BYTES;

    /** Elements of more bytes fill the memory's sectors, in whatever order they are read. */
    private static final int MOST_TURNED_BYTES = 31;

    /** A patch would be mostly empty in a sheet with fewer rows or columns. */
    private static final int LEAST_TURNED_SIDE = 16;

    /** What one thread loads before it computes. */
    private static final int STEP_BYTES = 64;

    private static final int MOST_RUNS = 8;

    /** A row of at least so many elements gets some lanes of a warp. */
    private static final int LEAST_FOR_LANES = 32;

    private static final int FEW_LANES = 8;

    /** A row of at least so many gets a whole warp. */
    private static final int LEAST_FOR_WARPS = 256;

    /** A thread takes at least so many steps, if a further pass is the price of more threads. */
    private static final int LEAST_STEPS = 4;

    private static final int LEAST_FOR_STRIPS = 16;

    /** A processor adds so many rows one after another. More would round worse, and leave fewer jobs. */
    private static final int STRIP_ROWS = 128;

    private final DeviceInfo device;
    private final boolean gpu;
    private final boolean simulated;

    public ArrayTuning(DeviceInfo device) {
        this.device = device;
        this.gpu = device.has(DeviceInfo.Trait.GPU);
        this.simulated = device.has(DeviceInfo.Trait.SIMULATED);
    }

    /** How many elements of a size make one wide access. */
    public static int widthOf(int bytes) {
        return Math.max(1, Integer.highestOneBit(VECTOR_BYTES / Math.max(1, bytes)));
    }

    /** Whether an input that lies across a sheet is worth turning. */
    public static boolean turns(int bytes, long rows, long columns) {
        return bytes <= MOST_TURNED_BYTES && Math.min(rows, columns) >= LEAST_TURNED_SIDE;
    }

    /** The patch for inputs whose elements together have so many bytes, or null if none fits. */
    public Transposition.@Nullable Square square(int bytes) {
        for (int side = gpu ? 64 : LEAST_TURNED_SIDE; side >= LEAST_TURNED_SIDE; side /= 2) {
            if (side * (side + 1) * bytes <= Math.min(device.sharedBytesPerBlock(), 24 << 10))
                return new Transposition.Square(side, threads(gpu ? Math.max(128, side * side / 8) : side));
        }
        return null;
    }

    private int threads(int wanted) {
        return Integer.highestOneBit(Math.min(wanted, device.maxBlockSize()));
    }

    /** The threads that keep the device busy. */
    private long ample() {
        return (long) device.units() * (gpu ? 1024 : simulated ? 256 : 64);
    }

    /**
     * For rows whose elements are neighbours.
     *
     * @param loaded the bytes of an element in memory
     */
    public RowReduction.Plan rows(AxisFold fold, int loaded, int bytes, boolean inOrder) {
        Scheduling scheduling = Scheduling.of(device);
        boolean warps = (gpu || simulated) && scheduling.warpSize() > 1 && fold.length() >= LEAST_FOR_LANES;
        int team = !warps
                ? 1
                : Math.min(fold.length() < LEAST_FOR_WARPS ? FEW_LANES : Integer.MAX_VALUE, scheduling.warpSize());
        int width = Gait.fitting(widthOf(bytes > VECTOR_BYTES ? bytes : loaded), fold.length());
        int runs = fold.length() <= 2L * team * width ? 1 : runs(width * Math.max(loaded, bytes / 4));
        int threads = threads(gpu ? 128 : simulated ? 64 : 16);
        RowReduction.Stride stride =
                new RowReduction.Stride(threads, team, runs, width, inOrder, team > 1 && scheduling.inStep());
        long steps = Math.ceilDiv(fold.length(), stride.elements());
        // The teams of a warp must take equally many steps.
        long each = team > 1 && team < scheduling.warpSize() ? steps : stepsEach(steps, fold.count() * team);
        return new RowReduction.Plan(stride, each * stride.elements(), Math.ceilDiv(steps, each));
    }

    /** For columns whose elements are neighbours. */
    public AxisFold.Plan columns(AxisFold fold, int loaded, int bytes) {
        if (!gpu && !simulated && fold.outputs() >= LEAST_FOR_STRIPS)
            return new StripReduction.Plan(STRIP_ROWS, Math.ceilDiv(fold.length(), STRIP_ROWS));
        int width = Gait.fitting(Math.min(widthOf(loaded), 2 * widthOf(bytes)), fold.outputs());
        int rows = runs(width * Math.max(loaded, bytes / 4));
        int room = Math.min(device.sharedBytesPerBlock(), 32 << 10) / (width * bytes);
        int threads = threads(Math.min(room, gpu ? 512 : simulated ? 32 : 16));
        long runs = fold.outputs() / width;
        long steps = Math.ceilDiv(fold.length(), rows);
        // A line is a warp long, or longer if the lines would have too little to do.
        long line = gpu ? Math.max(32, threads / steps) : simulated ? 8 : threads;
        int lineShift = Long.SIZE - Long.numberOfLeadingZeros(Math.min(Math.min(line, runs), threads) - 1);
        int lines = threads >> lineShift;
        long each = stepsEach(Math.ceilDiv(steps, lines), fold.count() / width * lines);
        // Short lines share the cache's lines with their later steps, which must then come soon.
        if (gpu && ((width * loaded) << lineShift) < 128) each = Math.min(each, LEAST_STEPS);
        return new ColumnReduction.Plan(
                new ColumnReduction.Stride(threads, rows, width, lines > 1),
                lineShift,
                (int) each * rows,
                Math.ceilDiv(steps, each * lines));
    }

    private int runs(int runBytes) {
        return Math.clamp(STEP_BYTES / runBytes, simulated ? 2 : 1, simulated ? 2 : MOST_RUNS);
    }

    /** The steps of each piece, if one piece for each result would take so many threads. */
    private long stepsEach(long steps, long threads) {
        // Rounding up would leave a few blocks to run alone, after all the others.
        long pieces = Math.max(1, Math.min(ample() / threads, steps / LEAST_STEPS));
        return Math.min(Math.ceilDiv(steps, pieces), Tuning.MAX_SERIAL_STEPS);
    }
}

import dev.merapi.algorithm.DeviceRange;
import dev.merapi.algorithm.DeviceVector;
import dev.merapi.kernel.DevicePtr;
import dev.merapi.kernel.FastMath;
import dev.merapi.kernel.Half;
import dev.merapi.kernel.KernelThread;
import dev.merapi.kernel.Philox;
import dev.merapi.kernel.WarpTile;
import dev.merapi.runtime.Context;
import dev.merapi.runtime.Feature;
import dev.merapi.runtime.Grid;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/**
 * Attention, softmax(Q K^T / sqrt(d)) V, as one kernel over {@link WarpTile}s. The scores never reach memory: each warp keeps some
 * queries' results in registers, and corrects them whenever later keys raise a row's maximum.
 *
 * <pre>./merapi run examples/Attention.java [HEADS [LENGTH]]</pre>
 */
class Attention {
    /** The numbers in each query, key and value. */
    static final int DEPTH = 128;

    /** In shared memory the rows lie further apart, so that the loads of tiles do not meet in a bank. */
    static final int STRIDE = DEPTH + 8;

    static final int WARPS = 4;
    static final int WARP_QUERIES = 32;
    static final int BLOCK_QUERIES = WARPS * WARP_QUERIES;

    /** The keys of one step. */
    static final int KEYS = 64;

    static final float SCALE = (float) (1 / Math.sqrt(DEPTH) / Math.log(2));

    /** Eight halves, which move as one. */
    record Piece(int a, int b, int c, int d) {}

    static final int ROW_PIECES = DEPTH / 8;

    void main(String[] args) {
        try (Context gpu = Context.open()) {
            boolean large = gpu.device().isGpu();
            int heads = args.length > 0 ? number(args[0], "number of heads") : large ? 4 * 32 : 1;
            int length = args.length > 1 ? number(args[1], "length") : large ? 4096 : BLOCK_QUERIES;
            if (length % BLOCK_QUERIES != 0) throw fail("the length must be a multiple of " + BLOCK_QUERIES);
            if (!gpu.device().supports(Feature.WARP_OPERATIONS))
                throw fail(gpu.device().name() + " has no warp operations");
            long size = (long) heads * length * DEPTH;
            DeviceVector<Half> q = random(gpu, 0, size);
            DeviceVector<Half> k = random(gpu, 1, size);
            DeviceVector<Half> v = random(gpu, 2, size);
            DeviceVector<Half> out = DeviceVector.allocate(gpu, Half.class, size);
            long[] nanos = new long[large ? 61 : 1];
            for (int i = 0; i < nanos.length; i++) {
                long start = System.nanoTime();
                launch(gpu, heads, length, q.pointer(), k.pointer(), v.pointer(), out.pointer());
                gpu.queue().finish();
                nanos[i] = System.nanoTime() - start;
            }
            Arrays.sort(nanos);
            double error = 0;
            for (long row : new long[] {0, size / DEPTH / 3, size / DEPTH - 1})
                error = Math.max(error, errorOf(row, length, q, k, v, out));
            if (!(error < 2e-3)) throw fail("a result is off by " + error);
            double micros = nanos[nanos.length / 2] / 1e3;
            IO.println(String.format(
                    Locale.ROOT,
                    "%d heads of length %d on %s: %.0f us, %.1f TFLOP/s. The answer is right to %.0e",
                    heads,
                    length,
                    gpu.device().name(),
                    micros,
                    4.0 * size * length / micros / 1e6,
                    error));
        }
    }

    static void launch(
            Context gpu,
            int heads,
            int length,
            DevicePtr<Half> q,
            DevicePtr<Half> k,
            DevicePtr<Half> v,
            DevicePtr<Half> out) {
        int blocks = length / BLOCK_QUERIES;
        gpu.queue()
                .launch(Grid.blocks((long) heads * blocks, WARPS * gpu.device().warpSize()), t -> {
                    long head = t.blockIndex() / blocks * length * DEPTH;
                    long own = t.blockIndex() * BLOCK_QUERIES * DEPTH;
                    attend(t, length, q.plus(own), k.plus(head), v.plus(head), out.plus(own));
                });
    }

    static void attend(
            KernelThread t, int length, DevicePtr<Half> q, DevicePtr<Half> k, DevicePtr<Half> v, DevicePtr<Half> out) {
        DevicePtr<Half> queries = t.shared(Half.class, BLOCK_QUERIES * STRIDE);
        DevicePtr<Half> keys = t.shared(Half.class, KEYS * STRIDE);
        DevicePtr<Half> values = t.shared(Half.class, KEYS * STRIDE);
        int first = t.threadIndex() / t.warpSize() % WARPS * WARP_QUERIES;
        copy(t, q, queries, BLOCK_QUERIES);
        WarpTile<Float> sums = WarpTile.tabulate(WARP_QUERIES, DEPTH, (_, _) -> 0f);
        WarpTile<Float> total = WarpTile.tabulate(WARP_QUERIES, 1, (_, _) -> 0f);
        WarpTile<Float> top = WarpTile.tabulate(WARP_QUERIES, 1, (_, _) -> Float.NEGATIVE_INFINITY);
        for (int key = 0; key < length; key += KEYS) {
            copy(t, k.plus((long) key * DEPTH), keys, KEYS);
            copy(t, v.plus((long) key * DEPTH), values, KEYS);
            t.barrier();
            WarpTile<Float> scores = WarpTile.tabulate(WARP_QUERIES, KEYS, (_, _) -> 0f)
                    .multiplyAdd(
                            WarpTile.load(queries.plus((long) first * STRIDE), STRIDE, WARP_QUERIES, DEPTH),
                            WarpTile.load(keys, STRIDE, KEYS, DEPTH).transposed());
            WarpTile<Float> newTop =
                    scores.reduceRows(Math::max).zip(top, (score, old) -> Math.max(score * SCALE, old));
            WarpTile<Float> fade = top.zip(newTop, (old, now) -> FastMath.exp2(old - now));
            WarpTile<Float> weights = scores.zip(newTop, (score, now) -> FastMath.exp2(Math.fma(score, SCALE, -now)));
            top = newTop;
            total = total.zip(fade, (x, f) -> x * f).zip(weights.reduceRows(Float::sum), Float::sum);
            sums = sums.zip(fade, (x, f) -> x * f)
                    .multiplyAdd(weights.map(Half::of), WarpTile.load(values, STRIDE, KEYS, DEPTH));
            t.barrier();
        }
        sums.zip(total.map(x -> 1 / x), (x, share) -> Half.of(x * share)).store(out.plus((long) first * DEPTH), DEPTH);
    }

    /** The block copies rows to shared memory. */
    static void copy(KernelThread t, DevicePtr<Half> from, DevicePtr<Half> to, int rows) {
        int threads = WARPS * t.warpSize();
        int own = t.threadIndex() % threads;
        DevicePtr<Piece> source = from.slice(0, (long) rows * DEPTH).as(Piece.class);
        DevicePtr<Piece> target = to.as(Piece.class);
        for (int i = 0; i < rows * ROW_PIECES; i += threads)
            target.set((own / ROW_PIECES + i / ROW_PIECES) * (STRIDE / 8) + own % ROW_PIECES, source.get(own + i));
    }

    static DeviceVector<Half> random(Context gpu, int stream, long size) {
        Philox random = new Philox(7, stream);
        return DeviceRange.tabulate(gpu, size, i -> Half.of(2 * random.uniformFloat(i) - 1))
                .toVector();
    }

    /** How far one query's result is from the same in doubles, on the host. */
    static double errorOf(
            long row,
            int length,
            DeviceVector<Half> q,
            DeviceVector<Half> k,
            DeviceVector<Half> v,
            DeviceVector<Half> out) {
        long head = row / length * length;
        List<Half> query = q.slice(row * DEPTH, (row + 1) * DEPTH).toList();
        List<Half> result = out.slice(row * DEPTH, (row + 1) * DEPTH).toList();
        float[] keys = k.slice(head * DEPTH, (head + length) * DEPTH)
                .map(Half::toFloat)
                .toFloatArray();
        float[] values = v.slice(head * DEPTH, (head + length) * DEPTH)
                .map(Half::toFloat)
                .toFloatArray();
        double[] sums = new double[DEPTH];
        double total = 0;
        for (int key = 0; key < length; key++) {
            double score = 0;
            for (int i = 0; i < DEPTH; i++) score += query.get(i).toFloat() * keys[key * DEPTH + i];
            double weight = Math.exp(score / Math.sqrt(DEPTH));
            total += weight;
            for (int i = 0; i < DEPTH; i++) sums[i] += weight * values[key * DEPTH + i];
        }
        double error = 0;
        for (int i = 0; i < DEPTH; i++)
            error = Math.max(error, Math.abs(result.get(i).toFloat() - sums[i] / total));
        return error;
    }

    static int number(String text, String what) {
        if (text.matches("[1-9][0-9]{0,6}")) return Integer.parseInt(text);
        throw fail("the " + what + " must be a positive whole number below ten million, and is " + text);
    }

    static Error fail(String message) {
        System.err.println("Attention: " + message);
        System.exit(1);
        return new AssertionError();
    }
}

package dev.merapi.internal.ir.pass.memory;

import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Builder;
import dev.merapi.internal.ir.Dominators;
import dev.merapi.internal.ir.KnownBits;
import dev.merapi.internal.ir.Loops;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Procedure;
import dev.merapi.internal.ir.Reachability;
import dev.merapi.internal.ir.Sums;
import dev.merapi.internal.ir.Sums.Sum;
import dev.merapi.internal.ir.Terminator;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Uniformity;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.kernel.Coordinate;
import dev.merapi.internal.kernel.Space;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Makes each thread of a short kernel bring into the cache what a thread of a later block will load. With only a few bytes in
 * flight for each thread, such a kernel waits for the memory's latency, and leaves up to a third of its bandwidth unused.
 * It runs on a {@link UsualVersion}, whose global indices are marked and whose lengths are ints.
 */
public final class Prefetching {
    /** A longer thread has work to do while others wait. */
    private static final int MAX_INSTRUCTIONS = 200;

    /** What the threads in between read and write. On an H100, 4 to 6 MB are best, and at 12 the gain can be gone. */
    private static final int BYTES_AHEAD = 5 << 20;

    /** As many as an H100 runs at once. A nearer thread has already begun its own loads. */
    private static final int LEAST_THREADS_AHEAD = 1 << 18;

    private static final int MAX_DEPTH = 8;

    /**
     * A load whose address moves evenly with the global index.
     *
     * @param index that of its element, as an int
     * @param step how much the index grows for each thread along the axis
     */
    private record Stream(Value load, int word, int bytesPerThread, Value index, int axis, Value step) {}

    private final Procedure kernel;
    private final Map<Integer, Integer> elementBytes;
    private final Sums sums;
    private final Set<Value> varying;
    private final Builder out = new Builder(new Block());
    private final Map<Value, Integer> ranks = new HashMap<>();

    private Prefetching(Procedure kernel, KnownBits known, Map<Integer, Integer> elementBytes) {
        this.kernel = kernel;
        this.elementBytes = elementBytes;
        this.sums = new Sums(known);
        this.varying = Uniformity.varyingInGrid(kernel);
        for (Value value : kernel.parameters()) ranks.put(value, ranks.size());
        for (Value value : kernel.instructions()) ranks.put(value, ranks.size());
    }

    /**
     * Gives whether anything changed.
     *
     * @param elementBytes by the word of each base, which the word of its length follows
     */
    public static boolean run(Procedure kernel, KnownBits known, Map<Integer, Integer> elementBytes) {
        Dominators graph = new Dominators(kernel);
        if (!new Loops(graph).all().isEmpty()) return false;
        Set<Block> returning =
                Reachability.reaching(graph.blocks(), block -> block.terminator() instanceof Terminator.Return);
        // Whether a later load runs may depend on the data.
        Block firstToLoad = null;
        int size = 0;
        int stored = 0;
        for (Block block : graph.blocks()) {
            if (!returning.contains(block)) continue;
            size += block.body().size();
            for (Value value : block.body()) {
                if (value.op() instanceof Op.Call) return false;
                if (firstToLoad == null && value.effects().reads(Space.GLOBAL)) firstToLoad = block;
                if (value.op() instanceof Op.Store store && store.space() == Space.GLOBAL)
                    stored += store.scalar().bytes();
            }
        }
        return firstToLoad != null
                && size <= MAX_INSTRUCTIONS
                && new Prefetching(kernel, known, elementBytes).addTo(firstToLoad, stored);
    }

    private boolean addTo(Block block, int bytesStored) {
        Map<Integer, Stream> streams = new LinkedHashMap<>();
        int end = 0;
        for (Value value : block.body()) {
            Stream stream = value.op() instanceof Op.Load load && load.space() == Space.GLOBAL ? streamOf(value) : null;
            if (stream == null) continue;
            streams.putIfAbsent(stream.word, stream);
            end = block.body().indexOf(value) + 1;
        }
        long bytes = bytesStored;
        for (Stream stream : streams.values()) bytes += stream.bytesPerThread;
        if (streams.isEmpty() || BYTES_AHEAD / bytes < LEAST_THREADS_AHEAD) return false;
        for (Stream stream : streams.values()) prefetch(stream, (int) (BYTES_AHEAD / bytes));
        block.body().addAll(end, out.block().body());
        return true;
    }

    private @Nullable Stream streamOf(Value load) {
        Sum address = sums.of(load.operand(0));
        List<Value> terms = inOrder(address);
        terms.removeIf(term -> !elementBytes.containsKey(kernel.parameters().indexOf(term)));
        if (terms.size() != 1) return null;
        int word = kernel.parameters().indexOf(terms.getFirst());
        int size = elementBytes.getOrDefault(word, 1);
        Value index = out.i32((int) Math.floorDiv(address.constant(), size));
        Value[] steps = {out.i32(0), out.i32(0)};
        for (Value term : inOrder(address)) {
            if (term.equals(terms.getFirst())) continue;
            long weight = address.terms().getOrDefault(term, 0L);
            if (weight % size != 0) return null;
            index = plusTimes(index, term, weight / size);
            for (int axis = 0; axis < steps.length; axis++) {
                Value step = stepOf(term, axis, MAX_DEPTH);
                if (step == null) return null;
                steps[axis] = plusTimes(steps[axis], step, weight / size);
            }
        }
        if (!steps[0].isConstant() || isZero(steps[0])) return null;
        int axis = isZero(steps[1]) ? 0 : 1;
        return new Stream(
                load, word, Math.clamp(Math.abs(steps[0].bits()) * size, 1, BYTES_AHEAD), index, axis, steps[axis]);
    }

    /** So that the same kernel always gets the same code. */
    private List<Value> inOrder(Sum sum) {
        List<Value> terms = new ArrayList<>(sum.terms().keySet());
        terms.sort(Comparator.comparing(term -> ranks.getOrDefault(term, 0)));
        return terms;
    }

    /** How much an integer grows from a thread to the next along an axis, or null if that varies. It need not be exact. */
    private @Nullable Value stepOf(Value value, int axis, int depth) {
        if (depth == 0) return null;
        Sum sum = sums.low(value);
        Value total = out.i32(0);
        for (Value term : inOrder(sum)) {
            Value step = stepOfTerm(term, axis, depth - 1);
            if (step == null) return null;
            total = plusTimes(total, step, sum.terms().getOrDefault(term, 0L));
        }
        return total;
    }

    private @Nullable Value stepOfTerm(Value term, int axis, int depth) {
        if (!varying.contains(term)) return out.i32(0);
        for (int own = 0; own < 2 && term.op() instanceof Op.Bounded; own++) {
            if (UsualVersion.isGlobalIndex(term.operand(0), own)) return out.i32(own == axis ? 1 : 0);
        }
        // A minimum or a maximum keeps an index inside at the edges.
        if (term.op() != Op.Binary.MULTIPLY && term.op() != Op.Binary.MIN && term.op() != Op.Binary.MAX) return null;
        int uniform = varying.contains(term.operand(0)) ? 1 : 0;
        Value step = varying.contains(term.operand(uniform)) ? null : stepOf(term.operand(1 - uniform), axis, depth);
        if (step == null || isZero(step) || term.op() != Op.Binary.MULTIPLY) return step;
        return out.binary(Op.Binary.MULTIPLY, step, out.cast(Type.I32, term.operand(uniform)));
    }

    private static boolean isZero(Value value) {
        return value.isConstant() && value.bits() == 0;
    }

    private Value plusTimes(Value sum, Value term, long weight) {
        return out.binary(
                Op.Binary.ADD, sum, out.binary(Op.Binary.MULTIPLY, out.cast(Type.I32, term), out.i32((int) weight)));
    }

    private Value threadsAlong(int axis) {
        return out.binary(
                Op.Binary.MULTIPLY,
                out.emit(new Op.Position(Coordinate.BLOCK_COUNT, axis), Type.I32),
                out.emit(new Op.Position(Coordinate.BLOCK_SIZE, axis), Type.I32));
    }

    /** Beyond the grid or the bounds, it names the thread's own address, which spares a branch. */
    private void prefetch(Stream stream, int threadsAhead) {
        out.at(stream.load.location());
        Value ahead = out.i32(threadsAhead);
        if (stream.axis == 1) {
            // A shift stands in for the division by the length of a row.
            Value zeros = out.unary(Op.Unary.LEADING_ZEROS, threadsAlong(0));
            ahead = out.binary(
                    Op.Binary.UNSIGNED_SHIFT_RIGHT,
                    ahead,
                    out.binary(Op.Binary.SUBTRACT, out.i32(Integer.SIZE - 1), zeros));
        }
        Value thread = out.binary(Op.Binary.ADD, UsualVersion.globalIndex(out, stream.axis), ahead);
        Value index = out.binary(Op.Binary.ADD, stream.index, out.binary(Op.Binary.MULTIPLY, stream.step, ahead));
        Value length = out.cast(Type.I32, kernel.parameters().get(stream.word + 1));
        Value exists = out.binary(
                Op.Binary.AND,
                out.compare(Op.Compare.UNSIGNED_LESS, thread, threadsAlong(stream.axis)),
                out.compare(Op.Compare.UNSIGNED_LESS, index, length));
        Value offset = out.binary(
                Op.Binary.MULTIPLY,
                out.convert(Op.Convert.ZERO_EXTEND, Type.I64, index),
                out.i64(elementBytes.getOrDefault(stream.word, 1)));
        Value address = out.binary(Op.Binary.ADD, kernel.parameters().get(stream.word), offset);
        out.emit(new Op.Prefetch(), Type.VOID, out.select(exists, address, stream.load.operand(0)));
    }
}

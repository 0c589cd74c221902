package dev.merapi.internal.ir.pass.check;

import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Builder;
import dev.merapi.internal.ir.Dominators;
import dev.merapi.internal.ir.Folding;
import dev.merapi.internal.ir.KnownBits;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Procedure;
import dev.merapi.internal.ir.Sums;
import dev.merapi.internal.ir.Sums.Sum;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.ir.pass.simplify.Logic;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Makes neighbouring addresses of neighbouring int indices. In general {@code (long) (i + 1)} is not {@code (long) i + 1},
 * since the int may wrap. But ints that have passed bounds checks are not negative, so they differ by just what their sums say.
 */
public final class IndexWidening {
    /** Bounds the search for an earlier index, so that the pass takes linear time. */
    private static final int MAX_CANDIDATES = 8;

    /** An int that is not negative in all that {@code block} dominates, and that int as a long. */
    private record Checked(Block block, long constant, Value wide) {}

    private final Dominators graph;
    private final KnownBits known;
    private final Sums sums;
    private final Map<Map<Value, Long>, Deque<Checked>> anchors = new HashMap<>();
    private final Map<Value, Deque<Checked>> derived = new HashMap<>();
    private boolean changed;

    private IndexWidening(Procedure procedure, KnownBits known) {
        this.graph = new Dominators(procedure);
        this.known = known;
        this.sums = new Sums(known);
    }

    /** Gives whether anything changed. */
    public static boolean run(Procedure procedure, KnownBits known) {
        IndexWidening pass = new IndexWidening(procedure, known);
        for (Block block : pass.graph.blocks()) pass.visit(block);
        return pass.changed;
    }

    private void visit(Block block) {
        for (Value value : block.body()) {
            // Checks keep their ints, by which CheckMerging knows them for neighbours.
            if (!(value.op() instanceof Op.Compare)) value.operands().replaceAll(operand -> widened(operand, block));
        }
        Check check = Check.of(block);
        if (check == null || !check.hasTrueLength(known)) return;
        Value index = check.intIndex();
        Block passed = check.pass().target();
        if (index != null && graph.predecessors(passed).size() == 1) note(index, passed);
    }

    private Value widened(Value value, Block at) {
        Checked checked = Logic.isExtension(value) ? find(derived.get(value.operand(0)), at) : null;
        if (checked == null || checked.wide.equals(value)) return value;
        changed = true;
        return checked.wide;
    }

    private void note(Value index, Block passed) {
        Sum sum = sums.of(index);
        if (sum.terms().isEmpty()) return;
        Checked anchor = find(anchors.get(sum.terms()), passed);
        Builder out = new Builder(new Block());
        out.at(index.location());
        if (anchor == null) {
            add(anchors, sum.terms(), new Checked(passed, sum.constant(), out.cast(Type.I64, index)));
        } else {
            // The constants wrap as the ints do.
            long distance = Folding.normalize(Type.I32, sum.constant() - anchor.constant);
            Value wide = out.offset(anchor.wide, distance);
            add(derived, index, new Checked(passed, sum.constant(), wide));
        }
        passed.body().addAll(0, out.block().body());
    }

    private static <K> void add(Map<K, Deque<Checked>> lists, K key, Checked checked) {
        Deque<Checked> list = lists.computeIfAbsent(key, _ -> new ArrayDeque<>());
        if (list.size() == MAX_CANDIDATES) list.removeLast();
        list.addFirst(checked);
    }

    private @Nullable Checked find(@Nullable Deque<Checked> candidates, Block at) {
        if (candidates == null) return null;
        for (Checked candidate : candidates) {
            if (graph.dominates(candidate.block, at)) return candidate;
        }
        return null;
    }
}

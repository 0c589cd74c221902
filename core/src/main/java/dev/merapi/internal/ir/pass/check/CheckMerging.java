package dev.merapi.internal.ir.pass.check;

import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Builder;
import dev.merapi.internal.ir.Dominators;
import dev.merapi.internal.ir.Effects;
import dev.merapi.internal.ir.KnownBits;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Procedure;
import dev.merapi.internal.ir.Sums;
import dev.merapi.internal.ir.Sums.Sum;
import dev.merapi.internal.ir.Terminator;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.kernel.Space;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Turns a run of checks into one branch at the first, so that the loads between them can be in flight together. Of
 * indices that differ by constants, it tests only the least and the greatest. When the one branch fails, the checks are
 * made in their old order, so the fault is the same. No check moves above an effect that the host could see, but for
 * stores that the failing thread makes again on its way.
 */
public final class CheckMerging {
    /** A failing thread needs all of a run's indices, so a very long run would cost registers and compile time. */
    private static final int MAX_RUN = 128;

    private static final int MAX_OFFSET = 1 << 30;

    /** The most instructions that are copied for a failing thread, so that it makes its stores. */
    private static final int MAX_REPLAYED = 600;

    /** The checks of one length whose indices differ by constants. */
    private record Family(Map<Value, Long> terms, boolean ofInts, Value length) {}

    /** The checks of {@code position + index} against one length, where only the index differs and is an int. */
    private record Window(Value position, Value length) {
        static @Nullable Window of(Check check) {
            Value position = check.position();
            return position == null
                    ? null
                    : new Window(position, check.condition().operand(1));
        }
    }

    private final Dominators graph;
    private final KnownBits known;
    private final Sums sums;
    private final boolean pastStores;

    private CheckMerging(Procedure procedure, KnownBits known, boolean pastStores) {
        this.pastStores = pastStores;
        this.graph = new Dominators(procedure);
        this.known = known;
        this.sums = new Sums(known);
    }

    /**
     * Gives whether anything changed.
     *
     * @param pastStores whether checks move above stores to global memory too, which takes more code
     */
    public static boolean run(Procedure procedure, KnownBits known, boolean pastStores) {
        CheckMerging pass = new CheckMerging(procedure, known, pastStores);
        Set<Block> done = new HashSet<>();
        boolean changed = false;
        for (Block first : pass.graph.blocks()) {
            if (done.contains(first)) continue;
            Run run = pass.new Run(first);
            done.addAll(run.blocks);
            if (run.checks.size() > 1) {
                run.merge();
                changed = true;
            }
        }
        return changed;
    }

    private final class Run {
        private final List<Block> blocks = new ArrayList<>();
        private final List<Check> checks = new ArrayList<>();

        /** The values after the first check that could be computed before it. */
        private final Set<Value> early = new HashSet<>();

        private final Set<Value> late = new HashSet<>();

        /** The index of the last block that writes to global memory, or 0. */
        private int lastWriter;

        Run(Block first) {
            Block block = first;
            for (Check check = Check.of(block); check != null && checks.size() < MAX_RUN; check = Check.of(block)) {
                if ((!checks.isEmpty() && !classify(block)) || !isEarly(check)) return;
                if (!checks.isEmpty() && writes(block)) {
                    if (!pastStores || early.size() + late.size() > MAX_REPLAYED) return;
                    lastWriter = blocks.size();
                }
                blocks.add(block);
                checks.add(check);
                block = check.pass().target();
                if (graph.predecessors(block).size() != 1 || !block.parameters().isEmpty()) return;
            }
        }

        /** Sorts a block's values into early and late, and gives whether they have only plain effects. */
        private boolean classify(Block block) {
            for (Value value : block.body()) {
                Effects effects = value.effects();
                if (!effects.isPlain()) return false;

                boolean moves = effects.mayMove() && Collections.disjoint(late, value.operands());
                (moves ? early : late).add(value);
            }
            return true;
        }

        private boolean isEarly(Check check) {
            return !late.contains(check.condition())
                    && check.fail().target().body().isEmpty()
                    && Collections.disjoint(late, check.reported());
        }

        void merge() {
            Builder out = new Builder(blocks.getFirst());
            Recomputation hoisted = new Recomputation(early::contains);
            out.at(checks.getFirst().condition().location());
            Value all = out.bool(true);
            Map<Window, List<Check>> windows = new LinkedHashMap<>();
            for (Check check : decisive()) {
                Window window = check.hasTrueLength(known) ? Window.of(check) : null;
                if (window == null) all = out.binary(Op.Binary.AND, all, passes(check, hoisted, out));
                else windows.computeIfAbsent(window, _ -> new ArrayList<>()).add(check);
            }
            for (List<Check> group : windows.values())
                all = out.binary(Op.Binary.AND, all, allPass(group, hoisted, out));
            out.branch(all, checks.getFirst().pass().target(), oneByOne());
            for (int i = 1; i < blocks.size(); i++)
                blocks.get(i).terminate(new Terminator.Jump(checks.get(i).pass()));
        }

        /** Some of the checks, such that all pass if these do. Between two indices that pass, nothing wraps. */
        private List<Check> decisive() {
            List<Check> kept = new ArrayList<>();
            Map<Family, List<Check>> families = new LinkedHashMap<>();
            for (Check check : checks) {
                if (check.hasTrueLength(known) && Math.abs((double) index(check).constant()) < MAX_OFFSET) {
                    families.computeIfAbsent(
                                    new Family(
                                            index(check).terms(),
                                            check.intIndex() != null,
                                            check.condition().operand(1)),
                                    _ -> new ArrayList<>())
                            .add(check);
                } else {
                    kept.add(check);
                }
            }
            for (List<Check> family : families.values()) {
                family.sort(Comparator.comparingLong(check -> index(check).constant()));
                boolean leastIsImplied =
                        known.isNonNegative(family.getFirst().condition().operand(0));
                if (family.size() > 1 && !leastIsImplied) kept.add(family.getFirst());
                kept.add(family.getLast());
            }
            return kept;
        }

        /** The old checks and the stores between them, for a thread that is certain to fail one. */
        private Block oneByOne() {
            Block first = new Block();
            Builder out = new Builder(first);
            Recomputation again = new Recomputation(value -> early.contains(value) || late.contains(value));
            for (int i = 0; i < checks.size(); i++) {
                Check check = checks.get(i);
                for (Value value : i > 0 && i <= lastWriter ? blocks.get(i).body() : List.<Value>of()) {
                    if (late.contains(value)) again.of(value, out.block().body());
                }
                Terminator.Fault fault =
                        (Terminator.Fault) check.fail().target().terminator();
                List<Value> reported = new ArrayList<>();
                for (Value value : check.reported())
                    reported.add(again.of(value, out.block().body()));
                Block failure = out.block();
                if (i < checks.size() - 1) {
                    Block next = new Block();
                    failure = new Block();
                    out.branch(
                            check.hasTrueLength(known) ? isInside(check, again, out) : passes(check, again, out),
                            next,
                            failure);
                    out.moveTo(next);
                }
                failure.terminate(new Terminator.Fault(fault.exception(), fault.location(), reported));
            }
            return first;
        }
    }

    private static boolean writes(Block block) {
        for (Value value : block.body()) {
            if (value.effects().writes(Space.GLOBAL)) return true;
        }
        return false;
    }

    private static Value passes(Check check, Recomputation here, Builder out) {
        Value condition = here.of(check.condition(), out.block().body());
        return check.passesWhen() ? condition : out.unary(Op.Unary.NOT, condition);
    }

    /** Finding the least and the greatest of a window's ints is cheaper than a 64-bit sum and test for each. */
    private static Value allPass(List<Check> window, Recomputation here, Builder out) {
        List<Value> body = out.block().body();
        Value first = window.getFirst().condition();
        Value position = here.of(first.operand(0).operand(0), body);
        Value length = here.of(first.operand(1), body);
        Value all = out.bool(true);
        if (window.size() == 2)
            return out.binary(Op.Binary.AND, passes(window.getFirst(), here, out), passes(window.getLast(), here, out));
        for (Op.Binary extreme : List.of(Op.Binary.MIN, Op.Binary.MAX)) {
            Value index = here.of(window.getFirst().indexFromPosition(), body);
            for (Check check : window.subList(1, window.size()))
                index = out.binary(extreme, index, here.of(check.indexFromPosition(), body));
            Value sum = out.binary(Op.Binary.ADD, position, out.cast(Type.I64, index));
            all = out.binary(Op.Binary.AND, all, out.compare(Op.Compare.UNSIGNED_LESS, sum, length));
        }
        return all;
    }

    /** A bounds check in other words. Given the same ones, compilers would keep each part of the one branch for later. */
    private static Value isInside(Check check, Recomputation here, Builder out) {
        Value index = here.of(check.condition().operand(0), out.block().body());
        Value excess = out.binary(
                Op.Binary.SUBTRACT,
                index,
                here.of(check.condition().operand(1), out.block().body()));
        Value signs = out.binary(Op.Binary.AND, out.unary(Op.Unary.NOT, index), excess);
        return out.compare(Op.Compare.LESS, signs, out.constant(index.type(), 0));
    }

    private Sum index(Check check) {
        return sums.of(check.index());
    }
}

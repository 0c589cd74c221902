package dev.merapi.internal.ir.pass;

import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Builder;
import dev.merapi.internal.ir.Dominators;
import dev.merapi.internal.ir.KnownBits;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Procedure;
import dev.merapi.internal.ir.Sums;
import dev.merapi.internal.ir.Sums.Sum;
import dev.merapi.internal.ir.Terminator;
import dev.merapi.internal.ir.Value;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * Turns a run of checks with only loads and arithmetic between them into one branch at the first, so that the loads can
 * be in flight together. Of indices that differ by constants, it tests only the least and the greatest. When the one
 * branch fails, the checks are made in their old order, so the fault is the same.
 */
final class CheckMerging {
    /** A failing thread needs all of a run's indices, so a very long run would cost registers and compile time. */
    private static final int MAX_RUN = 128;

    /** The checks of one length whose indices differ by constants. */
    private record Family(Map<Value, Long> terms, Value length) {}

    private final Dominators graph;
    private final KnownBits known;
    private final Sums sums;

    private CheckMerging(Procedure procedure, KnownBits known) {
        this.graph = new Dominators(procedure);
        this.known = known;
        this.sums = new Sums(known);
    }

    /** Gives whether anything changed. */
    static boolean run(Procedure procedure, KnownBits known) {
        CheckMerging pass = new CheckMerging(procedure, known);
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

        /** The values after the first check that could be computed before it, in their order. */
        private final Set<Value> early = new LinkedHashSet<>();

        private final Set<Value> late = new HashSet<>();

        Run(Block first) {
            Block block = first;
            for (Check check = Check.of(block); check != null && checks.size() < MAX_RUN; check = Check.of(block)) {
                if (!checks.isEmpty() && !classify(block)) return;
                if (late.contains(check.condition()) || !isEarly(check.failure())) return;
                blocks.add(block);
                checks.add(check);
                block = check.pass().target();
                if (graph.predecessors(block).size() != 1 || !block.parameters().isEmpty()) return;
            }
        }

        /** Sorts a block's values into early and late, and gives whether a fault could come before them unseen. */
        private boolean classify(Block block) {
            for (Value value : block.body()) {
                if (value.op().hasEffect()) return false;
                boolean moves = value.op().isPure()
                        && !(value.op() instanceof Op.Call)
                        && Collections.disjoint(late, value.operands());
                (moves ? early : late).add(value);
            }
            return true;
        }

        private boolean isEarly(Block failure) {
            for (Value value : failure.body()) {
                if (!value.op().isPure() || !Collections.disjoint(late, value.operands())) return false;
            }
            return Collections.disjoint(late, failure.terminator().operands());
        }

        void merge() {
            Builder out = new Builder(blocks.getFirst());
            Map<Value, Value> copies = new HashMap<>();
            List<Check> kept = decisive();
            copy(early, kept.stream().map(Check::condition).toList(), copies, out.block());
            out.at(checks.getFirst().condition().location());
            Value all = out.bool(true);
            for (Check check : kept) {
                Value condition = copies.getOrDefault(check.condition(), check.condition());
                all = out.binary(
                        Op.Binary.AND, all, check.passesWhen() ? condition : out.unary(Op.Unary.NOT, condition));
            }
            out.branch(all, checks.getFirst().pass().target(), oneByOne());
            for (int i = 1; i < blocks.size(); i++)
                blocks.get(i).terminate(new Terminator.Jump(checks.get(i).pass()));
        }

        /** Some of the checks, such that all pass if these do. */
        private List<Check> decisive() {
            List<Check> kept = new ArrayList<>();
            Map<Family, List<Check>> families = new LinkedHashMap<>();
            for (Check check : checks) {
                if (check.isBounds()
                        && hasTrueLength(check)
                        && Math.abs((double) index(check).constant()) < 1 << 30) {
                    families.computeIfAbsent(
                                    new Family(
                                            index(check).terms(),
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

        /** The old checks, for a thread that is certain to fail one. */
        private Block oneByOne() {
            Block first = new Block();
            Builder out = new Builder(first);
            Map<Value, Value> copies = new HashMap<>();
            for (Check check : checks.subList(0, checks.size() - 1)) {
                copy(early, List.of(check.condition()), copies, out.block());
                Block failure = fail(check, new HashMap<>(copies), new Block());
                Block next = new Block();
                Value condition = copies.getOrDefault(check.condition(), check.condition());
                out.branch(condition, check.passesWhen() ? next : failure, check.passesWhen() ? failure : next);
                out.moveTo(next);
            }
            fail(checks.getLast(), copies, out.block());
            return first;
        }

        private Block fail(Check check, Map<Value, Value> copies, Block target) {
            Set<Value> movable = new LinkedHashSet<>(early);
            movable.addAll(check.failure().body());
            Terminator fault = check.failure().terminator();
            copy(movable, fault.operands(), copies, target);
            target.terminate(fault.map(value -> copies.getOrDefault(value, value), UnaryOperator.identity()));
            return target;
        }
    }

    private Sum index(Check check) {
        return sums.of(check.condition().operand(0));
    }

    /** Between two indices below a length that is not negative, nothing wraps. A reported length never is. */
    private boolean hasTrueLength(Check check) {
        return known.isNonNegative(check.condition().operand(1))
                || check.failure()
                        .terminator()
                        .operands()
                        .equals(check.condition().operands());
    }

    /** Appends to a block copies of those of the ordered {@code movable} values that the roots need and that have none yet. */
    private static void copy(Set<Value> movable, List<Value> roots, Map<Value, Value> copies, Block target) {
        Set<Value> needed = new HashSet<>();
        Deque<Value> open = new ArrayDeque<>(roots);
        while (!open.isEmpty()) {
            Value value = open.pop();
            if (movable.contains(value) && !copies.containsKey(value) && needed.add(value))
                open.addAll(value.operands());
        }
        for (Value value : movable) {
            if (!needed.contains(value)) continue;
            Value[] operands = value.operands().stream()
                    .map(operand -> copies.getOrDefault(operand, operand))
                    .toArray(Value[]::new);
            Value copy = new Value(value.op(), value.type(), value.location(), operands);
            target.body().add(copy);
            copies.put(value, copy);
        }
    }
}

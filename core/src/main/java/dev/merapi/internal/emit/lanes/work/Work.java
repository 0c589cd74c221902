package dev.merapi.internal.emit.lanes.work;

import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Dominators;
import dev.merapi.internal.ir.Edge;
import dev.merapi.internal.ir.Effect;
import dev.merapi.internal.ir.Loops;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Procedure;
import dev.merapi.internal.ir.Reachability;
import dev.merapi.internal.ir.Terminator;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.ir.pass.simplify.Pruning;
import dev.merapi.internal.kernel.AtomicKind;
import dev.merapi.internal.kernel.Space;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * What one lane does, as scalar code: a thread, or a trip of a loop. {@link Op.LaneIndex} is its place in the group, and all that it does
 * not define is the same for the group. Its parameters are what a trip gets from the one before.
 *
 * <p>Its <em>tail</em> is what cannot run in vectors, with all that follows. A lane that gets there waits until the others are through, and
 * then each runs its tail in turn. So faults, exits and whatever depends on the order of threads come out as in the scalar form.
 */
public final class Work {
    public final Procedure code;

    /** An I32 that no block defines. It stands for the number of the group's first lane. */
    public final Value first;

    /** Where a lane ends well. Its parameters go to the next trip. */
    public final Block done = new Block();

    /** The accesses that only this core makes, and the casts of their places. */
    public final Set<Value> local = new HashSet<>();

    public final Set<String> remarks = new LinkedHashSet<>();

    private final Set<Block> tail = new HashSet<>();
    private final Set<Block> doomed = new HashSet<>();

    /** @param last the block whose return is a lane's good end. Any other return, or an abort, ends all lanes after it too */
    public Work(Block entry, Block last, Value first) {
        this.first = first;
        code = Procedure.function("work", List.of(), entry);
        Pruning.run(code);
        List<Value> next = last.terminator().operands();
        for (Value value : next) done.addParameter(value.type());
        done.terminate(new Terminator.Return(List.of()));
        last.terminate(new Terminator.Jump(new Edge(done, next)));
        Loops loops = new Loops(new Dominators(code));
        if (!loops.isReducible()) throw new LaneRefusal("it has a loop with two entries");
        for (Loops.Loop loop : loops.all()) loop.header().funnel(loop.latches());
        doomed.addAll(code.blocks());
        doomed.removeAll(Reachability.reaching(code.blocks(), done::equals));
        tail.addAll(doomed);
        deferOrdered();
    }

    public boolean inTail(Block block) {
        return tail.contains(block);
    }

    /** Whether no lane gets from it to a good end. */
    public boolean isDoomed(Block block) {
        return doomed.contains(block);
    }

    /** Whether a lane that gets there has nothing left to do. */
    public boolean isEnd(Block block) {
        if (block.equals(done)) return done.parameters().isEmpty();
        return block.body().isEmpty()
                && block.terminator() instanceof Terminator.Jump(Edge edge)
                && !isDoomed(block)
                && isEnd(edge.target());
    }

    /** Gives the tail the accesses whose order matters. */
    private void deferOrdered() {
        Set<Value> used = new HashSet<>();
        Set<Value> dependent = new HashSet<>();
        for (Block block : code.blocks()) {
            used.addAll(block.reads());
            for (int i = 0; i < block.body().size(); i++) {
                if (!(block.body().get(i).op() instanceof Op.Independent)) continue;
                dependent.addAll(block.body().subList(i, block.body().size()));
                for (Edge edge : block.terminator().edges())
                    Reachability.from(edge.target(), block).forEach(later -> dependent.addAll(later.body()));
            }
        }
        Map<Space, List<Value>> atomics = new EnumMap<>(Space.class);
        Set<Value> ordered = new HashSet<>();
        for (Block block : code.blocks()) {
            for (Value value : isDoomed(block) ? List.<Value>of() : block.body()) {
                if (value.op() instanceof Op.Fence) ordered.add(value);
                if (value.effects().has(Effect.ATOMIC) && !looksForFault(block, value))
                    atomics.computeIfAbsent(value.effects().reaches().getFirst().space(), _ -> new ArrayList<>())
                            .add(value);
            }
        }
        for (List<Value> all : atomics.values()) {
            if (!all.stream().allMatch(each -> commutes(each, all.getFirst(), used))) ordered.addAll(all);
        }
        defer(ordered::contains, "an atomic, a fence or a printed line depends on the order of the threads");
        defer(
                value -> dependent.contains(value) && !value.effects().reaches().isEmpty(),
                "memory is shared between trips");
    }

    /** Whether it is the compiler's own look at the status, which ends a long loop once another thread has faulted. */
    private boolean looksForFault(Block block, Value value) {
        return value.op() instanceof Op.AtomicLoad
                && value.location() == null
                && block.terminator() instanceof Terminator.Branch branch
                && branch.condition().operands().contains(value)
                && branch.edges().stream().anyMatch(edge -> isDoomed(edge.target()));
    }

    private static boolean commutes(Value atomic, Value other, Set<Value> used) {
        if (!atomic.op().equals(other.op())) return false;
        return atomic.op() instanceof Op.AtomicLoad
                || (atomic.op() instanceof Op.Atomic update
                        && update.kind() != AtomicKind.EXCHANGE
                        && atomic.type().isInteger()
                        && !used.contains(atomic));
    }

    /** Gives the tail all that depends on the trip before. */
    void deferCarried() {
        List<Value> carried = code.parameters();
        if (carried.isEmpty()) return;
        defer(value -> !Collections.disjoint(carried, value.operands()), "a value depends on the trip before");
        for (Block block : code.blocks()) {
            if (!inTail(block)
                    && !Collections.disjoint(carried, block.terminator().operands()))
                split(block, block.body().size());
            for (Edge edge : block.terminator().edges()) {
                if (!Collections.disjoint(carried, edge.arguments()))
                    tail.addAll(Reachability.from(edge.target(), null));
            }
        }
        tail.add(done);
    }

    private void defer(Predicate<Value> test, String reason) {
        for (Block block : code.blocks()) {
            for (int i = 0; i < block.body().size() && !inTail(block); i++) {
                Value value = block.body().get(i);
                if (!test.test(value)) continue;
                remarks.add(LaneRefusal.about(value, reason + ", so what follows runs lane by lane"));
                split(block, i);
            }
        }
    }

    private void split(Block block, int index) {
        Block rest = new Block();
        List<Value> moved = block.body().subList(index, block.body().size());
        rest.body().addAll(moved);
        moved.clear();
        rest.terminate(block.terminator());
        block.terminate(new Terminator.Jump(new Edge(rest)));
        tail.addAll(Reachability.from(rest, null));
    }

    /** Throws unless the tail can run with no other thread. */
    public void checkTail() {
        String why = remarks.isEmpty() ? "" : " (" + remarks.iterator().next() + ")";
        if (inTail(code.entry())) throw new LaneRefusal("no thread ends without a fault");
        for (Block block : tail) {
            for (Value value : block.body()) {
                if (value.effects().converges())
                    throw new LaneRefusal("a barrier or a warp operation follows what must run lane by lane" + why);
            }
        }
    }
}

package dev.merapi.internal.ir.pass.lowering;

import dev.merapi.internal.artifact.Target;
import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Dominators;
import dev.merapi.internal.ir.Edge;
import dev.merapi.internal.ir.Effect;
import dev.merapi.internal.ir.KernelCode;
import dev.merapi.internal.ir.Loops;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Procedure;
import dev.merapi.internal.ir.Reachability;
import dev.merapi.internal.ir.Terminator;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Uniformity;
import dev.merapi.internal.ir.Value;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * For a target on which every thread of a block must reach every barrier and warp operation: finds the barrier that a thread goes on to
 * after it has aborted, so that its whole block can end there. That is the last place which all paths pass before the next collective
 * operation. If it has no barrier, it gets one.
 */
public final class Meetings {
    private final Dominators graph;

    /** The blocks from which a thread can only abort. */
    private final Set<Block> doomed;

    /** Those from which it may come to a collective operation, and the headers of the loops around one. */
    private final Set<Block> leading;

    private final Set<Block> headers = new HashSet<>();
    private final Map<Block, Place> found = new HashMap<>();

    /** Before an instruction, or with null before the terminator. */
    private record Place(Block block, @Nullable Value before) {
        boolean isBarrier() {
            return before != null && before.effects().has(Effect.CONVERGES_BLOCK);
        }
    }

    /**
     * Where aborted threads go.
     *
     * @param barriers for each block whose terminator may leave for a doomed one while others have a collective operation ahead
     */
    public record Plan(Set<Block> doomed, Map<Block, Value> barriers) {
        public static final Plan NONE = new Plan(Set.of(), Map.of());
    }

    private Meetings(Procedure kernel) {
        graph = new Dominators(kernel);
        leading = Reachability.reaching(graph.blocks(), block -> collectiveOf(block) != null);
        doomed = new HashSet<>(graph.blocks());
        doomed.removeAll(leading);
        doomed.removeAll(
                Reachability.reaching(graph.blocks(), block -> block.terminator() instanceof Terminator.Return));
        for (Loops.Loop loop : loopsAroundCollectives(graph)) headers.add(loop.header());
    }

    /** Gives null, and adds no barrier, unless the threads of a block provably stay together. */
    public static @Nullable Plan arrange(KernelCode code) {
        Procedure kernel = code.entry();
        int threads = code.shape().threads();
        boolean wary = code.target().has(Target.Hazard.LOOPED_BARRIERS);
        // A user's kernel may have a data race, and must not hang for it.
        Uniformity.Group group = threads == 0 || wary
                ? Uniformity.Group.WHOLE_BLOCK
                : threads == code.warpSize() ? Uniformity.Group.ONE_WARP : Uniformity.Group.RACE_FREE_BLOCK;
        if (!Uniformity.divergentCollectives(kernel, group).isEmpty()) return null;
        if (wary) return new Meetings(kernel).places().isEmpty() ? Plan.NONE : null;
        funnelLoops(kernel);
        Map<Value, Block> added = new HashMap<>();
        for (Place place : new LinkedHashSet<>(new Meetings(kernel).places().values())) {
            if (place.isBarrier()) continue;
            Value barrier = new Value(new Op.Barrier(), Type.VOID, null);
            List<Value> body = place.block.body();
            body.add(place.before == null ? body.size() : body.indexOf(place.before), barrier);
            added.put(barrier, place.block);
        }
        Meetings settled = new Meetings(kernel);
        Map<Block, Place> places = settled.places();
        if (places.values().stream().allMatch(Place::isBarrier)
                && Uniformity.divergentCollectives(kernel, group).isEmpty()) {
            Map<Block, Value> barriers = new LinkedHashMap<>();
            places.forEach((block, place) -> barriers.put(block, Objects.requireNonNull(place.before)));
            return new Plan(settled.doomed, barriers);
        }
        added.forEach((barrier, block) -> block.body().remove(barrier));
        return null;
    }

    /** One way in and one way back give the threads a place to meet before each trip. */
    private static void funnelLoops(Procedure kernel) {
        Dominators graph = new Dominators(kernel);
        for (Loops.Loop loop : loopsAroundCollectives(graph)) {
            List<Block> entries = new ArrayList<>(graph.predecessors(loop.header()));
            entries.removeAll(loop.latches());
            loop.header().funnel(entries);
            loop.header().funnel(loop.latches());
        }
    }

    private static List<Loops.Loop> loopsAroundCollectives(Dominators graph) {
        return new Loops(graph)
                .all().stream()
                        .filter(loop -> loop.blocks().stream().anyMatch(block -> collectiveOf(block) != null))
                        .toList();
    }

    private static @Nullable Value collectiveOf(Block block) {
        for (Value value : block.body()) {
            if (value.effects().converges()) return value;
        }
        return null;
    }

    private Map<Block, Place> places() {
        Map<Block, Place> places = new LinkedHashMap<>();
        for (Block block : graph.blocks().reversed()) {
            List<Block> next =
                    block.terminator().edges().stream().map(Edge::target).toList();
            if (Collections.disjoint(doomed, next) || Collections.disjoint(leading, next)) continue;
            found.put(block, after(block));
            places.put(block, found.get(block));
        }
        return places;
    }

    /** Follows all paths at once until each has stopped, the one that is furthest behind first. They all pass a block that is the only one left. */
    private Place after(Block start) {
        NavigableSet<Block> going = new TreeSet<>(Comparator.comparingInt(graph::rank));
        List<Block> stopped = new ArrayList<>();
        Set<Block> seen = new HashSet<>();
        Place last = new Place(start, null);
        for (Block block = start; ; ) {
            for (Edge edge : block.terminator().edges()) {
                Block next = edge.target();
                if (!doomed.contains(next) && seen.add(next)) (stops(next) ? stopped : going).add(next);
            }
            if (going.isEmpty())
                return stopped.size() == 1 ? new Place(stopped.getFirst(), collectiveOf(stopped.getFirst())) : last;
            block = going.removeFirst();
            if (!going.isEmpty() || !stopped.isEmpty()) continue;
            Place known = found.get(block);
            if (known != null) return known;
            last = new Place(block, null);
        }
    }

    /** A jump into a loop, or back in it, would not come to the same trip as the other threads. */
    private boolean stops(Block block) {
        return !leading.contains(block)
                || collectiveOf(block) != null
                || block.terminator().edges().stream().anyMatch(edge -> headers.contains(edge.target()));
    }
}

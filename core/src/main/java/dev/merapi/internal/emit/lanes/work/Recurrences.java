package dev.merapi.internal.emit.lanes.work;

import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Builder;
import dev.merapi.internal.ir.Dominators;
import dev.merapi.internal.ir.Edge;
import dev.merapi.internal.ir.Loops;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Reachability;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Finds the values that pass from trip to trip, and yet need not be computed in order. */
public final class Recurrences {
    public sealed interface Kind {}

    /** Each lane has a total of its own, since neither order nor grouping changes the result. */
    public record Total(Op.Binary op) implements Kind {}

    /** It counts the trips that pass a block, and is read only there: a filter's next place. A trip hands on whether it has passed. */
    public record Count() implements Kind {}

    /** A total that each trip reads, as in a scan. A trip hands on its own, and the next group starts from the last lane's. */
    public record Running() implements Kind {}

    /** Only the tail can have it. */
    public record Serial() implements Kind {}

    /** @param user an instruction or a parameter, or null for a terminator */
    private record Use(Block block, @Nullable Value user) {}

    private final Work work;
    private final Dominators graph;
    private final Map<Value, List<Use>> uses = new HashMap<>();
    private final Map<Value, Block> homes = new HashMap<>();
    private final List<Runnable> rewrites = new ArrayList<>();

    private Recurrences(Work work) {
        this.work = work;
        graph = new Dominators(work.code);
        for (Block block : graph.blocks()) {
            for (Value parameter : block.parameters()) homes.put(parameter, block);
            for (Value value : block.body()) {
                homes.put(value, block);
                for (Value operand : value.operands()) usesOf(operand).add(new Use(block, value));
            }
            for (Value operand : block.terminator().operands()) usesOf(operand).add(new Use(block, null));
            for (Edge edge : block.terminator().edges()) {
                for (int i = 0; i < edge.arguments().size(); i++)
                    usesOf(edge.arguments().get(i))
                            .add(new Use(block, edge.target().parameters().get(i)));
            }
        }
    }

    /** Gives the kind of each of the work's parameters, and rewrites it to suit. If one is serial, all are. */
    public static List<Kind> of(Work work) {
        Recurrences analysis = new Recurrences(work);
        List<Value> carried = work.code.parameters();
        List<Kind> kinds = new ArrayList<>();
        for (int i = 0; i < carried.size() && !work.inTail(work.done); i++) {
            Value next = work.done.parameters().get(i);
            Kind kind = analysis.total(carried.get(i), next);
            if (kind == null) kind = analysis.count(carried.get(i), next);
            if (kind == null) kind = analysis.running(carried.get(i), next);
            if (kind != null) kinds.add(kind);
        }
        if (kinds.size() < carried.size()) {
            work.deferCarried();
            return Collections.nCopies(carried.size(), new Serial());
        }
        analysis.rewrites.forEach(Runnable::run);
        return kinds;
    }

    private List<Use> usesOf(Value value) {
        return uses.computeIfAbsent(value, _ -> new ArrayList<>());
    }

    private Block homeOf(Value value) {
        return Objects.requireNonNull(homes.get(value));
    }

    private List<Value> sourcesOf(Value parameter) {
        Block home = homeOf(parameter);
        List<Value> sources = new ArrayList<>();
        for (Block source : graph.predecessors(home)) {
            for (Edge edge : source.terminator().edges()) {
                if (edge.target().equals(home))
                    sources.add(edge.arguments().get(home.parameters().indexOf(parameter)));
            }
        }
        return sources;
    }

    private @Nullable Kind total(Value first, Value last) {
        Set<Value> chain = new LinkedHashSet<>(List.of(first));
        Deque<Value> open = new ArrayDeque<>(chain);
        while (!open.isEmpty()) {
            for (Use use : usesOf(open.pop())) {
                Value user = use.user();
                if (user == null || work.inTail(homeOf(user)) || (homeOf(user).equals(work.done) && !user.equals(last)))
                    return null;
                if (chain.add(user)) open.add(user);
            }
        }
        Set<Op> ops = new HashSet<>();
        for (Value link : chain) {
            boolean fits = switch (link.op()) {
                case Op.Parameter _ -> chain.containsAll(sourcesOf(link));
                case Op.Select _ -> chain.containsAll(link.operands().subList(1, 3));
                case Op.Binary _ -> chain.contains(link.operand(0)) != chain.contains(link.operand(1));
                default -> false;
            };
            if (!fits) return null;
            if (link.op() instanceof Op.Binary) ops.add(link.op());
        }
        return chain.contains(last) && ops.size() == 1 && isExact(ops.iterator().next(), first.type())
                ? new Total((Op.Binary) ops.iterator().next())
                : null;
    }

    /** Whether neither order nor grouping changes a total. */
    private static boolean isExact(Op op, Type type) {
        if (type.isFloat()) return op == Op.Binary.MIN || op == Op.Binary.MAX;
        return type.isInteger() && op instanceof Op.Binary binary && binary.commutes();
    }

    /** Every trip takes its one step in a block that is in no loop, and reads the total only there. Nothing else passes between trips. */
    private @Nullable Kind running(Value first, Value last) {
        Value step = sourcesOf(last).getFirst();
        if (sourcesOf(last).size() != 1 || work.code.parameters().size() != 1 || !isExact(step.op(), first.type()))
            return null;
        int own = step.operands().indexOf(first);
        Block home = homes.get(step);
        if (own < 0 || home == null || new Loops(graph).innermost(home) != null) return null;
        Value term = step.operand(1 - own);
        if (term.equals(first)) return null;
        int start = home.body().indexOf(term) + 1;
        for (Use use : usesOf(first)) {
            if (!use.block().equals(home)
                    || (home.body().contains(use.user()) && home.body().indexOf(use.user()) < start)) return null;
        }
        rewrites.add(() -> {
            Op.Binary op = (Op.Binary) step.op();
            Value before = new Value(new Op.Prefix(op, false), first.type(), null, first, term);
            Value with = new Value(new Op.Prefix(op, true), first.type(), null, first, term);
            for (Block block : graph.blocks())
                block.replaceReads(value -> value.equals(first) ? before : value.equals(step) ? with : value);
            home.body().remove(step);
            home.body().addAll(start, List.of(before, with));
        });
        return new Running();
    }

    private @Nullable Kind count(Value first, Value last) {
        Value merged = sourcesOf(last).getFirst();
        if (follows(merged, first)) {
            rewrites.add(() -> {
                rank(first, work.code.entry());
                retype(last, source -> new Builder(source).bool(true));
            });
            return new Count();
        }
        if (!(merged.op() instanceof Op.Parameter)
                || sourcesOf(last).size() != 1
                || usesOf(merged).size() != 1
                || !homes.containsKey(merged)) return null;
        List<Value> sources = sourcesOf(merged);
        Value step = sources.stream()
                .filter(source -> !source.equals(first))
                .findFirst()
                .orElse(first);
        if (!follows(step, first) || !List.of(first, step).containsAll(sources)) return null;
        Block counted = homeOf(step);
        Set<Block> later = Reachability.from(counted, null);
        if (new Loops(graph).innermost(counted) != null) return null;
        for (Use use : usesOf(first)) {
            if (merged.equals(use.user()) ? later.contains(use.block()) : !graph.dominates(counted, use.block()))
                return null;
        }
        rewrites.add(() -> {
            rank(first, counted);
            Value passed = retype(merged, source -> new Builder(source).bool(graph.dominates(counted, source)));
            retype(last, _ -> passed);
        });
        return new Count();
    }

    private static boolean follows(Value next, Value value) {
        return next.op() == Op.Binary.ADD
                && next.type().isInteger()
                && next.operand(0).equals(value)
                && next.operand(1).isConstant()
                && next.operand(1).bits() == 1;
    }

    /** From a block on, each lane reads the count with the lower lanes that are there. */
    private void rank(Value first, Block counted) {
        Builder head = new Builder(new Block());
        Value ranked = head.binary(Op.Binary.ADD, first, head.emit(Op.Across.RANK, first.type()));
        for (Block block : graph.blocks()) {
            if (graph.dominates(counted, block)) block.replaceReads(value -> value.equals(first) ? ranked : value);
        }
        counted.body().addAll(0, head.block().body());
    }

    /** Puts a BOOL in a parameter's place. */
    private Value retype(Value parameter, Function<Block, Value> argument) {
        Block home = homeOf(parameter);
        int index = home.parameters().indexOf(parameter);
        home.parameters().set(index, new Value(new Op.Parameter(), Type.BOOL, null));
        for (Block source : graph.predecessors(home)) {
            source.replaceEdges(edge -> {
                if (!edge.target().equals(home)) return edge;
                List<Value> arguments = new ArrayList<>(edge.arguments());
                arguments.set(index, argument.apply(source));
                return new Edge(home, arguments);
            });
        }
        return home.parameters().get(index);
    }
}

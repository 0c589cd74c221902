package dev.merapi.internal.bytecode.function;

import dev.merapi.internal.bytecode.interpret.Compilation;
import dev.merapi.internal.bytecode.interpret.Join;
import dev.merapi.internal.bytecode.interpret.PathEnd;
import dev.merapi.internal.bytecode.interpret.Unwinding;
import dev.merapi.internal.bytecode.value.Datum;
import dev.merapi.internal.bytecode.value.Datum.Cell;
import dev.merapi.internal.bytecode.value.Datum.Composite;
import dev.merapi.internal.bytecode.value.Output;
import dev.merapi.internal.bytecode.value.State;
import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.report.Location;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The ways out of a method whose code several calls share: it returns, or throws what a caller catches. Either way it hands back
 * numbers, of which each caller makes its own copy of the result and of the cells that it has lent.
 */
final class Exits {
    /** The paths that leave in one way, each with its result or its exception as the only local. */
    private final class Way {
        private final List<State> paths = new ArrayList<>();
        private @Nullable Join join;
        private boolean compact;

        void add(Datum datum) {
            // The block may be a loop's header, which a later attempt fills again.
            Block own = new Block();
            out.jump(own);
            State path = compilation.state.enter(1, 0, own);
            path.slots[0] = datum;
            paths.add(path);
        }

        /** Gives whether the earlier paths' shape has covered these. */
        boolean connect(int start) {
            if (paths.isEmpty()) return true;
            for (State path : paths) {
                path.collect(pinned);
                ownArrays |= Copying.survey(compilation, path).youngest > start;
            }
            Join known = join;
            if (known == null) {
                join = Join.detached(compilation, paths.getFirst(), pinned);
                join.connectAll(paths);
                return false;
            }
            int changes = known.changes();
            int cells = known.cellCount();
            if (compact) known.compact(paths);
            known.connectAll(paths);
            compact |= known.cellCount() > cells;
            return known.changes() == changes;
        }

        List<Value> parameters() {
            return join == null ? List.of() : join.shape().block.parameters();
        }
    }

    /** The classes of exception that some caller catches. */
    private final Set<Class<?>> caught;

    private final Compilation compilation;
    private final Output out;
    private final int pinned;
    private final Way returned = new Way();
    private final Way thrown = new Way();
    private List<Unwinding.Site> throwers = List.of();
    private boolean ownArrays;

    /** All the cells that the method starts with must exist by now. */
    Exits(Compilation compilation, Set<Class<?>> caught) {
        this.compilation = compilation;
        this.out = compilation.out;
        this.caught = caught;
        this.pinned = compilation.nextSerial();
    }

    /** Whether an array that the method has made may come out of it. */
    boolean hasOwnArrays() {
        return ownArrays;
    }

    /**
     * Interprets the method away from the current path, which stays as it is.
     *
     * @return whether it leaves only in ways that were known before
     */
    boolean interpret(State entry, @Nullable Location site, Supplier<Datum> method) {
        return compilation.apart(entry, site, new Unwinding.Boundary(caught, thrown::add), () -> leave(method));
    }

    private boolean leave(Supplier<Datum> method) {
        int start = compilation.nextSerial();
        int mark = compilation.unwinding.mark();
        returned.paths.clear();
        thrown.paths.clear();
        try {
            returned.add(method.get());
        } catch (PathEnd end) {
            // No path returns, or none yet.
        }
        throwers = compilation.unwinding.caughtSince(mark);
        boolean hadOwnArrays = ownArrays;
        boolean returnsAsBefore = returned.connect(start);
        return thrown.connect(start) && returnsAsBefore && ownArrays == hadOwnArrays;
    }

    /** Whether any path comes back to the caller. */
    boolean exist() {
        return returned.join != null || thrown.join != null;
    }

    private boolean hasBothWays() {
        return returned.join != null && thrown.join != null;
    }

    /** Of the numbers that a caller gets: those of a return, those of a throw, and if there are both, whether it is a throw. */
    List<Type> results() {
        List<Type> types = new ArrayList<>();
        for (Value value : returned.parameters()) types.add(value.type());
        for (Value value : thrown.parameters()) types.add(value.type());
        if (hasBothWays()) types.add(Type.BOOL);
        return types;
    }

    /** A new block whose parameters are the {@link #results}. */
    Block newLanding() {
        Block landing = new Block();
        for (Type type : results()) landing.addParameter(type);
        return landing;
    }

    /** Leads all ways to one block that returns the {@link #results}, and gives that. */
    Block close() {
        Block end = newLanding();
        Block current = out.block();
        for (Way way : List.of(returned, thrown)) {
            if (way.join == null) continue;
            List<Value> results = new ArrayList<>();
            for (Way each : List.of(returned, thrown)) {
                for (Value value : each.parameters())
                    results.add(each.equals(way) ? value : out.constant(value.type(), 0));
            }
            if (hasBothWays()) results.add(out.bool(way.equals(thrown)));
            out.moveTo(way.join.shape().block);
            out.jump(end, results.toArray(Value[]::new));
        }
        out.moveTo(end);
        out.returns(end.parameters().toArray(Value[]::new));
        out.moveTo(current);
        return end;
    }

    /**
     * Goes on after a call, and gives its result.
     *
     * @param lent for each of the method's first cells, the caller's cell that it stands for
     * @param arrays makes, for each way, what gives the caller's reference to a local array that comes out
     */
    Datum resume(List<Value> results, Map<Cell, Cell> lent, Supplier<UnaryOperator<Composite>> arrays) {
        int split = returned.parameters().size();
        State caller = compilation.state;
        if (thrown.join != null) {
            Block normal = new Block();
            if (hasBothWays()) {
                Block failed = new Block();
                out.split(results.getLast(), failed, normal);
                out.moveTo(failed);
            }
            compilation.state = caller.enter(0, 0, out.block());
            compilation.unwinding.passOn(
                    takeOver(thrown.join, results.subList(split, results.size()), lent, arrays.get()), throwers);
            compilation.state = caller;
            out.moveTo(normal);
        }
        if (returned.join == null) throw new PathEnd();
        return takeOver(returned.join, results, lent, arrays.get());
    }

    private Datum takeOver(Join way, List<Value> results, Map<Cell, Cell> lent, UnaryOperator<Composite> arrays) {
        State end = way.shape();
        Map<Value, Value> given = new HashMap<>();
        for (Value parameter : end.block.parameters()) given.put(parameter, results.get(given.size()));
        Copying copying = new Copying(compilation, end.heap, lent, value -> given.getOrDefault(value, value), arrays);
        for (Cell cell : lent.keySet()) {
            if (end.heap.containsKey(cell)) copying.copy(cell);
        }
        Datum result = copying.copy(end.locals()[0]);
        Map<Cell, Datum[]> heap = new LinkedHashMap<>(compilation.state.heap);
        heap.putAll(copying.heap);
        compilation.state.heap = heap;
        return result;
    }
}

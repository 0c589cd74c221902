package dev.merapi.internal.ir.pass.lowering;

import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Builder;
import dev.merapi.internal.ir.CallGraph;
import dev.merapi.internal.ir.Effect;
import dev.merapi.internal.ir.KernelCode;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Procedure;
import dev.merapi.internal.ir.Terminator;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.ir.pass.simplify.Substitution;
import dev.merapi.internal.report.Location;
import dev.merapi.internal.report.Message;
import dev.merapi.internal.report.Reports;
import dev.merapi.internal.report.StatusBlock;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Lowers faults and printing to stores into the {@link StatusBlock}. The kernel gains a last argument, its tag.
 *
 * <p>A function that may fault gains results: the number of the site, or 0, and its values. The caller adds an offset for
 * the call and faults in turn, so the number that the kernel reports names the whole chain of calls. A function that
 * prints or looks for others' faults gains the status block and the tag as its last arguments.
 */
public final class ReportLowering {
    /** Chains of calls can be exponentially many. Beyond this number, a stack trace ends at the function. */
    private static final int MAX_TRACED_SITES = 10_000;

    /** A function leaves a waiting loop by a fault, which is never the first and so never reported. */
    private static final Message OUTWAITED = Message.exception(IllegalStateException.class);

    private record Route(Procedure callee, @Nullable Location call) {}

    /** The faults of a procedure. Those that call each other share them, so a trace leaves the recursive calls out. */
    private static final class Faults {
        final List<Reports.Site> sites = new ArrayList<>();
        final Map<Route, Integer> offsets = new HashMap<>();
        boolean possible;
        int values;
    }

    private final Map<Procedure, Faults> faults = new HashMap<>();
    private final List<Reports.Site> prints = new ArrayList<>();

    private ReportLowering() {}

    /** Gives what each site means. */
    public static Reports lower(KernelCode code) {
        Procedure kernel = code.entry();
        CallGraph graph = new CallGraph(kernel);
        boolean calls = !graph.calleesOf(kernel).isEmpty();
        WaitingLoops.Found loops = new WaitingLoops.Found(false, false);
        for (Procedure function : graph.procedures()) {
            if (function.isKernel()) continue;
            loops = loops.or(WaitingLoops.guard(
                    function,
                    true,
                    out -> out.emit(new Op.Faulted(), Type.BOOL),
                    new Terminator.Fault(OUTWAITED, null, List.of())));
        }
        if (calls) graph.deriveEffects();
        ReportLowering lowering = new ReportLowering();
        kernel.entry().addParameter(Type.I32);
        for (List<Procedure> cycle : graph.cycles()) lowering.lower(cycle);
        List<Reports.Site> sites = lowering.faultsOf(kernel).sites;
        loops = loops.or(
                WaitingLoops.guard(kernel, !sites.isEmpty(), statusOf(kernel)::isClaimed, new Terminator.Abort()));
        Shelters.lower(kernel);
        if (calls) graph.deriveEffects();
        return new Reports(List.copyOf(sites), List.copyOf(lowering.prints), loops.polls(), loops.open());
    }

    private static StatusWriter statusOf(Procedure procedure) {
        List<Value> parameters = procedure.parameters();
        return new StatusWriter(parameters.get(procedure.isKernel() ? 0 : parameters.size() - 2), parameters.getLast());
    }

    private Faults faultsOf(Procedure procedure) {
        return Objects.requireNonNull(faults.get(procedure));
    }

    private void lower(List<Procedure> cycle) {
        Faults shared = new Faults();
        for (Procedure procedure : cycle) faults.put(procedure, shared);
        for (Procedure procedure : cycle) measure(procedure, shared);
        if (shared.values > StatusBlock.MAX_FAULT_VALUES)
            throw new IllegalArgumentException("a fault has " + shared.values + " values");
        for (Procedure procedure : cycle) {
            if (!procedure.isKernel()) extendSignature(procedure, shared);
        }
        for (Procedure procedure : cycle) new Body(procedure).lower();
    }

    private void measure(Procedure procedure, Faults own) {
        for (Block block : procedure.blocks()) {
            for (Value value : block.body()) {
                if (!(value.op() instanceof Op.Call(Procedure callee))) continue;
                own.possible |= faultsOf(callee).possible;
                own.values = Math.max(own.values, faultsOf(callee).values);
            }
            if (block.terminator() instanceof Terminator.Fault fault) {
                own.possible = true;
                own.values = Math.max(own.values, fault.values().size());
            }
        }
    }

    private static void extendSignature(Procedure function, Faults own) {
        if (function.effects().has(Effect.REPORTS)) {
            function.entry().addParameter(Type.I64);
            function.entry().addParameter(Type.I32);
        }
        if (!own.possible) return;
        List<Type> results = new ArrayList<>(function.results());
        results.add(Type.I32);
        results.addAll(Collections.nCopies(own.values, Type.I64));
        function.replaceResults(results);
    }

    /** The lowering of one procedure, whose signature and whose callees' are final. */
    private final class Body {
        private final Procedure procedure;
        private final Faults own;
        private final Substitution replaced = new Substitution();
        private final Map<Value, List<Value>> resultsOfCalls = new HashMap<>();
        private final Map<@Nullable Block, Block> exits = new HashMap<>();
        private @Nullable Block shelter;

        Body(Procedure procedure) {
            this.procedure = procedure;
            this.own = faultsOf(procedure);
        }

        void lower() {
            Shelters shelters = new Shelters(procedure);
            for (Block block : procedure.blocks()) {
                shelter = shelters.of(block);
                Terminator end = block.terminator();
                List<Value> body = List.copyOf(block.body());
                block.body().clear();
                Builder out = new Builder(block);
                for (Value value : body) lower(out, value);
                lower(out, end);
            }
            replaced.applyTo(procedure.blocks());
        }

        private void lower(Builder out, Value value) {
            if (value.op() instanceof Op.Print print) {
                prints.add(new Reports.Site(print.text(), null, value.operands().size()));
                statusOf(procedure).print(out, prints.size(), value.operands());
            } else if (value.op() instanceof Op.Faulted) {
                replaced.replace(value, statusOf(procedure).isClaimed(out));
            } else if (value.op() instanceof Op.Call(Procedure callee)) {
                call(out, callee, value);
            } else if (value.op() instanceof Op.Result(int index) && resultsOfCalls.containsKey(value.operand(0))) {
                replaced.replace(
                        value,
                        Objects.requireNonNull(resultsOfCalls.get(value.operand(0)))
                                .get(index));
            } else {
                out.block().body().add(value);
            }
        }

        private void lower(Builder out, Terminator end) {
            if (end instanceof Terminator.Fault fault) {
                own.sites.add(new Reports.Site(
                        fault.exception(), fault.location(), fault.values().size()));
                Value site = out.i32(own.sites.size());
                List<Value> words = new ArrayList<>();
                for (Value value : fault.values()) words.add(StatusWriter.word(out, value));
                fail(out, site, words);
            } else if (end instanceof Terminator.Return(List<Value> results)) {
                List<Value> all = new ArrayList<>(results);
                for (Type added : procedure
                        .results()
                        .subList(results.size(), procedure.results().size())) all.add(out.constant(added, 0));
                out.block().terminate(new Terminator.Return(all));
            } else {
                out.block().terminate(end);
            }
        }

        private void call(Builder out, Procedure callee, Value call) {
            List<Value> arguments = new ArrayList<>(call.operands());
            if (callee.effects().has(Effect.REPORTS)) {
                arguments.add(statusOf(procedure).status());
                arguments.add(statusOf(procedure).tag());
            }
            out.at(call.location());
            List<Value> results = out.call(callee, arguments.toArray(Value[]::new));
            out.at(null);
            if (call.type() == Type.TUPLE) resultsOfCalls.put(call, results);
            else if (call.type() != Type.VOID) replaced.replace(call, results.getFirst());
            Faults theirs = faultsOf(callee);
            if (!theirs.possible) return;
            int first = results.size() - theirs.values;
            Value site = results.get(first - 1);
            Block failed = new Block();
            Block passed = new Block();
            out.branch(out.compare(Op.Compare.EQUAL, site, out.i32(0)), passed, failed);
            out.moveTo(failed);
            fail(out, out.offset(site, offsetOf(callee, call.location())), results.subList(first, results.size()));
            out.moveTo(passed);
        }

        /** Where the callee's sites lie among this procedure's, as seen through one call. */
        private int offsetOf(Procedure callee, @Nullable Location call) {
            Faults theirs = faultsOf(callee);
            if (theirs.equals(own)) return 0;
            Route route = new Route(callee, own.sites.size() + theirs.sites.size() > MAX_TRACED_SITES ? null : call);
            return own.offsets.computeIfAbsent(route, _ -> {
                int offset = own.sites.size();
                for (Reports.Site site : theirs.sites)
                    own.sites.add(new Reports.Site(
                            site.message(), Location.join(site.location(), route.call), site.values()));
                return offset;
            });
        }

        /** All sites jump to one block, or to that of their shelter, so each costs only a few moves. */
        private void fail(Builder out, Value site, List<Value> words) {
            Block exit = exits.computeIfAbsent(
                    shelter, _ -> procedure.isKernel() ? statusOf(procedure).reporter(own.values) : failingReturn());
            Value[] arguments = new Value[1 + own.values];
            arguments[0] = site;
            for (int i = 0; i < own.values; i++) arguments[1 + i] = i < words.size() ? words.get(i) : out.i64(0);
            out.jump(exit, arguments);
        }

        private Block failingReturn() {
            Builder out = new Builder(new Block());
            List<Type> types = procedure.results();
            Value[] results = new Value[types.size()];
            for (int i = 0; i < results.length; i++) {
                boolean added = i >= results.length - 1 - own.values;
                results[i] = added ? out.block().addParameter(types.get(i)) : out.constant(types.get(i), 0);
            }
            out.returns(results);
            return out.block();
        }
    }
}

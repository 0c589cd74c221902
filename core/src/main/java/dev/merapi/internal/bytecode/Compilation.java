package dev.merapi.internal.bytecode;

import dev.merapi.error.ComputeException;
import dev.merapi.error.ErrorCode;
import dev.merapi.internal.bytecode.Datum.*;
import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Terminator;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.kernel.Intrinsics;
import dev.merapi.internal.report.Location;
import dev.merapi.internal.report.Maker;
import dev.merapi.internal.report.Message;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One run of the abstract interpreter: the path that it is on, and the ways to split, join and end paths. An operation
 * that gives a Java value gives {@link Null#NULL} for void, and throws {@link PathEnd} if it cannot complete.
 */
final class Compilation {
    /** The most work for one kernel: about one unit for each instruction of each inlined call. */
    static final int MAX_STEPS = 2_000_000;

    /**
     * @param warpSize what {@link Intrinsics#warpSize} gives
     * @param giveUp null in a kernel. In library code nothing is checked, and a throw jumps to this block with zero.
     */
    record Settings(
            int warpSize, boolean boundsChecks, @Nullable Block giveUp) {}

    final Output out;
    final Settings settings;
    final Captures captures;
    final Procedures procedures;
    final Identities identities;
    final Reservations reservations = new Reservations(this);
    final Instances instances = new Instances(this);
    final Fields fields = new Fields(this);
    final ArrayAccess arrays = new ArrayAccess(this);
    final Elements elements = new Elements(this);
    final Messages messages = new Messages(this);
    final Calls calls = new Calls(this);

    State state;
    /** Whether the code runs as the accessor of a record pattern, which wraps what it throws. */
    boolean inPattern;

    /** How many loops the code is in, those of its callers included. */
    int loops;
    /** Set only while a function that always faults is asked for its type. */
    @Nullable
    StandIns standIns;

    private final Block start;
    private int serial;
    private int steps;

    Compilation(Block prologue, Settings settings, Procedures procedures) {
        this.out = new Output(prologue);
        this.settings = settings;
        this.procedures = procedures;
        this.captures = new Captures(out);
        this.identities = new Identities(this);
        this.start = out.block();
        this.state = new State(0, 0, start);
    }

    /** Runs the outermost call, and gives null if it never returns. Refusals get their place here. */
    @Nullable
    Datum run(Supplier<Datum> call) {
        try {
            Datum result = attempts(call);
            reservations.refuseAliases(start, result == null ? new Block() : out.block());
            return result;
        } catch (Refusal refusal) {
            throw refusal.at(out.location());
        } catch (ComputeException e) {
            if (out.location() == null && e.code() != ErrorCode.UNSUPPORTED_CODE) throw e;
            throw Refusal.explain(e.code(), String.valueOf(e.getMessage()), out.location());
        } catch (StackOverflowError e) {
            throw new Refusal("calls or objects nest too deeply for this thread's stack", "flatten them")
                    .at(out.location());
        }
    }

    /** All attempts share their captures, so what is read next still depends only on what has been read. */
    private @Nullable Datum attempts(Supplier<Datum> call) {
        Location caller = out.location();
        while (true) {
            start.body().clear();
            resume(new State(0, 0, start));
            out.at(caller);
            arrays.carried.clear();
            inPattern = false;
            loops = 0;
            steps = 0;
            identities.begin();
            try {
                return call.get();
            } catch (PathEnd end) {
                return null;
            } catch (Identities.Untracked untracked) {
                // The class is tracked from now on.
            }
        }
    }

    /** Numbers allocations and joins in the order in which the interpreter meets them. */
    int nextSerial() {
        return ++serial;
    }

    void spend() {
        spend(1);
    }

    void spend(int work) {
        steps += work;
        if (steps > MAX_STEPS) {
            throw new Refusal(
                    "the kernel is too large: with its calls inlined it passes the limit of " + MAX_STEPS
                            + " instructions",
                    "call large methods from a loop, or split the work into several kernels");
        }
    }

    void resume(State path) {
        state = path;
        out.moveTo(path.block);
    }

    /** Suspends the path with nothing but a result, for {@link #rejoin}. */
    State leave(Datum result) {
        State end = state.enter(0, 2, out.block());
        end.push(result);
        return end;
    }

    /** Goes on in {@code outer} after the paths that were started from it, and gives their merged result. */
    Datum rejoin(State outer, List<State> ends, int pinned) {
        if (ends.isEmpty()) throw new PathEnd();
        State end = Join.of(this, ends, pinned);
        // A join has done this for its paths, but a single path needs no join.
        if (ends.size() == 1) end.collect(pinned);
        outer.heap = end.heap;
        outer.facts = end.facts;
        outer.block = end.block;
        resume(outer);
        return end.pop();
    }

    /** Runs the action for the first condition that holds. One of them does, so the last is not tested. */
    Datum cases(Value[] conditions, IntFunction<Datum> action) {
        int last = conditions.length - 1;
        while (last > 0 && Output.isFalse(conditions[last])) last--;
        State outer = state;
        int pinned = nextSerial();
        List<State> ends = new ArrayList<>();
        for (int i = 0; i <= last; i++) {
            if (i < last && Output.isFalse(conditions[i])) continue;
            if (Output.isTrue(conditions[i])) last = i;
            Block rest = new Block();
            if (i < last) {
                Block chosen = new Block();
                out.split(conditions[i], chosen, rest);
                out.moveTo(chosen);
            }
            state = outer.enter(0, 0, out.block());
            try {
                ends.add(leave(action.apply(i)));
            } catch (PathEnd end) {
                // This case faults; the others go on.
            }
            out.moveTo(rest);
        }
        return rejoin(outer, ends, pinned);
    }

    Datum either(Value condition, Supplier<Datum> ifTrue, Supplier<Datum> ifFalse) {
        return cases(new Value[] {condition, out.bool(true)}, i -> i == 0 ? ifTrue.get() : ifFalse.get());
    }

    /** Checks for null, and runs the action for whichever object the reference is. */
    Datum each(Datum reference, UnaryOperator<Datum> action) {
        Datum object = nonNull(reference);
        if (!(object instanceof Choice choice)) return action.apply(object);
        return cases(choice.conditions, i -> action.apply(choice.options[i]));
    }

    Datum nonNull(Datum reference) {
        if (reference != Null.NULL && !(reference instanceof Choice)) return reference;
        Choice choice = Choice.of(out, state.narrow(out, reference));
        if (Output.isFalse(choice.present)) throw fault(JvmFaults.NULL);
        require(choice.present, JvmFaults.NULL);
        state.learn(choice.present, true);
        return new Choice(out.bool(true), choice.conditions, choice.options).simplified();
    }

    /** Faults unless the condition holds. */
    void require(Value condition, Message exception, Value... values) {
        if (Output.isTrue(condition) || settings.giveUp != null) return;
        if (Output.isFalse(condition)) throw fault(exception, values);
        Block passed = new Block();
        Block failed = new Block();
        failed.terminate(faultOf(exception, values));
        out.split(condition, passed, failed);
        out.moveTo(passed);
    }

    /** Ends the path with an exception that the host makes with the values. The caller throws the result. */
    PathEnd fault(Message exception, Value... values) {
        Block giveUp = settings.giveUp;
        if (giveUp == null) out.block().terminate(faultOf(exception, values));
        else out.jump(giveUp, out.constant(giveUp.parameters().getFirst().type(), 0));
        return new PathEnd();
    }

    private Terminator faultOf(Message exception, Value[] values) {
        return new Terminator.Fault(
                inPattern ? new Message.Made(Maker.Simple.MATCH_FAILURE, List.of(exception)) : exception,
                out.location(),
                List.of(values));
    }

    /** Runs a class's static initializer now, on the host. If that fails, so does the path that needs the class. */
    void initialize(Class<?> type) {
        if (ClassCode.isPlatform(type)) return;
        try {
            Class.forName(type.getName(), true, type.getClassLoader());
        } catch (ExceptionInInitializerError | NoClassDefFoundError | ClassNotFoundException e) {
            throw fault(JvmFaults.initializer(e.getCause()));
        }
    }

    /** The number, which the code needs to know now. */
    static long constant(Datum number, String what) {
        if (number.value().isConstant()) return number.value().bits();
        throw new Refusal(
                what + " is not known when the kernel compiles",
                "use a literal, a static final field or a captured Constant");
    }
}

package dev.merapi.internal.bytecode.interpret;

import dev.merapi.error.ComputeException;
import dev.merapi.error.ErrorCode;
import dev.merapi.internal.artifact.Target;
import dev.merapi.internal.bytecode.capture.Transcript;
import dev.merapi.internal.bytecode.classfile.MethodCode;
import dev.merapi.internal.bytecode.classfile.Refusal;
import dev.merapi.internal.bytecode.value.Closure;
import dev.merapi.internal.bytecode.value.Datum;
import dev.merapi.internal.bytecode.value.Datum.*;
import dev.merapi.internal.bytecode.value.Datum.Composite;
import dev.merapi.internal.bytecode.value.Output;
import dev.merapi.internal.bytecode.value.State;
import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.kernel.Intrinsics;
import dev.merapi.internal.report.Location;
import dev.merapi.internal.report.Message;
import java.lang.constant.ClassDesc;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.BooleanSupplier;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One run of the abstract interpreter: the path that it is on, and the ways to split, join and end paths. An operation
 * that gives a Java value gives {@link Null#NULL} for void, and throws {@link PathEnd} if it cannot complete.
 */
public final class Compilation {
    /** The most work for one kernel: about one unit for each instruction of each inlined call. */
    public static final int MAX_STEPS = 2_000_000;

    /**
     * How code is compiled.
     *
     * @param target what intrinsics such as {@link Intrinsics#warpSize} tell of
     * @param giveUp null in a kernel. In library code nothing is checked, and a throw jumps to this block with zero.
     */
    public record Settings(
            Target target, boolean boundsChecks, @Nullable Block giveUp) {}

    public final Output out;
    public final Settings settings;
    public final Captures captures;
    final Replacements replacements;
    final Functions functions;

    /** All that the interpreter learns of the host comes through here. */
    public final Transcript host;

    public final Identities identities;
    public final Reservations reservations = new Reservations(this);
    public final BlockNumbers blockNumbers = new BlockNumbers();
    public final Instances instances = new Instances(this);
    public final Fields fields = new Fields(this);
    public final ArrayAccess arrays;
    public final Elements elements = new Elements(this);
    public final Substitutes substitutes = new Substitutes(this);
    public final Messages messages = new Messages(this);
    public final Lengths lengths = new Lengths(this);
    public final Calls calls = new Calls(this);
    final Exceptions exceptions = new Exceptions(this);
    public final Unwinding unwinding;

    public State state;

    /** How many loops the code is in, those of its callers included. */
    int loops;

    boolean catchesErrorsInLoop;
    /** Set only while a function that always faults is asked for its type. */
    public @Nullable StandIns standIns;

    private final Map<Class<?>, Closure> closures = new HashMap<>();
    private final Map<MethodCode, AtomicReferenceArray<@Nullable Object>> links = new HashMap<>();
    final Block start;
    private int serial;
    private int steps;

    public Compilation(Block prologue, Settings settings, Transcript host, Replacements replacements) {
        this.out = new Output(prologue);
        this.settings = settings;
        this.host = host;
        this.replacements = replacements;
        this.captures = new Captures(out, host);
        this.arrays = new ArrayAccess(this);
        this.identities = new Identities(this);
        this.unwinding = new Unwinding(this);
        this.functions = replacements.functionsFor(this);
        this.start = out.block();
        this.state = new State(0, 0, start);
    }

    /** Runs the outermost call, and gives null if it never returns. Refusals get their place here. */
    public @Nullable Datum run(Supplier<Datum> call) {
        try {
            Datum result = attempts(call);
            reservations.refuseAliases(start, result == null ? new Block() : out.block());
            return result;
        } catch (Refusal refusal) {
            throw Explanations.of(refusal, out.location(), replacements);
        } catch (ComputeException e) {
            if (out.location() == null && e.code() != ErrorCode.UNSUPPORTED_CODE) throw e;
            throw Explanations.of(e.code(), String.valueOf(e.getMessage()), out.location());
        } catch (StackOverflowError e) {
            Refusal refusal = new Refusal("calls or objects nest too deeply for this thread's stack", "flatten them");
            throw Explanations.of(refusal, out.location(), replacements);
        }
    }

    /** All attempts share their guards, so what is read next still depends only on what has been read. */
    private @Nullable Datum attempts(Supplier<Datum> call) {
        Location caller = out.location();
        while (true) {
            start.body().clear();
            resume(new State(0, 0, start));
            out.at(caller);
            arrays.carried.clear();
            loops = 0;
            steps = 0;
            identities.begin();
            functions.shared().begin();
            functions.recursive().begin();
            try {
                return call.get();
            } catch (PathEnd end) {
                return null;
            } catch (Restart restart) {
                // A class is tracked from now on, a captured number is a constant, or a method is recursive.
            } catch (Refusal refusal) {
                if (!functions.recursive().retreat(refusal)) arrays.retreat(refusal);
            }
            captures.forgetWords();
        }
    }

    /**
     * Whether a simulator that calls the lambda would go wrong. The JVM has another limit for recursion and none for decimals, its strings
     * are not in device memory, and a loop that catches any {@link Error} would catch the one that is to end its thread.
     */
    public boolean differsFromJvm() {
        return functions.recursive().calls() > 0 || catchesErrorsInLoop || substitutes.occur();
    }

    /** Numbers allocations and joins in the order in which the interpreter meets them. */
    public int nextSerial() {
        return ++serial;
    }

    public int steps() {
        return steps;
    }

    public void spend() {
        spend(1);
    }

    void spend(int work) {
        steps += work;
        if (steps > MAX_STEPS) {
            throw calls.overLimit(
                    "the kernel is too large: with its calls inlined it passes the limit of " + MAX_STEPS
                            + " instructions",
                    "call large methods from a loop, or split the work into several kernels");
        }
    }

    /** Interprets code that several calls share, away from the current path, which stays as it is. Gives the code's answer. */
    public boolean apart(State entry, @Nullable Location site, Unwinding.Boundary exit, BooleanSupplier code) {
        State caller = state;
        Block block = out.block();
        Location location = out.location();
        Unwinding.Guard guard = unwinding.guard;
        Unwinding.Boundary boundary = unwinding.boundary;
        List<Composite> carried = new ArrayList<>(arrays.carried);
        int callersLoops = loops;
        boolean inFrame = out.makeFrames(true);
        try {
            unwinding.guard = null;
            unwinding.boundary = exit;
            arrays.carried.clear();
            // The code runs many times, as a loop's does.
            loops = 1;
            entry.outer = null;
            entry.sealedAt = nextSerial();
            resume(entry);
            out.at(site);
            boolean answer = code.getAsBoolean();
            out.at(location);
            return answer;
        } finally {
            out.makeFrames(inFrame);
            loops = callersLoops;
            arrays.carried.clear();
            arrays.carried.addAll(carried);
            unwinding.boundary = boundary;
            unwinding.guard = guard;
            state = caller;
            out.moveTo(block);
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

    public Datum either(Value condition, Supplier<Datum> ifTrue, Supplier<Datum> ifFalse) {
        return cases(new Value[] {condition, out.bool(true)}, i -> i == 0 ? ifTrue.get() : ifFalse.get());
    }

    /** Checks for null, and runs the action for whichever object the reference is. */
    public Datum each(Datum reference, UnaryOperator<Datum> action) {
        Datum object = nonNull(reference);
        if (!(object instanceof Choice choice)) return action.apply(object);
        return cases(choice.conditions, i -> action.apply(choice.options[i]));
    }

    public Datum nonNull(Datum reference) {
        if (reference != Null.NULL && !(reference instanceof Choice)) return reference;
        Choice choice = Choice.of(out, state.narrow(out, reference));
        if (Output.isFalse(choice.present)) throw fault(JvmFaults.NULL);
        require(choice.present, JvmFaults.NULL);
        state.learn(choice.present, true);
        return choice.whenPresent(out);
    }

    /** Faults unless the condition holds. */
    public void require(Value condition, Message exception, Value... values) {
        if (Output.isTrue(condition) || settings.giveUp != null) return;
        if (Output.isFalse(condition)) throw fault(exception, values);
        Block passed = new Block();
        Block failed = new Block();
        out.split(condition, passed, failed);
        out.moveTo(failed);
        unwinding.fault(exception, values);
        out.moveTo(passed);
    }

    /** Ends the path with an exception that the host makes with the values. The caller throws the result. */
    public PathEnd fault(Message exception, Value... values) {
        if (!givesUp()) unwinding.fault(exception, values);
        return new PathEnd();
    }

    /** Ends the block, and says so, if this is library code. */
    boolean givesUp() {
        Block giveUp = settings.giveUp;
        if (giveUp != null)
            out.jump(giveUp, out.constant(giveUp.parameters().getFirst().type(), 0));
        return giveUp != null;
    }

    /** Runs a class's static initializer now, on the host. If that fails, so does the path that needs the class. */
    void initialize(Class<?> type) {
        Throwable failure = host.initialize(type);
        if (failure != null) throw fault(JvmFaults.initializer(failure.getCause()));
    }

    /** The class that a descriptor names in the code of {@code home}. It is not initialized. */
    Class<?> resolve(Class<?> home, ClassDesc descriptor) {
        return host.resolve(home, descriptor.descriptorString());
    }

    /** What a serializable lambda of the host stands for. */
    Closure closureOf(Object lambda) {
        Closure closure = closures.get(lambda.getClass());
        if (closure == null) {
            closure = Closure.of(host, lambda);
            closures.put(lambda.getClass(), closure);
        }
        return closure;
    }

    /** For each instruction, what it has been resolved to. Each compilation resolves a user's code anew, for its transcript. */
    AtomicReferenceArray<@Nullable Object> linksOf(MethodCode code) {
        if (code.sharedLinks != null) return code.sharedLinks;
        AtomicReferenceArray<@Nullable Object> own = links.get(code);
        if (own == null) {
            host.requireKnown(code.owner);
            own = new AtomicReferenceArray<>(code.instructions.size());
            links.put(code, own);
        }
        return own;
    }

    /** The number, which the code needs to know now. */
    public static long constant(Datum number, String what) {
        if (number.value().isConstant()) return number.value().bits();
        throw new Refusal(
                what + " is not known when the kernel compiles",
                "use a literal, a static final field or a captured Constant");
    }
}

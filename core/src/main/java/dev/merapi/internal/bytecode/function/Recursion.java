package dev.merapi.internal.bytecode.function;

import dev.merapi.internal.bytecode.classfile.MethodCode;
import dev.merapi.internal.bytecode.classfile.Refusal;
import dev.merapi.internal.bytecode.interpret.Compilation;
import dev.merapi.internal.bytecode.interpret.Join;
import dev.merapi.internal.bytecode.interpret.JvmFaults;
import dev.merapi.internal.bytecode.value.Datum;
import dev.merapi.internal.bytecode.value.Datum.Cell;
import dev.merapi.internal.bytecode.value.Datum.Composite;
import dev.merapi.internal.bytecode.value.Output;
import dev.merapi.internal.bytecode.value.State;
import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.ir.Variable;
import dev.merapi.internal.ir.pass.lowering.CallStack;
import dev.merapi.internal.ir.pass.lowering.RecursiveCode;
import dev.merapi.internal.report.Location;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One outermost call of a recursive method, with all the recursive methods that it leads to. As with a loop, each is interpreted on a
 * guess at its arguments and at what the others give, and again with wider guesses until all calls agree. {@link CallStack} then makes
 * one loop of them, so no device needs a stack of its own.
 */
final class Recursion {
    /** A structure that doubles with each call passes this long before it runs out of rounds. */
    private static final int MAX_NUMBERS = 4096;

    /** How many more rounds it may take for the results of one more method to get around. */
    private static final int ROUNDS_PER_METHOD = 4;

    /** If the work runs out later than this, it is for a structure that grows, and not for large code. */
    private static final int USUAL_ROUNDS = 6;

    private final class Member {
        private final MethodCode method;
        private final Join entry;
        private final @Nullable Location firstSite = out.location();
        private final List<RecursiveCode.Call> calls = new ArrayList<>();
        private Exits exits;
        /** How many cells the entry had, and how many classes were caught, when the exits were begun. */
        private int premises;

        Member(MethodCode method, State first) {
            this.method = method;
            this.entry = Join.detached(compilation, first, pinned);
            this.exits = new Exits(compilation, caught);
            this.premises = entry.cellCount() + caught.size();
        }

        void interpret() {
            if (premises != entry.cellCount() + caught.size()) {
                premises = entry.cellCount() + caught.size();
                exits = new Exits(compilation, caught);
                settled = false;
            }
            calls.clear();
            current = calls;
            State start = entry.start();
            boolean known = exits.interpret(start, firstSite, () -> compilation.calls.activate(method, start.locals()));
            settled &= known;
            if (start.block.parameters().size() + exits.results().size() > MAX_NUMBERS) throw piling(method);
        }
    }

    /** What a call passes, and what it needs in order to take up the results. */
    private record Handover(Member callee, List<Value> arguments, Map<Cell, Cell> lent, int youngest) {}

    private final Compilation compilation;
    private final Output out;
    /** Older cells and arrays belong to the outermost caller, and are the same for all calls. */
    private final int pinned;

    private final List<Member> members = new ArrayList<>();
    private final Set<Class<?>> caught = new LinkedHashSet<>();
    /** The calls of the member that is being interpreted. */
    private List<RecursiveCode.Call> current = new ArrayList<>();

    private final CallStack.Span calleeFrame = CallStack.Span.unknown();
    private boolean settled;

    Recursion(Compilation compilation) {
        this.compilation = compilation;
        this.out = compilation.out;
        this.pinned = compilation.nextSerial();
    }

    List<MethodCode> methods() {
        return members.stream().map(member -> member.method).toList();
    }

    /** Compiles the outermost call, and gives what goes on after it. That is no longer part of the recursion. */
    Supplier<Datum> compile(MethodCode method, Datum[] arguments, Variable stack) {
        Set<Value> outer = out.surroundWith(new HashSet<>(Copying.survey(compilation, stateOf(arguments)).numbers));
        Handover first;
        int round = 0;
        try {
            handOver(method, arguments);
            for (; !settled; round++) {
                if (round > Join.MAX_ROUNDS + ROUNDS_PER_METHOD * members.size()) throw piling(method);
                settled = true;
                for (int i = 0; i < members.size(); i++) members.get(i).interpret();
            }
            current = new ArrayList<>();
            first = handOver(method, arguments);
        } catch (Refusal refusal) {
            throw round > USUAL_ROUNDS && compilation.steps() > Compilation.MAX_STEPS ? piling(method) : refusal;
        } finally {
            out.surroundWith(outer);
        }
        List<RecursiveCode> routines = new ArrayList<>();
        for (Member member : members)
            routines.add(new RecursiveCode(member.entry.shape().block, member.exits.close(), member.calls));
        CallStack calls = new CallStack(routines);
        if (calls.frameBytes() > CallStack.MAX_FRAME_BYTES) {
            throw new Refusal(
                    "a recursive call keeps " + calls.frameBytes() + " bytes, which passes the limit of "
                            + CallStack.MAX_FRAME_BYTES,
                    "let the first caller make the large arrays, and pass them in");
        }
        stack.growTo(calls.stackBytes());
        Block after = first.callee.exits.newLanding();
        calls.lower(out, out.commonAddress(stack), first.arguments, after, calleeFrame);
        CallStack.Span frame = new CallStack.Span(out.commonAddress(stack), out.i32(calls.frameBytes()));
        return () -> resume(first, after, frame);
    }

    /** A call from within. */
    Datum call(MethodCode method, Datum[] arguments) {
        Handover handover = handOver(method, arguments);
        Block from = new Block();
        Block overflow = new Block();
        Block after = handover.callee.exits.newLanding();
        out.jump(from);
        out.moveTo(overflow);
        compilation.unwinding.fault(JvmFaults.STACK_OVERFLOW, new Value[0]);
        current.add(
                new RecursiveCode.Call(from, members.indexOf(handover.callee), handover.arguments, overflow, after));
        return resume(handover, after, calleeFrame);
    }

    private Datum resume(Handover handover, Block after, CallStack.Span frame) {
        out.moveTo(after);
        Exits exits = handover.callee.exits;
        // No call comes back here, but the block must end.
        if (!exits.exist()) compilation.fault(JvmFaults.STACK_OVERFLOW);
        return exits.resume(after.parameters(), handover.lent, () -> {
            ReturnedArrays returned = new ReturnedArrays(compilation, frame);
            return array -> {
                if (array.birth < pinned) return array;
                Composite lent = Copying.bornAt(handover.youngest, array);
                return exits.hasOwnArrays() ? returned.keep(lent) : lent;
            };
        });
    }

    private State stateOf(Datum[] arguments) {
        State call = compilation.state.enter(arguments.length, 0, out.block());
        System.arraycopy(arguments, 0, call.slots, 0, arguments.length);
        call.collect(pinned);
        return call;
    }

    /** Widens the method's entry until it covers this call. */
    private Handover handOver(MethodCode method, Datum[] arguments) {
        if (caught.addAll(compilation.unwinding.caughtClasses())) settled = false;
        State call = stateOf(arguments);
        int index = methods().indexOf(method);
        if (index < 0) {
            index = members.size();
            members.add(new Member(method, call));
            settled = false;
        }
        Member callee = members.get(index);
        int changes = callee.entry.changes();
        @SuppressWarnings("ReferenceEquality") // each member has one list
        List<Value> passed = callee.entry.argumentsOf(call, current == callee.calls);
        settled &= callee.entry.changes() == changes;
        Map<Cell, Cell> lent = new LinkedHashMap<>();
        for (Cell cell : call.heap.keySet()) lent.put(callee.entry.lastPlaceOf(cell), cell);
        return new Handover(callee, passed, lent, Copying.survey(compilation, call).youngest);
    }

    private static Refusal piling(MethodCode method) {
        return new Refusal(
                "an allocation escapes: objects pile up from one call of " + method.name + " to the next",
                "pass and return a fixed number of values, or keep the structure in arrays that the first caller makes");
    }
}

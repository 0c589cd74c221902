package dev.merapi.internal.bytecode.function;

import dev.merapi.internal.bytecode.classfile.Callee;
import dev.merapi.internal.bytecode.classfile.MethodCode;
import dev.merapi.internal.bytecode.interpret.Calls;
import dev.merapi.internal.bytecode.interpret.Compilation;
import dev.merapi.internal.bytecode.interpret.Functions;
import dev.merapi.internal.bytecode.value.Datum;
import dev.merapi.internal.bytecode.value.Datum.Cell;
import dev.merapi.internal.bytecode.value.Datum.Primitive;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Decides which calls of a user's methods go to a {@link SharedFunction}, so that a kernel grows with its source. A method is inlined
 * where it is first called, which shows its size. If it is large, other calls share a function if their arguments have the same structure and
 * the same constants. What a function costs at run time decides how soon that happens.
 */
public final class Outlining implements Functions.Shared {
    /** In instructions. A call costs a few dozen, and keeps the device's compiler from mixing the two sides. */
    private static final int LARGE = 300;

    /**
     * The steps that all copies of a method may take before calls with objects, or under a {@code try}, share a function. That passes all
     * of an object's numbers, and keeps an array out of registers.
     */
    private static final int BUDGET = 4_000;

    /** The steps after which calls also give up their constants, once there are that many copies. */
    private static final int CONSTANTS_BUDGET = 10_000;

    private static final int MANY_COPIES = 8;
    private static final int FEW_COPIES = 3;

    /**
     * The bytecodes of users' methods that one procedure takes before even a first call goes to a function. A vendor's compiler needs far
     * more than twice as long for a procedure of twice the size.
     */
    private static final int PROCEDURE_BUDGET = 8_000;

    /** @param constants the bits of each number that stays a constant, by its index */
    private record Variant(List<Object> structure, Map<Integer, Long> constants, Set<Class<?>> caught) {}

    /** What is known of a large method. A loop has one place interpreted more than once. */
    private static final class History {
        final Map<Variant, List<Object>> firstPlaces = new HashMap<>();
        final Map<Variant, Optional<SharedFunction>> functions = new HashMap<>();
        final Set<List<Object>> places = new HashSet<>();
        int steps;
        /** Whether it calls functions from several places. One more call then costs little, and each copy multiplies theirs. */
        boolean forks;

        boolean sharesObjects() {
            return forks || steps >= BUDGET;
        }

        boolean sharesConstants() {
            return forks ? places.size() >= FEW_COPIES : steps >= CONSTANTS_BUDGET && places.size() >= MANY_COPIES;
        }
    }

    private final Compilation compilation;
    private final Recursions recursions;
    private final Map<MethodCode, History> histories = new HashMap<>();
    /** How many calls of functions have been written. */
    private int calls;
    /** How many bytecodes of users' methods the current procedure has taken. */
    private int inlined;

    public Outlining(Compilation compilation, Recursions recursions) {
        this.compilation = compilation;
        this.recursions = recursions;
    }

    /** The functions of an earlier attempt were made with less knowledge. */
    @Override
    public void begin() {
        histories.clear();
        inlined = 0;
    }

    /** What held before a call was inlined. */
    private record Start(Map<Cell, Datum[]> heap, int steps, int calls, int recursiveCalls) {}

    @Override
    public @Nullable Datum call(MethodCode method, Callee callee, Datum[] arguments) {
        if (compilation.standIns != null || compilation.settings.giveUp() != null) return null;
        boolean full = inlined > PROCEDURE_BUDGET && method.instructions.size() >= LARGE / 2;
        History history = full ? histories.computeIfAbsent(method, _ -> new History()) : histories.get(method);
        Datum result = history != null && (full || history.sharesObjects() || isPlain(method, callee, arguments))
                ? share(history, method, arguments, full)
                : null;
        if (result == null) inlined += method.instructions.size();
        return result;
    }

    /** Few calls of such a method differ in their constants, and those then fold in the function. */
    @Override
    public @Nullable Datum callAlways(MethodCode method, Datum[] arguments) {
        if (compilation.standIns != null || compilation.settings.giveUp() != null) return null;
        Copying survey = Copying.survey(compilation, compilation.state.heap, arguments);
        if (survey.numbers.stream().allMatch(Value::isConstant)) return null;
        Map<Variant, Optional<SharedFunction>> functions =
                histories.computeIfAbsent(method, _ -> new History()).functions;
        Variant variant = variantOf(survey, Value::isConstant);
        if (!functions.containsKey(variant) && functions.size() >= MANY_COPIES)
            variant = variantOf(survey, Outlining::isCondition);
        if (!functions.containsKey(variant)) {
            functions.put(
                    variant,
                    SharedFunction.compile(
                            compilation, recursions, method, arguments, variant.constants.keySet(), variant.caught));
        }
        return functions
                .getOrDefault(variant, Optional.empty())
                .map(function -> function.call(survey))
                .orElse(null);
    }

    /** The conditions of a choice rule options out, which may hold anything. */
    private static boolean isCondition(Value number) {
        return number.isConstant() && number.type() == Type.BOOL;
    }

    @Override
    public Runnable watch(MethodCode method, Datum[] arguments) {
        Start start = new Start(compilation.state.heap, compilation.steps(), calls, recursions.calls());
        return () -> noteInlined(method, arguments, start);
    }

    /** A call that took the interpreter few steps is not worth a second look, nor one that is part of an open recursion. */
    private void noteInlined(MethodCode method, Datum[] arguments, Start start) {
        int steps = compilation.steps() - start.steps;
        boolean forks = calls - start.calls > 1;
        if ((steps < LARGE && !forks) || !Calls.isUsers(method)) return;
        if (recursions.isOpen() && recursions.calls() > start.recursiveCalls) return;
        Copying survey = Copying.survey(compilation, start.heap, arguments);
        History history = histories.computeIfAbsent(method, _ -> new History());
        List<Object> place = compilation.calls.place();
        history.firstPlaces.putIfAbsent(variantOf(survey, Value::isConstant), place);
        history.forks |= forks;
        if (history.places.add(place)) history.steps += steps;
    }

    private @Nullable Datum share(History history, MethodCode method, Datum[] arguments, boolean evenFirst) {
        List<Object> place = compilation.calls.place();
        Copying survey = Copying.survey(compilation, compilation.state.heap, arguments);
        Variant exact = variantOf(survey, Value::isConstant);
        List<Variant> candidates = new ArrayList<>();
        if (evenFirst || !place.equals(history.firstPlaces.getOrDefault(exact, place))) candidates.add(exact);
        if (history.sharesConstants()) candidates.add(variantOf(survey, Outlining::isCondition));
        for (Variant variant : candidates) {
            if (history.functions.putIfAbsent(variant, Optional.empty()) == null)
                history.functions.put(variant, compile(method, arguments, variant));
            Optional<SharedFunction> function = history.functions.getOrDefault(variant, Optional.empty());
            if (function.isPresent() && function.get().mayBeCalled()) {
                calls++;
                return function.get().call(survey);
            }
        }
        return null;
    }

    /** Gives the function if it is worth a call. Code that folds to little still takes its time to interpret. */
    private Optional<SharedFunction> compile(MethodCode method, Datum[] arguments, Variant variant) {
        int steps = compilation.steps();
        int before = calls;
        int callers = inlined;
        inlined = 0;
        Optional<SharedFunction> function = SharedFunction.compile(
                        compilation, recursions, method, arguments, variant.constants.keySet(), variant.caught)
                .filter(made -> made.size() >= LARGE || calls - before > 1 || compilation.steps() - steps >= BUDGET);
        calls = before;
        inlined = callers;
        return function;
    }

    /** Whether it is a static method of primitives, outside any {@code try}. With only constant arguments it may fold away. */
    private boolean isPlain(MethodCode method, Callee callee, Datum[] arguments) {
        boolean varies = false;
        for (Datum argument : arguments) {
            if (!(argument instanceof Primitive(Value value))) return false;
            varies |= !value.isConstant();
        }
        return varies
                && Modifier.isStatic(method.flags)
                && callee.signature.returnType().isPrimitive()
                && !compilation.unwinding.isUnderTry();
    }

    private Variant variantOf(Copying arguments, Predicate<Value> staysConstant) {
        Map<Integer, Long> constants = new HashMap<>();
        for (int i = 0; i < arguments.numbers.size(); i++) {
            Value number = arguments.numbers.get(i);
            if (staysConstant.test(number)) constants.put(i, number.bits());
        }
        return new Variant(arguments.structure, constants, compilation.unwinding.caughtClasses());
    }
}

package dev.merapi.internal.bytecode.interpret;

import dev.merapi.error.ComputeException;
import dev.merapi.internal.bytecode.classfile.Callee;
import dev.merapi.internal.bytecode.classfile.MethodCode;
import dev.merapi.internal.bytecode.value.Datum;
import dev.merapi.internal.bytecode.value.Datum.Null;
import dev.merapi.internal.bytecode.value.Datum.Primitive;
import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Edge;
import dev.merapi.internal.ir.Procedure;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.report.UserCode;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Decides which calls of one kernel go to a device function. A user's static method of primitives is inlined where it is
 * first called, which shows its size. If it is large, all other places share one function, so that the kernel grows with
 * its source. Constant arguments stay constants, so calls share a function only if they agree on those.
 */
final class Outlining {
    /** In instructions. A call costs a few dozen, and keeps the device's compiler from mixing the two sides. */
    private static final int LARGE = 300;

    /** @param constants the bits of each argument that is a constant, by its index */
    record Variant(MethodCode method, Map<Integer, Long> constants) {}

    /** Where each variant that may be large was first inlined. A loop has that place interpreted more than once. */
    private final Map<Variant, List<Object>> firstPlaces = new HashMap<>();

    private final Map<Variant, Procedure> functions = new HashMap<>();
    private final Set<Variant> tried = new HashSet<>();

    /** Calls the variant's function and gives the result, or gives null to have it inlined. */
    @Nullable
    Datum call(Compilation caller, Variant variant, Callee callee, Datum[] arguments) {
        List<Object> first = firstPlaces.get(variant);
        if (first == null || first.equals(caller.calls.place())) return null;
        if (tried.add(variant)) compile(caller, variant, callee, arguments);
        Procedure function = functions.get(variant);
        if (function == null) return null;
        List<Value> passed = new ArrayList<>();
        for (int i = 0; i < arguments.length; i++) {
            if (!variant.constants.containsKey(i)) passed.add(arguments[i].value());
        }
        List<Value> results = caller.out.call(function, passed.toArray(Value[]::new));
        return results.isEmpty() ? Null.NULL : new Primitive(results.getFirst());
    }

    /** A call that took the interpreter few steps is not worth a second look. */
    void noteInlined(Compilation caller, Variant variant, int steps) {
        if (steps >= LARGE) firstPlaces.computeIfAbsent(variant, _ -> caller.calls.place());
    }

    /** Null if the call must be inlined. With only constant arguments it may fold away. */
    static @Nullable Variant variantOf(Compilation caller, MethodCode method, Callee callee, Datum[] arguments) {
        boolean plain = caller.unwinding.guard == null && caller.standIns == null && caller.settings.giveUp() == null;
        if (!plain
                || !Modifier.isStatic(method.flags)
                || !callee.signature.returnType().isPrimitive()) return null;
        Map<Integer, Long> constants = new HashMap<>();
        for (int i = 0; i < arguments.length; i++) {
            if (!(arguments[i] instanceof Primitive)) return null;
            if (arguments[i].value().isConstant())
                constants.put(i, arguments[i].value().bits());
        }

        return !UserCode.isJdks(method.owner.getName()) && constants.size() < arguments.length
                ? new Variant(method, constants)
                : null;
    }

    /** Notes the variant's function, if it can have one and is worth it. */
    private void compile(Compilation caller, Variant variant, Callee callee, Datum[] arguments) {
        Block entry = new Block();
        Compilation inner = new Compilation(entry, caller);
        Datum[] received = new Datum[arguments.length];
        for (int i = 0; i < received.length; i++) {
            Value given = arguments[i].value();
            received[i] = new Primitive(
                    given.isConstant()
                            ? inner.out.constant(given.type(), given.bits())
                            : inner.out.parameter(given.type()));
        }
        Datum result;
        try {
            result = inner.run(() -> inner.calls.inline(variant.method, callee, received));
        } catch (ComputeException refused) {
            // The caller may know what the method needs to, and if not, its refusal has the whole chain of calls.
            result = null;
        }
        caller.spend(inner.steps());
        if (result == null) return;
        Value[] results = result instanceof Primitive ? new Value[] {result.value()} : new Value[0];
        inner.out.returns(results);
        Procedure function = Procedure.function(
                callee.name, Arrays.stream(results).map(Value::type).toList(), entry);
        if (isLargeAndClosed(function)) functions.put(variant, function);
    }

    /** What a method reads from a static field that may change is an argument of the kernel, which no function sees. */
    private static boolean isLargeAndClosed(Procedure function) {
        Set<Value> defined = new HashSet<>();
        List<Value> used = new ArrayList<>();
        int size = 0;
        for (Block block : function.blocks()) {
            defined.addAll(block.parameters());
            for (Value value : block.body()) {
                defined.add(value);
                used.addAll(value.operands());
                if (!value.isConstant()) size++;
            }
            used.addAll(block.terminator().operands());
            for (Edge edge : block.terminator().edges()) used.addAll(edge.arguments());
        }
        return size >= LARGE && defined.containsAll(used);
    }
}

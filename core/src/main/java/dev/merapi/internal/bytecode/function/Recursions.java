package dev.merapi.internal.bytecode.function;

import dev.merapi.internal.bytecode.classfile.MethodCode;
import dev.merapi.internal.bytecode.classfile.Refusal;
import dev.merapi.internal.bytecode.interpret.Compilation;
import dev.merapi.internal.bytecode.interpret.Functions;
import dev.merapi.internal.bytecode.interpret.Restart;
import dev.merapi.internal.bytecode.value.Datum;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.ir.Variable;
import dev.merapi.internal.kernel.Space;
import dev.merapi.internal.report.Location;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides which methods of one kernel run as a {@link Recursion}. A method is first inlined into itself, which ends soon if its depth is
 * a small constant. If it does not, the compilation starts again with the method marked. What is then refused may need the
 * constants that inlining gives, so inlining gets a last try, with no budget.
 */
public final class Recursions implements Functions.Recursive {
    /** Why a method is no longer marked. */
    private record Failure(Refusal refusal, @Nullable Location location) {}

    private final Compilation compilation;
    private final Set<MethodCode> marked = new HashSet<>();
    private final Map<MethodCode, Failure> failed = new HashMap<>();
    /** The methods of the recursion in which this attempt was refused. */
    private List<MethodCode> suspects = List.of();

    /** All recursions of a thread share it, since one that starts inside another becomes part of that. */
    private Variable stack = newStack();

    private @Nullable Recursion open;
    private int calls;

    public Recursions(Compilation compilation) {
        this.compilation = compilation;
    }

    private static Variable newStack() {
        return Variable.of(Space.PRIVATE, 0, 16);
    }

    @Override
    public void begin() {
        stack = newStack();
        suspects = List.of();
        calls = 0;
    }

    @Override
    public int calls() {
        return calls;
    }

    void noteCall() {
        calls++;
    }

    @Override
    public boolean isOpen() {
        return open != null;
    }

    @Override
    public boolean isMarked(MethodCode method) {
        return marked.contains(method);
    }

    @Override
    public void mark(MethodCode method) {
        if (!failed.containsKey(method) && marked.add(method)) throw new Restart();
    }

    @Override
    public Datum call(MethodCode method, Datum[] arguments) {
        noteCall();
        if (open != null) return open.call(method, arguments);
        Recursion recursion = new Recursion(compilation);
        Supplier<Datum> rest;
        open = recursion;
        try {
            rest = recursion.compile(method, arguments, stack);
        } catch (Refusal refusal) {
            suspects = recursion.methods();
            throw refusal;
        } finally {
            open = null;
        }
        return rest.get();
    }

    /** Runs the work as if no recursion were open. */
    <T> T apart(Supplier<T> work) {
        Recursion outer = open;
        Set<Value> surrounding = compilation.out.surroundWith(Set.of());
        open = null;
        try {
            return work.get();
        } finally {
            open = outer;
            compilation.out.surroundWith(surrounding);
        }
    }

    @Override
    public boolean retreat(Refusal refusal) {
        Collection<MethodCode> methods = suspects.isEmpty() ? List.copyOf(marked) : suspects;
        for (MethodCode method : methods) {
            marked.remove(method);
            failed.put(method, new Failure(refusal, compilation.out.location()));
        }
        return !methods.isEmpty();
    }

    @Override
    public @Nullable Refusal firstRefusalOf(MethodCode method) {
        Failure failure = failed.get(method);
        if (failure == null) return null;
        compilation.out.at(failure.location);
        return failure.refusal;
    }
}

package dev.merapi.internal.bytecode.function;

import dev.merapi.error.ComputeException;
import dev.merapi.internal.bytecode.classfile.MethodCode;
import dev.merapi.internal.bytecode.classfile.Refusal;
import dev.merapi.internal.bytecode.interpret.Compilation;
import dev.merapi.internal.bytecode.value.Datum;
import dev.merapi.internal.bytecode.value.Datum.Cell;
import dev.merapi.internal.bytecode.value.State;
import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Builder;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Procedure;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.ir.Variable;
import dev.merapi.internal.kernel.Space;
import dev.merapi.internal.report.Location;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/**
 * A method as a device function, for arguments of one structure. It takes their numbers, and then what it uses of the kernel's own:
 * captured values, and addresses of private memory.
 */
final class SharedFunction {
    private final Compilation compilation;
    private final Recursions recursions;
    private final Set<Integer> constants;
    private final Exits exits;
    private final Procedure procedure;
    /** The cells that it starts with, in the order in which its arguments lead to them. */
    private final List<Cell> cells;

    private final boolean recurses;
    private final int size;
    private final List<Value> borrowed = new ArrayList<>();

    private SharedFunction(
            Compilation compilation,
            Recursions recursions,
            MethodCode method,
            Datum[] arguments,
            Set<Integer> constants,
            Set<Class<?>> caught) {
        this.compilation = compilation;
        this.recursions = recursions;
        this.constants = constants;
        Block entry = new Block();
        int[] index = {0};
        Copying received = new Copying(
                compilation,
                compilation.state.heap,
                Map.of(),
                number -> constants.contains(index[0]++) ? number : entry.addParameter(number.type()),
                array -> array);
        Datum[] parameters = received.copy(arguments);
        State start = new State(0, 0, new Block());
        start.heap = received.heap;
        new Builder(entry).jump(start.block);
        this.cells = List.copyOf(received.cells.values());
        Exits ways = new Exits(compilation, caught);
        int recursiveCalls = recursions.calls();
        Supplier<Datum> body = () -> recursions.isMarked(method)
                ? recursions.call(method, parameters)
                : compilation.calls.activate(method, parameters);
        recursions.apart(() -> ways.interpret(start, null, body));
        if (ways.hasOwnArrays()) throw new Refusal("a function's arrays end with it", "inline it");
        ways.close();
        this.exits = ways;
        this.recurses = recursions.calls() > recursiveCalls;
        this.procedure = Procedure.function(method.name, ways.results(), entry);
        this.size = procedure.instructions().size();
    }

    /**
     * Gives nothing if the method cannot be a function.
     *
     * @param constants the indices of the arguments' numbers that become part of the code
     * @param caught the classes of exception that its callers catch
     */
    static Optional<SharedFunction> compile(
            Compilation compilation,
            Recursions recursions,
            MethodCode method,
            Datum[] arguments,
            Set<Integer> constants,
            Set<Class<?>> caught) {
        Location location = compilation.out.location();
        SharedFunction function;
        try {
            function = new SharedFunction(compilation, recursions, method, arguments, constants, caught);
        } catch (Refusal | ComputeException refused) {
            // The caller may know what the method needs to, and if not, its refusal has the whole chain of calls.
            compilation.out.at(location);
            return Optional.empty();
        }
        if (!function.exits.exist()) return Optional.empty();
        function.close();
        return Optional.of(function);
    }

    /** Defines in the entry all that the code has used of the kernel's prologue. */
    private void close() {
        List<Block> blocks = procedure.blocks();
        Set<Value> own = new HashSet<>();
        for (Block block : blocks) {
            own.addAll(block.parameters());
            own.addAll(block.body());
        }
        Builder entry = new Builder(procedure.entry());
        Map<Value, Value> imported = new HashMap<>();
        for (Block block : blocks) {
            block.replaceReads(
                    value -> own.contains(value) ? value : imported.computeIfAbsent(value, _ -> bringIn(value, entry)));
        }
    }

    private Value bringIn(Value value, Builder entry) {
        if (value.isConstant() || (value.op() instanceof Op.Address(Variable named) && named.space() != Space.PRIVATE))
            return entry.emit(value.op(), value.type());
        borrowed.add(value);
        return entry.block().addParameter(value.type());
    }

    int size() {
        return size;
    }

    /** A recursion in the function would use the stack that an open one is using. */
    boolean mayBeCalled() {
        return !recurses || !recursions.isOpen();
    }

    Datum call(Copying arguments) {
        List<Value> passed = new ArrayList<>();
        for (int i = 0; i < arguments.numbers.size(); i++) {
            if (!constants.contains(i)) passed.add(arguments.numbers.get(i));
        }
        passed.addAll(borrowed);
        Map<Cell, Cell> lent = new LinkedHashMap<>();
        Iterator<Cell> theirs = arguments.cells.keySet().iterator();
        for (Cell cell : cells) lent.put(cell, theirs.next());
        if (recurses) recursions.noteCall();
        List<Value> results = compilation.out.call(procedure, passed.toArray(Value[]::new));
        return exits.resume(results, lent, () -> array -> Copying.bornAt(arguments.youngest, array));
    }
}

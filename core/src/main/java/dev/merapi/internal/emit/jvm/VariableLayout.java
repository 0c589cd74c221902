package dev.merapi.internal.emit.jvm;

import dev.merapi.internal.ir.CallGraph;
import dev.merapi.internal.ir.Effects;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Procedure;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.ir.Variable;
import dev.merapi.internal.kernel.Space;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * Where a kernel's variables lie in the arrays of its {@link BlockRunner}. A function never gives way to
 * another thread, so one copy of its variables and of its frame serves the whole block. The kernel's own come after
 * those, once for each thread. Last is a stack, on which each call of a recursive function has its own.
 */
final class VariableLayout {
    private static final int ALIGNMENT = 16;

    /** The kernel's plan is the last. */
    final List<Plan> plans = new ArrayList<>();

    final ClassLimits limits;
    final int dynamicSharedOffset;
    final int functionPrivateBytes;
    final int threadPrivateBytes;
    final int functionSlots;

    private final Map<Procedure, Integer> indices = new HashMap<>();
    private final List<Integer> frameOffsets = new ArrayList<>();
    private final List<Integer> stackedBytes = new ArrayList<>();
    private final Map<Variable, Integer> offsets = new LinkedHashMap<>();
    private final Set<Variable> threadVariables = new HashSet<>();
    private final int tableBytes;
    private final Set<Space> intSpaces = EnumSet.of(Space.SHARED, Space.PRIVATE);

    VariableLayout(Procedure kernel, ClassLimits limits) {
        this.limits = limits;
        int slots = 0;
        int shared = 0;
        int tables = 0;
        int functionPrivate = 0;
        int threadPrivate = 0;
        CallGraph graph = new CallGraph(kernel);
        for (Procedure procedure : graph.procedures())
            slots = Math.max(slots, procedure.results().size());
        for (Procedure procedure : graph.procedures()) {
            Plan plan = new Plan(procedure, graph.isRecursive(procedure), limits);
            int stacked = 0;
            indices.put(procedure, plans.size());
            plans.add(plan);
            frameOffsets.add(slots);
            procedure.instructions().forEach(this::noteWidth);
            if (!plan.isKernel && !plan.isRecursive) slots += plan.frameSize();
            for (Variable variable : procedure.variables()) {
                if (variable.equals(Variable.DYNAMIC_SHARED) || offsets.containsKey(variable)) continue;
                if (variable.space() == Space.SHARED) shared = place(variable, shared);
                else if (variable.space() == Space.CONSTANT) tables = place(variable, tables);
                else if (plan.isKernel) threadPrivate = place(variable, threadPrivate);
                else if (plan.isRecursive) stacked = place(variable, stacked);
                else functionPrivate = place(variable, functionPrivate);
                if (plan.isKernel && variable.space() == Space.PRIVATE) threadVariables.add(variable);
            }
            stackedBytes.add(roundUp(stacked, ALIGNMENT));
        }
        dynamicSharedOffset = roundUp(shared, ALIGNMENT);
        offsets.put(Variable.DYNAMIC_SHARED, dynamicSharedOffset);
        functionPrivateBytes = roundUp(functionPrivate, ALIGNMENT);
        threadPrivateBytes = roundUp(threadPrivate, ALIGNMENT);
        functionSlots = slots;
        tableBytes = tables;
    }

    private void noteWidth(Value value) {
        for (Effects.Reach reach : value.effects().reaches()) {
            if (reach.operand() != Effects.Reach.INSIDE && !takesFourBytes(value)) intSpaces.remove(reach.space());
        }
    }

    private static boolean takesFourBytes(Value access) {
        if (access.op() instanceof Op.Load load) return load.scalar().bytes() == Integer.BYTES;
        if (access.op() instanceof Op.Store store) return store.scalar().bytes() == Integer.BYTES;
        return !access.accessed().isWide();
    }

    /** Whether all accesses to a space take four bytes. It is then an array of ints, which is faster than of bytes. */
    boolean holdsInts(Space space) {
        return intSpaces.contains(space);
    }

    private int place(Variable variable, int end) {
        int offset = roundUp(end, variable.alignment());
        offsets.put(variable, offset);
        return Math.addExact(offset, variable.bytes());
    }

    private static int roundUp(int bytes, int alignment) {
        return Math.ceilDiv(bytes, alignment) * alignment;
    }

    Plan kernel() {
        return plans.getLast();
    }

    Plan planOf(Procedure procedure) {
        return plans.get(indexOf(procedure));
    }

    int indexOf(Procedure procedure) {
        return Objects.requireNonNull(indices.get(procedure));
    }

    /** Where a function's frame starts, or the frame of the kernel's thread 0. */
    int frameOffsetOf(Plan plan) {
        return frameOffsets.get(indexOf(plan.procedure));
    }

    /** The size of the private variables of one call of a recursive function. */
    int stackedBytesOf(Plan plan) {
        return stackedBytes.get(indexOf(plan.procedure));
    }

    /** For a private variable of the kernel or of a recursive function, this counts from the start of its own. */
    int offsetOf(Variable variable) {
        return Objects.requireNonNull(offsets.get(variable));
    }

    /** A variable's address as the first thread sees it. */
    int addressOf(Variable variable) {
        return offsetOf(variable) + (threadVariables.contains(variable) ? functionPrivateBytes : 0);
    }

    boolean usesSharedMemory() {
        for (Plan plan : plans) {
            if (plan.procedure.variables().stream().anyMatch(variable -> variable.space() == Space.SHARED)) return true;
        }
        return false;
    }

    byte[] tables() {
        byte[] tables = new byte[tableBytes];
        offsets.forEach((variable, offset) -> {
            if (variable.space() == Space.CONSTANT)
                MemorySegment.ofArray(tables).asSlice(offset).copyFrom(variable.content());
        });
        return tables;
    }
}

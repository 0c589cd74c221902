package dev.merapi.internal.emit.jvm;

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
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * Where a kernel's variables lie in the arrays of its {@link BlockRunner}. A function neither recurses nor gives way to
 * another thread, so one copy of its variables and of its frame serves the whole block. The kernel's own come after
 * those, once for each thread.
 */
final class VariableLayout {
    private static final int ALIGNMENT = 16;

    /** The kernel's plan is the last. */
    final List<Plan> plans = new ArrayList<>();

    final int dynamicSharedOffset;
    final int functionPrivateBytes;
    final int threadPrivateBytes;
    final int functionSlots;

    private final Map<Procedure, Integer> indices = new HashMap<>();
    private final List<Integer> frameOffsets = new ArrayList<>();
    private final Map<Variable, Integer> offsets = new LinkedHashMap<>();
    private final int tableBytes;
    private final Set<Space> intSpaces = EnumSet.of(Space.SHARED, Space.PRIVATE);

    VariableLayout(Procedure kernel) {
        int slots = 0;
        int shared = 0;
        int tables = 0;
        int functionPrivate = 0;
        int threadPrivate = 0;
        for (Procedure procedure : kernel.withCallees()) {
            Plan plan = new Plan(procedure, procedure.equals(kernel));
            indices.put(procedure, plans.size());
            plans.add(plan);
            frameOffsets.add(slots);
            procedure.instructions().forEach(this::noteWidth);
            if (!plan.isKernel) slots += plan.frameSize();
            for (Variable variable : procedure.variables()) {
                if (variable.equals(Variable.DYNAMIC_SHARED) || offsets.containsKey(variable)) continue;
                if (variable.space() == Space.SHARED) shared = place(variable, shared);
                else if (variable.space() == Space.CONSTANT) tables = place(variable, tables);
                else if (plan.isKernel) threadPrivate = place(variable, threadPrivate);
                else functionPrivate = place(variable, functionPrivate);
            }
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

    /** For a private variable of the kernel, this counts from the start of the thread's own. */
    int offsetOf(Variable variable) {
        return Objects.requireNonNull(offsets.get(variable));
    }

    boolean usesSharedMemory() {
        return kernel().procedure.variables().stream().anyMatch(variable -> variable.space() == Space.SHARED);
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

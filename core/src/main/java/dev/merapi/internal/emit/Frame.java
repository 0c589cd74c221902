package dev.merapi.internal.emit;

import dev.merapi.error.ComputeException;
import dev.merapi.error.ErrorCode;
import dev.merapi.internal.ir.Procedure;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.ir.Variable;
import dev.merapi.internal.kernel.Space;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/** The variables of one space, laid out one after another. Dynamic shared memory follows them. */
public final class Frame {
    /** Of the frame's start and size. */
    public static final int ALIGNMENT = 16;

    private final Map<Variable, Integer> offsets = new LinkedHashMap<>();
    private final int bytes;

    public Frame(Space space, List<Procedure> procedures) {
        long end = 0;
        for (Procedure procedure : procedures) {
            for (Variable variable : procedure.variables()) {
                boolean placed = variable.equals(Variable.DYNAMIC_SHARED) || offsets.containsKey(variable);
                if (variable.space() != space || placed) continue;
                long start = alignUp(end, variable.alignment());
                end = start + Math.max(1, variable.bytes());
                if (end > Integer.MAX_VALUE - ALIGNMENT) {
                    throw new ComputeException(
                            ErrorCode.INVALID_SIZE, "the kernel declares 2 GiB or more of " + space + " memory");
                }
                offsets.put(variable, (int) start);
            }
        }
        // A pointer whose space is known only at run time is followed into each space, whether that has variables or
        // not.
        if (end == 0 && space != Space.SHARED && accesses(space, procedures)) end = 1;
        bytes = (int) alignUp(end, ALIGNMENT);
    }

    private static boolean accesses(Space space, List<Procedure> procedures) {
        for (Procedure procedure : procedures) {
            for (Value value : procedure.instructions()) {
                if (value.effects().touches(space)) return true;
            }
        }
        return false;
    }

    private static long alignUp(long offset, int alignment) {
        return Math.ceilDiv(offset, alignment) * alignment;
    }

    public int bytes() {
        return bytes;
    }

    public int offset(Variable variable) {
        return offsets.getOrDefault(variable, bytes);
    }

    /** The content of a frame of tables, as comma-separated 64-bit literals that both C and PTX accept. */
    public String initializer() {
        MemorySegment content = MemorySegment.ofArray(new long[bytes / Long.BYTES]);
        offsets.forEach((table, offset) -> content.asSlice(offset).copyFrom(table.content()));
        StringJoiner literals = new StringJoiner(",");
        long[] words = content.toArray(ValueLayout.JAVA_LONG);
        for (int i = 0; i < words.length; i++) literals.add((i % 8 == 0 ? "\n0x" : "0x") + Long.toHexString(words[i]));
        return literals.toString();
    }
}

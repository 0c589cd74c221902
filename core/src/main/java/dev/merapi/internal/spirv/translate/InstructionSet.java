package dev.merapi.internal.spirv.translate;

import dev.merapi.internal.ir.Value;
import java.util.List;

/** What the instructions mean, other than those of control flow. */
public interface InstructionSet {
    /** Builds an instruction, and gives the leaves of its result, or none. */
    List<Value> translate(Step step);
}

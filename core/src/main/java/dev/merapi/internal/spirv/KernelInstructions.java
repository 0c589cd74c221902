package dev.merapi.internal.spirv;

import dev.merapi.internal.ir.Value;
import dev.merapi.internal.spirv.instruction.AtomicInstructions;
import dev.merapi.internal.spirv.instruction.Composites;
import dev.merapi.internal.spirv.instruction.Conversions;
import dev.merapi.internal.spirv.instruction.FloatInstructions;
import dev.merapi.internal.spirv.instruction.GroupInstructions;
import dev.merapi.internal.spirv.instruction.IntegerInstructions;
import dev.merapi.internal.spirv.instruction.LaneInstructions;
import dev.merapi.internal.spirv.instruction.MemoryInstructions;
import dev.merapi.internal.spirv.module.Opcode;
import dev.merapi.internal.spirv.opencl.ClInstructions;
import dev.merapi.internal.spirv.translate.InstructionSet;
import dev.merapi.internal.spirv.translate.Step;
import java.util.List;

/** The instructions that a kernel may use, each handed to its family. */
final class KernelInstructions implements InstructionSet {
    @Override
    public List<Value> translate(Step step) {
        return switch (step.opcode.family) {
            case INTEGER -> IntegerInstructions.translate(step);
            case FLOAT -> FloatInstructions.translate(step);
            case CONVERSION -> Conversions.translate(step);
            case COMPOSITE -> Composites.translate(step);
            case MEMORY -> MemoryInstructions.translate(step);
            case ATOMIC -> AtomicInstructions.translate(step);
            case GROUP -> step.translation.group(step.in, () -> GroupInstructions.translate(step));
            case LANE -> step.translation.group(step.in, () -> LaneInstructions.translate(step));
            case EXTENDED -> ClInstructions.translate(step);
            case HEADER, ANNOTATION, TYPE, CONSTANT, FLOW, HINT, IMAGE -> {
                step.require(step.opcode == Opcode.UNDEF && step.type().isSized(), "it cannot stand within a block");
                yield step.code.zeros(step.in, step.type());
            }
        };
    }
}

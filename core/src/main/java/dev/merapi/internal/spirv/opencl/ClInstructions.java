package dev.merapi.internal.spirv.opencl;

import dev.merapi.internal.ir.Value;
import dev.merapi.internal.spirv.translate.Step;
import java.util.List;

/** Hands an OpExtInst to the family of the function that it calls. */
public final class ClInstructions {
    private ClInstructions() {}

    public static List<Value> translate(Step step) {
        if (!step.module.openClSets.contains(step.literal(0)))
            throw step.in.notA("an imported instruction set", step.literal(0));
        ClFunction function = ClFunction.of(step.literal(1));
        if (function == null) throw step.in.invalid("OpenCL.std has no instruction " + step.literal(1));
        Step call = step.skip(2);
        step.require(
                function == ClFunction.PRINTF || call.count() == function.arity, "the number of operands is wrong");
        return switch (function.family) {
            case MATH -> ClMath.translate(call, function);
            case GEOMETRIC -> ClGeometry.translate(call, function);
            case INTEGER -> ClIntegers.translate(call, function);
            case VECTOR -> ClVectors.translate(call, function);
            case PRINT -> ClPrint.translate(call);
        };
    }
}

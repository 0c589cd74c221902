package dev.merapi.internal.emit;

import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.KnownBits;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Procedure;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Finds the integers whose origin must be hidden from NVIDIA's ptxas, because it would combine them wrongly with their
 * uses. An emitter passes each through a sum with a zero that ptxas cannot know. Each rule names a fault of ptxas 13.0.
 */
public final class Hazards {
    /** An emitter takes this many zeros in turn, since the same one could cancel out of {@code -(a + zero) + zero}. */
    public static final int ZEROS = 16;

    private final Lineage lineage;
    private final KnownBits known;
    private final Set<Value> hidden = new HashSet<>();

    // The operands whose origins matter, by their use. Each list is followed back once, which keeps the time linear.
    private final List<Value> ofIntExtremes = new ArrayList<>();
    private final List<Value> ofSignedExtremes = new ArrayList<>();
    private final List<Value> ofUnsignedMaxima = new ArrayList<>();
    private final List<Value> ofRightShifts = new ArrayList<>();
    private final List<Value> ofLargeScalings = new ArrayList<>();

    private Hazards(Lineage lineage, KnownBits known) {
        this.lineage = lineage;
        this.known = known;
    }

    /** The instructions whose results must be hidden, and the parameters of a function that must. */
    public static Set<Value> of(Procedure procedure, KnownBits known) {
        List<Block> blocks = procedure.blocks();
        Hazards hazards = new Hazards(new Lineage(blocks), known);
        for (Block block : blocks) {
            for (Value value : block.body()) {
                if (value.type().isInteger() && !value.isConstant()) hazards.inspect(value);
            }
        }
        for (Value parameter : procedure.parameters()) {
            if (!procedure.isKernel() && parameter.type().isInteger()) hazards.hidden.add(parameter);
        }
        hazards.inspectOrigins();
        return hazards.hidden;
    }

    /** The same for code that goes through NVIDIA's C compiler first. */
    public static Set<Value> ofC(Procedure procedure, KnownBits known) {
        Set<Value> hidden = of(procedure, known);
        for (Block block : procedure.blocks()) {
            for (Value value : block.body()) {
                // Its OpenCL driver can make (long) a - 100 of (long) (a - 100).
                if (value.op() != Op.Convert.CAST || value.type() != Type.I64) continue;
                if (value.operand(0).type() == Type.I32 && Lineage.isSum(value.operand(0)))
                    hidden.add(value.operand(0));
            }
        }
        return hidden;
    }

    private void inspect(Value value) {
        Op op = value.op();
        boolean wide = value.type().isWide();
        // It may inline a function, so what crosses a call in either direction could complete any of the patterns.
        if (op instanceof Op.Call
                || (op instanceof Op.Result && value.operand(0).op() instanceof Op.Call)) hidden.add(value);
        // It takes an absolute value never to be negative, which that of MIN_VALUE is.
        if (op == Op.Unary.ABS) hidden.add(value);
        for (Value operand : value.operands()) {
            // It makes a rotation of (a << 7) - (a >>> 57), and of (a << 7) + (a >> 57).
            if (Lineage.isSum(value) && completesRotation(operand)) hidden.add(operand);
            // It loses a carry where it subtracts a long from the high half of a product of ints.
            if (wide && op instanceof Op.Convert && isHighProduct(operand)) hidden.add(operand);
        }
        if (isExtreme(value)) {
            List<Value> candidates = value.operands().reversed().subList(0, 2);
            if (!wide) ofIntExtremes.addAll(candidates);
            if (isUnsignedMaximum(value)) ofUnsignedMaxima.addAll(candidates);
            else if (!isUnsigned(value)) ofSignedExtremes.addAll(candidates);
        }
        if (!wide && op == Op.Binary.SHIFT_RIGHT && !known.isNonNegative(value.operand(0)))
            ofRightShifts.add(value.operand(0));
        if (Lineage.factor(value) != 0 && lineage.scale(value) == Lineage.BEYOND_INT)
            ofLargeScalings.add(value.operand(0));
    }

    private void inspectOrigins() {
        // It drops the negation from max(max(a, -b), c).
        for (Value value : lineage.origins(ofIntExtremes, true)) {
            if (lineage.mayBeNegation(value) && !isExtreme(value)) hidden.add(value);
        }
        // It folds min(max(a, 0), 0) and max(min(a, 0), 0) to 0, even if the maximum is unsigned.
        for (Value value : lineage.origins(ofSignedExtremes, false)) {
            if (isExtreme(value) && isUnsignedMaximum(value)) hidden.add(value);
        }
        for (Value value : lineage.origins(ofUnsignedMaxima, false)) {
            if (isExtreme(value) && !isUnsigned(value)) hidden.add(value);
        }
        // If it knows that an int's sign bit is set, it takes the bits that >> brings in to be zeros.
        // And of (-(int) a >> 8) + b, for a long a, it makes b - ((int) a >> 8).
        for (Value value : lineage.origins(ofRightShifts, true)) {
            if (showsBits(value) || lineage.mayBeNegation(value)) hidden.add(value);
        }
        // In a * 65536 * 65537 + 1, it keeps only 32 bits of the constants' product.
        for (Value value : lineage.origins(ofLargeScalings, false)) {
            if (lineage.scale(value) > 1) hidden.add(value);
        }
    }

    /** Whether ptxas follows single bits through an instruction. */
    private static boolean showsBits(Value value) {
        return switch (value.op()) {
            case Op.Binary op -> op.shifts() || op == Op.Binary.AND || op == Op.Binary.OR || op == Op.Binary.XOR;
            case Op.Unary op -> op == Op.Unary.NOT;
            default -> Lineage.isFromPrivateMemory(value);
        };
    }

    /** Whether a value is a minimum or a maximum, or a selection of which ptxas makes one. */
    private static boolean isExtreme(Value value) {
        if (!(value.op() instanceof Op.Select)) return value.op() == Op.Binary.MIN || value.op() == Op.Binary.MAX;
        Value test = value.operand(0);
        return test.op() instanceof Op.Compare
                && isCompared(value.operand(1), test)
                && isCompared(value.operand(2), test);
    }

    /** A constant may differ by one from the one in the test. */
    private static boolean isCompared(Value value, Value test) {
        return value.isConstant()
                ? test.operand(0).isConstant() || test.operand(1).isConstant()
                : test.operands().contains(value);
    }

    private static boolean isUnsigned(Value extreme) {
        return extreme.op() instanceof Op.Select
                && extreme.operand(0).op() instanceof Op.Compare test
                && test.isUnsigned();
    }

    /** An unsigned comparison always asks whether its first operand is the lesser. */
    private static boolean isUnsignedMaximum(Value extreme) {
        return isUnsigned(extreme)
                && (extreme.operand(1).equals(extreme.operand(0).operand(1))
                        || extreme.operand(2).equals(extreme.operand(0).operand(0)));
    }

    private static boolean isHighProduct(Value value) {
        return value.op() == Op.Binary.MULTIPLY_HIGH || value.op() == Op.Binary.UNSIGNED_MULTIPLY_HIGH;
    }

    private boolean completesRotation(Value value) {
        return (value.op() == Op.Binary.SHIFT_RIGHT || value.op() == Op.Binary.UNSIGNED_SHIFT_RIGHT)
                && value.operand(1).isConstant()
                && lineage.isShiftedLeft(
                        value.operand(0), Long.SIZE - value.operand(1).bits());
    }
}

package dev.merapi.internal.ir.pass;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Builder;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Procedure;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.ir.pass.simplify.ConstantDivision;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class ConstantDivisionTest {
    @Test
    void everyQuotientAndRemainderIsThatOfTheDivision() {
        List<Long> numbers =
                new ArrayList<>(new SplittableRandom(1).longs(20).boxed().toList());
        for (int bit : new int[] {0, 1, 2, 3, 10, 30, 31, 32, 62, 63}) {
            for (long near = -1; near <= 1; near++) numbers.addAll(List.of((1L << bit) + near, -(1L << bit) + near));
        }
        for (Type type : List.of(Type.I32, Type.I64)) {
            for (Op.Binary op : List.of(
                    Op.Binary.DIVIDE, Op.Binary.REMAINDER, Op.Binary.UNSIGNED_DIVIDE, Op.Binary.UNSIGNED_REMAINDER)) {
                for (long divisor : numbers) {
                    for (long dividend : numbers) compare(type, op, dividend, divisor);
                }
            }
        }
    }

    /** The division is not folded, but the builder folds all that replaces it. */
    private static void compare(Type type, Op.Binary op, long dividend, long divisor) {
        Builder out = new Builder(new Block());
        Value a = out.constant(type, dividend);
        Value b = out.constant(type, divisor);
        if (b.bits() == 0) return;
        Value division = new Value(op, type, null, a, b);
        out.block().body().add(division);
        out.returns(division);
        ConstantDivision.run(Procedure.function("divide", List.of(type), out.block()));
        assertEquals(
                out.binary(op, a, b).bits(),
                out.block().terminator().operands().getFirst().bits(),
                () -> op + " of " + a.bits() + " and " + b.bits() + " in " + type);
    }
}

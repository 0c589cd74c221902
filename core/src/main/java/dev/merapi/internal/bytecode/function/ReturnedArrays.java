package dev.merapi.internal.bytecode.function;

import dev.merapi.internal.bytecode.classfile.Refusal;
import dev.merapi.internal.bytecode.interpret.Compilation;
import dev.merapi.internal.bytecode.value.Datum.Composite;
import dev.merapi.internal.bytecode.value.Form;
import dev.merapi.internal.bytecode.value.Output;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.ir.pass.lowering.CallStack;
import java.util.ArrayList;
import java.util.List;

/** Moves the arrays that come out of one recursive call from its frame, which the next call will overwrite, to its caller's. */
final class ReturnedArrays {
    private record Move(Composite from, Composite to) {}

    private final Compilation compilation;
    private final CallStack.Span frame;
    private final List<Move> moves = new ArrayList<>();

    ReturnedArrays(Compilation compilation, CallStack.Span frame) {
        this.compilation = compilation;
        this.frame = frame;
    }

    /** The reference may also be to an older array, or to one that has just been moved. */
    Composite keep(Composite array) {
        if (!(array.form instanceof Form.Numbers) || !array.parts[1].value().isConstant()) {
            throw new Refusal(
                    "an array that a recursive call makes can outlive it only if it holds primitives and always has one length",
                    "return a record, or let the first caller make the array and pass it in to be filled");
        }
        Composite kept = keep(array, 0);
        moves.add(new Move(array, kept));
        return kept;
    }

    private Composite keep(Composite array, int firstMove) {
        Output out = compilation.out;
        Value address = array.parts[0].value();
        for (int i = firstMove; i < moves.size(); i++) {
            Move move = moves.get(i);
            if (!move.from.form.equals(array.form)
                    || !move.from.parts[1].value().equals(array.parts[1].value())) continue;
            int next = i + 1;
            return (Composite) compilation.either(
                    out.equal(move.from.parts[0].value(), address), () -> move.to, () -> keep(array, next));
        }
        Value offset = out.binary(Op.Binary.SUBTRACT, address, frame.start());
        return (Composite) compilation.either(
                out.compare(Op.Compare.UNSIGNED_LESS, offset, frame.bytes()),
                () -> compilation.arrays.copies.copyOf(array),
                () -> array);
    }
}

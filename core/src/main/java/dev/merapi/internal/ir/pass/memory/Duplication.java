package dev.merapi.internal.ir.pass.memory;

import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Edge;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Procedure;
import dev.merapi.internal.ir.Value;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Copies a kernel with all that it calls, so that passes can change the copy alone. */
final class Duplication {
    private final Map<Procedure, Procedure> procedures = new HashMap<>();
    private final Map<Block, Block> blocks = new HashMap<>();
    private final Map<Value, Value> values = new HashMap<>();

    private Duplication() {}

    static Procedure of(Procedure kernel) {
        Duplication pass = new Duplication();
        List<Procedure> originals = kernel.withCallees();
        for (Procedure original : originals) {
            Block entry = pass.copyOf(original.entry());
            pass.procedures.put(
                    original,
                    original.isKernel()
                            ? Procedure.kernel(original.name(), entry)
                            : Procedure.function(original.name(), original.results(), entry));
        }
        for (Procedure original : originals) {
            for (Block block : original.blocks()) pass.fill(block);
        }
        return pass.copyOf(kernel);
    }

    private void fill(Block original) {
        Block copy = copyOf(original);
        for (Value parameter : original.parameters()) values.put(parameter, copy.addParameter(parameter.type()));
        for (Value value : original.body()) {
            Op op = value.op() instanceof Op.Call(Procedure callee) ? new Op.Call(copyOf(callee)) : value.op();
            copy.body()
                    .add(new Value(
                            op, value.type(), value.location(), value.operands().toArray(new Value[0])));
            values.put(value, copy.body().getLast());
        }
        copy.terminate(original.terminator());
        copy.replaceEdges(edge -> new Edge(copyOf(edge.target()), edge.arguments()));
        copy.replaceReads(value -> Objects.requireNonNull(values.get(value)));
    }

    private Block copyOf(Block original) {
        return blocks.computeIfAbsent(original, _ -> new Block());
    }

    private Procedure copyOf(Procedure original) {
        return Objects.requireNonNull(procedures.get(original));
    }
}

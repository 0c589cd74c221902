package dev.merapi.internal.ir.pass.simplify;

import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Builder;
import dev.merapi.internal.ir.Procedure;
import dev.merapi.internal.ir.Terminator;
import dev.merapi.internal.ir.Value;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Replaces instructions by others, which may take new blocks. */
public final class Rewriting {
    public interface Rule {
        /** Appends what stands for an instruction, and gives its result; or gives null to keep it. */
        @Nullable
        Value rewrite(Builder out, Value value);
    }

    private Rewriting() {}

    public static void apply(Procedure procedure, Rule rule) {
        apply(procedure, _ -> true, rule);
    }

    public static void apply(Procedure procedure, Predicate<Block> where, Rule rule) {
        Substitution replaced = new Substitution();
        for (Block block : procedure.blocks()) {
            if (!where.test(block)) continue;
            Terminator end = block.terminator();
            List<Value> body = List.copyOf(block.body());
            block.body().clear();
            Builder out = new Builder(block);
            for (Value value : body) {
                out.at(value.location());
                value.operands().replaceAll(replaced);
                Value result = rule.rewrite(out, value);
                if (result == null) out.block().body().add(value);
                else replaced.replace(value, result);
            }
            out.block().terminate(end);
        }
        replaced.applyTo(procedure.blocks());
    }
}

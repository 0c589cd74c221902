package dev.merapi.internal.ir.pass.simplify;

import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Value;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;

/** Replaces values by others throughout a procedure. A replacement may itself be replaced. */
public final class Substitution implements UnaryOperator<Value> {
    private final Map<Value, Value> replacements = new HashMap<>();

    public void replace(Value old, Value replacement) {
        replacements.put(old, replacement);
    }

    @Override
    public Value apply(Value value) {
        Value last = value;
        for (Value next = replacements.get(last); next != null; next = replacements.get(last)) last = next;
        for (Value step = value; !step.equals(last); ) step = Objects.requireNonNull(replacements.put(step, last));
        return last;
    }

    public void applyTo(List<Block> blocks) {
        if (replacements.isEmpty()) return;
        for (Block block : blocks) block.replaceReads(this);
    }
}

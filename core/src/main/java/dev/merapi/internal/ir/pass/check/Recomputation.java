package dev.merapi.internal.ir.pass.check;

import dev.merapi.internal.ir.Value;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Computes values again in another place, with those of their operands that are not at hand there. */
final class Recomputation {
    private final Predicate<Value> missing;
    private final Map<Value, Value> copies = new HashMap<>();

    Recomputation(Predicate<Value> missing) {
        this.missing = missing;
    }

    /** Appends what the value needs to {@code body}, which all earlier calls' instructions must dominate. */
    Value of(Value value, List<Value> body) {
        Deque<Value> open = new ArrayDeque<>();
        if (isDue(value)) open.push(value);
        while (!open.isEmpty()) {
            Value next = open.element();
            Value[] operands = new Value[next.operands().size()];
            for (int i = 0; i < operands.length && next.equals(open.element()); i++) {
                if (isDue(next.operand(i))) open.push(next.operand(i));
                operands[i] = copies.getOrDefault(next.operand(i), next.operand(i));
            }
            if (!next.equals(open.element())) continue;
            body.add(new Value(next.op(), next.type(), next.location(), operands));
            copies.put(open.pop(), body.getLast());
        }
        return copies.getOrDefault(value, value);
    }

    private boolean isDue(Value value) {
        return missing.test(value) && !copies.containsKey(value);
    }
}

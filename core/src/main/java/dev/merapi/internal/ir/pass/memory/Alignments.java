package dev.merapi.internal.ir.pass.memory;

import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Edge;
import dev.merapi.internal.ir.KnownBits;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Procedure;
import dev.merapi.internal.ir.Sums;
import dev.merapi.internal.ir.Sums.Sum;
import dev.merapi.internal.ir.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Proves that addresses are multiples of powers of two. It works back from the address, so it follows loops by induction, and
 * finds the least that would have to be true of the kernel's arguments.
 */
public final class Alignments {
    private static final int MAX_DEPTH = 6;

    private final KnownBits known;
    private final Sums sums;
    private final List<Value> negotiable;
    private final Map<Value, List<Value>> sources = new HashMap<>();

    /** The low zero bits of the parameters on which the proofs so far rest. */
    private Map<Value, Integer> supposed = new HashMap<>();

    /** @param negotiable the arguments of which anything may be asked, since the launch will check it */
    public Alignments(Procedure procedure, KnownBits known, List<Value> negotiable) {
        this.known = known;
        this.sums = new Sums(known);
        this.negotiable = negotiable;
        for (Block block : procedure.blocks()) {
            for (Edge edge : block.terminator().edges()) {
                for (int i = 0; i < edge.arguments().size(); i++)
                    sources.computeIfAbsent(edge.target().parameters().get(i), _ -> new ArrayList<>())
                            .add(edge.arguments().get(i));
            }
        }
    }

    /** Whether the address is a multiple of {@code bytes}. If so, {@link #multipleAskedOf} counts what that takes. */
    boolean prove(Value address, int bytes) {
        return attempt(address, Integer.numberOfTrailingZeros(bytes), MAX_DEPTH);
    }

    int multipleAskedOf(Value argument) {
        return 1 << supposed.getOrDefault(argument, 0);
    }

    /** A proof that fails leaves nothing supposed. */
    private boolean attempt(Value value, int zeros, int depth) {
        Map<Value, Integer> before = new HashMap<>(supposed);
        if (hasZeros(value, zeros, depth)) return true;
        supposed = before;
        return false;
    }

    private boolean hasZeros(Value value, int zeros, int depth) {
        Sum sum = sums.low(value);
        if (Long.numberOfTrailingZeros(sum.constant()) < zeros) return false;
        for (Map.Entry<Value, Long> term : sum.terms().entrySet()) {
            if (!termHasZeros(term.getKey(), zeros - Long.numberOfTrailingZeros(term.getValue()), depth)) return false;
        }
        return true;
    }

    private boolean termHasZeros(Value term, int zeros, int depth) {
        if (known.trailingZeros(term) >= zeros) return true;
        if (negotiable.contains(term)) {
            supposed.merge(term, zeros, Math::max);
            return true;
        }
        if (supposed.getOrDefault(term, 0) >= zeros) return true;
        if (depth == 0) return false;
        if (term.op() == Op.Binary.MULTIPLY) {
            Value a = term.operand(0);
            Value b = term.operand(1);
            return attempt(b, zeros - known.trailingZeros(a), depth - 1)
                    || attempt(a, zeros - known.trailingZeros(b), depth - 1);
        }
        List<Value> choices = term.op() instanceof Op.Select ? term.operands().subList(1, 3) : sources.get(term);
        if (choices == null) return false;
        supposed.put(term, zeros);
        for (Value choice : choices) {
            if (!hasZeros(choice, zeros, depth - 1)) return false;
        }
        return true;
    }
}

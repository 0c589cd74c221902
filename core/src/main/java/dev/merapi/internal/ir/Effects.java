package dev.merapi.internal.ir;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What a kernel does that its launch must allow for. Make it before faults and printing are lowered. */
public final class Effects {
    private final BitSet written = new BitSet();
    private boolean barriers;
    private boolean warps;

    public Effects(Procedure kernel) {
        Map<Value, List<Value>> sources = new HashMap<>();
        Deque<Value> addresses = new ArrayDeque<>();
        for (Block block : kernel.blocks()) {
            for (Value value : block.body()) {
                Op op = value.op();
                barriers |= op instanceof Op.Barrier;
                warps |= op instanceof Op.Collective && !(op instanceof Op.Barrier);
                if (writes(op) && value.operand(0).type() == Type.I64) addresses.add(value.operand(0));
                if (op.isPure() || op instanceof Op.Shuffle) sources.put(value, value.operands());
            }
            for (Edge edge : block.terminator().edges()) {
                for (int i = 0; i < edge.arguments().size(); i++) {
                    sources.computeIfAbsent(edge.target().parameters().get(i), _ -> new ArrayList<>())
                            .add(edge.arguments().get(i));
                }
            }
        }
        Set<Value> reached = new HashSet<>();
        while (!addresses.isEmpty()) {
            Value value = addresses.pop();
            if (reached.add(value)) addresses.addAll(sources.getOrDefault(value, List.of()));
        }
        for (int word = 0; word < kernel.parameters().size(); word++) {
            written.set(word, reached.contains(kernel.parameters().get(word)));
        }
    }

    private static boolean writes(Op op) {
        return op instanceof Op.Store
                || op instanceof Op.AtomicStore
                || op instanceof Op.Atomic
                || op instanceof Op.CompareAndExchange;
    }

    /** Whether an address that the kernel writes to may be computed from this argument, without passing through memory. */
    public boolean mayWriteThrough(int word) {
        return written.get(word);
    }

    public boolean usesBarriers() {
        return barriers;
    }

    /** Whether it has a shuffle, a ballot or a warp barrier. */
    public boolean usesWarps() {
        return warps;
    }
}

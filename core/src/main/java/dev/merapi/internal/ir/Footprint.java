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
public final class Footprint {
    private final BitSet read;
    private final BitSet written;
    private final BitSet stored;
    private boolean barriers;
    private boolean warps;

    public Footprint(Procedure kernel) {
        Map<Value, List<Value>> sources = new HashMap<>();
        Deque<Value> loads = new ArrayDeque<>();
        Deque<Value> stores = new ArrayDeque<>();
        Deque<Value> data = new ArrayDeque<>();
        for (Block block : kernel.blocks()) {
            for (Value value : block.body()) {
                Op op = value.op();
                barriers |= op instanceof Op.Barrier;
                warps |= op instanceof Op.Collective && !(op instanceof Op.Barrier);
                if (reads(op) && value.operand(0).type() == Type.I64) loads.add(value.operand(0));
                if (writes(op)) {
                    if (value.operand(0).type() == Type.I64) stores.add(value.operand(0));
                    data.add(value.operands().getLast());
                }
                if (op.isPure() || op instanceof Op.Shuffle) sources.put(value, value.operands());
            }
            for (Edge edge : block.terminator().edges()) {
                for (int i = 0; i < edge.arguments().size(); i++) {
                    sources.computeIfAbsent(edge.target().parameters().get(i), _ -> new ArrayList<>())
                            .add(edge.arguments().get(i));
                }
            }
        }
        read = wordsBehind(loads, sources, kernel);
        written = wordsBehind(stores, sources, kernel);
        stored = wordsBehind(data, sources, kernel);
    }

    private static BitSet wordsBehind(Deque<Value> open, Map<Value, List<Value>> sources, Procedure kernel) {
        Set<Value> reached = new HashSet<>();
        while (!open.isEmpty()) {
            Value value = open.pop();
            if (reached.add(value)) open.addAll(sources.getOrDefault(value, List.of()));
        }
        BitSet words = new BitSet();
        for (int word = 0; word < kernel.parameters().size(); word++) {
            words.set(word, reached.contains(kernel.parameters().get(word)));
        }
        return words;
    }

    private static boolean reads(Op op) {
        return op instanceof Op.Load
                || op instanceof Op.AtomicLoad
                || op instanceof Op.Atomic
                || op instanceof Op.CompareAndExchange;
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

    /** The same for an address that it reads. */
    public boolean mayReadThrough(int word) {
        return read.get(word);
    }

    /** Whether this argument may go into memory, from where it could come back as an address. */
    public boolean mayStore(int word) {
        return stored.get(word);
    }

    public boolean usesBarriers() {
        return barriers;
    }

    /** Whether it has a shuffle, a ballot or a warp barrier. */
    public boolean usesWarps() {
        return warps;
    }
}

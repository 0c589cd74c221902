package dev.merapi.internal.emit.lanes;

import dev.merapi.internal.emit.lanes.value.VectorUnit;
import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Dominators;
import dev.merapi.internal.ir.Loops;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Procedure;
import dev.merapi.internal.ir.Value;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Picks how many vectors a group has for each value. Several hide each other's latency and share the scalar code, but they need registers,
 * and more lanes wait for the last to leave a loop.
 */
final class GroupSize {
    /** HotSpot compiles about so many in one method, and takes the longer to get there the more there are. */
    private static final int MOST_VECTOR_INSTRUCTIONS = 200;

    /** A loop is worth more code. */
    private static final int MOST_WITH_LOOPS = 500;

    private static final int MOST_VECTORS = 4;

    /** HotSpot puts a group's loads in any order, and across more than two cache lines that misleads the prefetcher. */
    private static final int MOST_STREAMED_BITS = 1024;

    private static final int MOST_IN_LOOPS = 8;
    private static final int MOST_WHERE_LANES_PART = 2;

    /** A row with so many groups may end in one that is partly empty. */
    private static final int MANY_GROUPS = 8;

    private GroupSize() {}

    /**
     * @param narrow the code with one vector for a value
     * @param row how many lanes there will mostly be work for
     */
    static int vectors(Vectorizer.Result narrow, int row, int warpSize) {
        VectorUnit unit = narrow.unit();
        Procedure main = narrow.code();
        long instructions =
                main.instructions().stream().filter(GroupSize::differs).count();
        List<Loops.Loop> loops = new Loops(new Dominators(main))
                .all().stream().filter(loop -> heldBy(loop) > 0).toList();
        int held = loops.stream().mapToInt(GroupSize::heldBy).max().orElse(0);
        List<Loops.Loop> inner = loops.stream()
                .filter(loop -> !narrow.groupLoops().contains(loop.header()))
                .toList();
        boolean warps = main.isKernel() && narrow.groups() == Vectorizer.Groups.WHOLE;
        int mostLanes = warps
                ? warpSize
                : narrow.groups() == Vectorizer.Groups.UNDIVIDED ? Integer.MAX_VALUE : VectorUnit.MOST_LANES;
        int vectors = inner.isEmpty()
                ? Math.min(MOST_VECTORS, MOST_STREAMED_BITS / unit.bits())
                : inner.stream().anyMatch(GroupSize::testsLanes) ? MOST_WHERE_LANES_PART : MOST_IN_LOOPS;
        for (; vectors > 1; vectors /= 2) {
            int lanes = vectors * unit.lanes();
            if (lanes <= mostLanes
                    && vectors * instructions <= (inner.isEmpty() ? MOST_VECTOR_INSTRUCTIONS : MOST_WITH_LOOPS)
                    && vectors * (held + 1) < unit.registers()
                    && (row % lanes == 0 || (!warps && row >= MANY_GROUPS * lanes))) break;
        }
        return vectors;
    }

    /** One vector serves all parts of what is the same in all lanes. */
    private static boolean differs(Value value) {
        return value.type().isVector() && value.op() != Op.Across.SPLAT;
    }

    /** The vectors that live through a loop. */
    private static int heldBy(Loops.Loop loop) {
        Set<Value> held = new HashSet<>();
        for (Block block : loop.blocks()) held.addAll(block.reads());
        for (Block block : loop.blocks()) {
            block.body().forEach(held::remove);
            block.parameters().forEach(held::remove);
        }
        held.addAll(loop.header().parameters());
        return (int) held.stream().filter(GroupSize::differs).count();
    }

    private static boolean testsLanes(Loops.Loop loop) {
        return loop.blocks().stream()
                .flatMap(block -> block.body().stream())
                .anyMatch(value -> value.op() == Op.Across.TO_SET);
    }
}

package dev.merapi.internal.emit.lanes;

import dev.merapi.internal.emit.lanes.work.Work;
import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Dominators;
import dev.merapi.internal.ir.Edge;
import dev.merapi.internal.ir.Loops;
import dev.merapi.internal.ir.Reachability;
import dev.merapi.internal.ir.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The order of a {@link Work}'s blocks in vector code. Each lies within the code of its dominator, so that it is skipped with that, unless
 * it follows a loop that the dominator is in: then it comes after that loop.
 */
final class Nesting {
    private final Work work;
    private final Loops loops;
    private final Map<Block, List<Block>> within = new HashMap<>();
    private final Map<Loops.Loop, List<Block>> after = new HashMap<>();
    private final Map<Block, List<Value>> survivors = new HashMap<>();

    Nesting(Work work) {
        this.work = work;
        Dominators graph = new Dominators(work.code);
        loops = new Loops(graph);
        for (Block block : graph.blocks().subList(1, graph.blocks().size())) {
            if (!isPlaced(block) || block.equals(work.done)) continue;
            Block parent = graph.parent(block);
            Loops.Loop left = loops.all().stream()
                    .filter(loop -> loop.contains(parent) && !loop.contains(block))
                    .findFirst()
                    .orElse(null);
            if (left == null) {
                within.computeIfAbsent(parent, _ -> new ArrayList<>()).add(block);
            } else {
                after.computeIfAbsent(left, _ -> new ArrayList<>()).add(block);
                survivors.put(block, readLater(left, block));
            }
        }
    }

    /** Whether lanes arrive at it in vector code. */
    private boolean isPlaced(Block block) {
        return !work.inTail(block) && !work.isEnd(block);
    }

    private static List<Value> readLater(Loops.Loop loop, Block from) {
        Set<Value> read = Reachability.readFrom(from, loop.header());
        return loop.blocks().stream()
                .flatMap(block -> Stream.concat(block.parameters().stream(), block.body().stream()))
                .filter(value -> read.contains(value) && !value.isFree())
                .toList();
    }

    List<Block> within(Block block) {
        return within.getOrDefault(block, List.of());
    }

    List<Block> after(Loops.Loop loop) {
        return after.getOrDefault(loop, List.of());
    }

    /** The values of a loop that a block after it needs. Each lane brings those of its own last trip. */
    List<Value> survivorsAt(Block block) {
        return survivors.getOrDefault(block, List.of());
    }

    /** The loop that a block is the header of, or null. */
    Loops.@Nullable Loop headedBy(Block block) {
        Loops.Loop loop = loops.innermost(block);
        return loop != null && loop.header().equals(block) ? loop : null;
    }

    /** Where lanes arrive that leave a loop. */
    List<Block> exitsOf(Loops.Loop loop) {
        return loop.blocks().stream()
                .flatMap(block -> block.terminator().edges().stream())
                .map(Edge::target)
                .filter(target -> !loop.contains(target) && isPlaced(target))
                .distinct()
                .toList();
    }
}

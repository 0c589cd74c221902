package dev.merapi.runtime;

import dev.merapi.internal.runtime.RuntimeGraph;

/**
 * Recorded commands, which {@link CommandQueue#replay} runs for about the price of one launch. It keeps their memory
 * reachable, and owns the scratch memory of its algorithms.
 *
 * {@snippet :
 * try (Graph step = gpu.record(commands -> {
 *     commands.launch(Grid.of(n), t -> next.set(t.globalIndex(), now.get(t.globalIndex()) / 2));
 *     commands.copy(next, now, n);
 * })) {
 *     for (int i = 0; i < 1000; i++) gpu.queue().replay(step);
 * }
 * }
 */
public sealed interface Graph extends AutoCloseable permits RuntimeGraph {
    /** Frees the graph after its queued replays. */
    @Override
    void close();
}

package dev.merapi.internal.ir.pass;

import static dev.merapi.internal.emit.Compiled.pointer;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.merapi.internal.emit.Compiled;
import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Dominators;
import dev.merapi.internal.ir.Loops;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Procedure;
import dev.merapi.internal.ir.Reachability;
import dev.merapi.internal.ir.Terminator;
import dev.merapi.internal.kernel.BlockShape;
import dev.merapi.internal.kernel.Pointer;
import dev.merapi.kernel.DevicePtr;
import dev.merapi.kernel.KernelBody;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class BoundsChecksTest {
    /** The checks that a thread passes if it does not fault. */
    private static long checks(KernelBody body) {
        List<Block> blocks = Compiled.optimized(BlockShape.ANY, body).entry().blocks();
        Set<Block> returning = Reachability.reaching(blocks, block -> block.terminator() instanceof Terminator.Return);
        return returning.stream()
                .flatMap(block -> block.terminator().edges().stream())
                .filter(edge -> !returning.contains(edge.target()))
                .count();
    }

    @Test
    void aLoopOverAWholeArrayNeedsNoCheck() {
        assertEquals(0, checks(t -> {
            DevicePtr<Integer> tile = t.shared(int.class, 1000);
            for (int i = 0; i < 1000; i++) tile.set(i, i);
            for (int i = 998; i >= 0; i -= 3) tile.set(i + 1, i);
            for (int i = t.threadIndex(); i < 500; i += t.blockSize()) tile.set(2 * i + 1, i);
        }));
    }

    @Test
    void aTestAroundAnAccessReplacesItsCheck() {
        assertEquals(0, checks(t -> {
            DevicePtr<Integer> tile = t.shared(int.class, 256);
            if (t.threadIndex() < 128) tile.set(t.threadIndex(), tile.get(t.threadIndex() + 128));
        }));
    }

    @Test
    void aLoopThatMayLeaveTheArrayKeepsItsCheck() {
        int step = Integer.parseInt("3");
        assertEquals(1, checks(t -> {
            DevicePtr<Integer> tile = t.shared(int.class, 1000);
            for (int i = 0; i <= 1000; i++) tile.set(i, i);
        }));
        assertEquals(1, checks(t -> {
            DevicePtr<Integer> tile = t.shared(int.class, 1000);
            for (int i = 0; i < 1000; i += step) tile.set(i, i);
        }));
        assertEquals(1, checks(t -> {
            DevicePtr<Integer> tile = t.shared(int.class, 1000);
            for (int i = 0; i < 1000; i += Math.max(step, 1)) tile.set(i, i);
        }));
    }

    @Test
    void aLoopWhoseIndicesMoveEvenlyGetsAFrontWithNoCheck() {
        Pointer<Integer> data = pointer(int.class);
        int n = Integer.parseInt("100");
        List<KernelBody> bodies = List.of(
                t -> {
                    for (int k = 0; k < n; k++) data.set(k, data.get(k * n + t.threadIndex()) + data.get(n) / n);
                },
                t -> {
                    for (long i = t.globalIndex(); i < n; i += t.globalSize()) data.set(i, 1);
                },
                _ -> {
                    for (int i = n, j = 0; i >= 0; i--, j += 2) data.set(j, data.get(i));
                });
        for (KernelBody body : bodies) {
            Procedure kernel = Compiled.optimized(BlockShape.ANY, body).entry();
            List<Loops.Loop> loops = new Loops(new Dominators(kernel)).all();
            assertEquals(2, loops.size());
            assertEquals(2, loops.getFirst().blocks().size(), "a header, and a body with no branch");
        }
    }

    @Test
    void fourTripsOfALoopShareOneCheckIfTheirIndicesDoNotMoveEvenly() {
        Pointer<Integer> data = pointer(int.class);
        long count = Long.parseLong("100");
        KernelBody body = _ -> {
            int sum = 0;
            for (long i = 0; i < count; i++) sum += data.get(i & 15);
            data.setUnchecked(0, sum);
        };
        assertEquals(2, checks(body));
        assertEquals(
                5,
                Compiled.optimized(BlockShape.ANY, body).entry().instructions().stream()
                        .filter(value -> value.op() instanceof Op.Load)
                        .count());
    }

    @Test
    void checksMergeUnlessAStoreOrALoadedIndexComesBetween() {
        Pointer<Integer> data = pointer(int.class);
        assertEquals(
                1, checks(t -> data.set(0, data.get(t.globalIndex()) + data.get(t.globalIndex() + 1) + data.get(9))));
        assertEquals(2, checks(t -> data.set(data.get(t.globalIndex()), 1)));
        assertEquals(2, checks(t -> {
            data.set(t.globalIndex(), 1);
            data.set(t.globalIndex() + 1, 2);
        }));
    }
}

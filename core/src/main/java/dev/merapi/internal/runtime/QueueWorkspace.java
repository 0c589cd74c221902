package dev.merapi.internal.runtime;

import dev.merapi.internal.driver.DeviceInfo;
import dev.merapi.internal.driver.Placement;
import dev.merapi.internal.kernel.BlockShape;
import dev.merapi.internal.kernel.ElementType;
import dev.merapi.internal.kernel.Pointer;
import dev.merapi.kernel.KernelBody;
import dev.merapi.runtime.Allocation;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** A workspace, made of its queue's pooled memory. */
final class QueueWorkspace implements Workspace {
    private static final int EPOCHS = 1 << 30;
    private static final long SMALLEST_BOARD = 1 << 10;

    private final RuntimeQueue queue;
    private final Shared shared;
    private final List<Allocation<?>> borrowed = new ArrayList<>();
    private boolean closed;

    /** What one queue's workspaces keep between them. */
    static final class Shared {
        private final ReentrantLock lock = new ReentrantLock();
        /** Boards that were outgrown, and that an enclosing workspace may still hold. */
        private final List<Allocation<?>> outgrown = new ArrayList<>();

        private volatile @Nullable RuntimeAllocation<Long> board;
        private int epoch;

        void close() {
            RuntimeAllocation<Long> last = board;
            if (last != null) last.close();
        }
    }

    @SuppressWarnings("LockNotBeforeTry") // close() unlocks
    QueueWorkspace(RuntimeQueue queue, Shared shared) {
        this.queue = queue;
        this.shared = shared;
        shared.lock.lock();
    }

    @Override
    public DeviceInfo device() {
        return queue.context.info();
    }

    @Override
    public <T> Pointer<T> scratch(ElementType<T> type, long count) {
        Pointer<T> scratch = borrow(type, count, Placement.DEVICE);
        queue.context.tally.scratchBytes.add(count * type.bytes());
        return scratch;
    }

    @Override
    public <T> Pointer<T> mailbox(ElementType<T> type) {
        return borrow(type, 1, queue.context.device().hasPinnedMemory() ? Placement.HOST : Placement.DEVICE);
    }

    private <T> Pointer<T> borrow(ElementType<T> type, long count, Placement placement) {
        RuntimeAllocation<T> memory = queue.borrow(type, count, placement, false);
        borrowed.add(memory);
        return memory.pointer();
    }

    @Override
    public <T> T receive(Pointer<T> mailbox) {
        queue.finish();
        return mailbox.get(0);
    }

    @Override
    public void zero(Pointer<?> target, long count) {
        try (var _ = queue.context.gate.enter()) {
            Use part = Extents.of(queue.context, target, count, true);
            if (count > 0) queue.submit(Command.zero(part));
        }
    }

    @Override
    public void launch(long blocks, BlockShape shape, int dynamicSharedBytes, KernelBody body) {
        queue.launch(
                GridShape.blocks(1, blocks, 1, 1, shape.threads(), 1, 1).withSharedBytes(dynamicSharedBytes),
                shape,
                body);
    }

    @Override
    public void launch(long threads, KernelBody body) {
        queue.launch(GridShape.threads(1, threads, 1, 1), BlockShape.ANY, body);
    }

    @Override
    public Board board(long words) {
        RuntimeAllocation<Long> board = shared.board;
        if (board == null || board.size() < words || shared.epoch + 1 == EPOCHS) {
            long size = Math.max(
                    words, board == null ? SMALLEST_BOARD : board.size() < words ? 2 * board.size() : board.size());
            RuntimeAllocation<Long> fresh = queue.borrow(ElementType.LONG, size, Placement.DEVICE, true);
            if (board != null) shared.outgrown.add(board);
            board = fresh;
            shared.board = fresh;
            shared.epoch = 0;
        }
        return new Board(board.pointer(), ++shared.epoch);
    }

    @Override
    public void close() {
        if (closed) return;
        closed = true;
        try {
            for (Allocation<?> memory : borrowed) memory.close();
            if (shared.lock.getHoldCount() == 1) {
                while (!shared.outgrown.isEmpty()) shared.outgrown.removeLast().close();
            }
        } finally {
            shared.lock.unlock();
        }
    }
}

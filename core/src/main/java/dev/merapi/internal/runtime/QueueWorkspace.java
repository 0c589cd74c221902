package dev.merapi.internal.runtime;

import dev.merapi.internal.driver.DeviceInfo;
import dev.merapi.internal.driver.Placement;
import dev.merapi.internal.kernel.BlockShape;
import dev.merapi.internal.kernel.ElementType;
import dev.merapi.internal.kernel.Pointer;
import dev.merapi.internal.kernel.Region;
import dev.merapi.internal.runtime.operation.Workspace;
import dev.merapi.kernel.KernelBody;
import dev.merapi.runtime.Allocation;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * A workspace. Small calls are bound by the host, so mailboxes and small scratch come from two stacks that the queue
 * keeps, at the price of an addition; the queue's order makes their reuse safe. The rest comes from the pool.
 */
final class QueueWorkspace implements Workspace {
    private static final int EPOCHS = 1 << 30;
    private static final long SMALLEST_BOARD = 1 << 10;
    private static final long SCRATCH_STACK_BYTES = 2 << 20;
    private static final long MAILBOX_STACK_BYTES = 4 << 10;

    private final RuntimeQueue queue;
    private final Shared shared;
    private @Nullable List<Allocation<?>> borrowed;
    private boolean closed;

    /** What one queue's workspaces keep between them. Its lock is held while any of them is open. */
    static final class Shared {
        private final ReentrantLock lock = new ReentrantLock();
        private final Stack scratch;
        private final Stack mailboxes;
        /** Boards that were outgrown, and that an enclosing workspace may still hold. */
        private final List<Allocation<?>> outgrown = new ArrayList<>();

        private @Nullable RuntimeAllocation<Long> board;
        private int epoch;

        Shared(RuntimeContext context) {
            scratch = new Stack(context, Placement.DEVICE, SCRATCH_STACK_BYTES);
            mailboxes = new Stack(
                    context,
                    context.device().hasPinnedMemory() ? Placement.HOST : Placement.DEVICE,
                    MAILBOX_STACK_BYTES);
        }

        void close() {
            lock.lock();
            try {
                if (board != null) board.close();
                scratch.close();
                mailboxes.close();
            } finally {
                lock.unlock();
            }
        }
    }

    /** Memory that is handed out from the bottom, and is all free again when the outermost workspace closes. */
    private static final class Stack {
        private final RuntimeContext context;
        private final Placement placement;
        private final long bytes;
        private @Nullable RuntimeAllocation<Byte> block;
        private Region region = Region.NONE;
        private MemorySegment onHost = MemorySegment.NULL;
        private long address;
        private long top;

        Stack(RuntimeContext context, Placement placement, long bytes) {
            this.context = context;
            this.placement = placement;
            this.bytes = bytes;
        }

        /** Null if there is no room. */
        <T> @Nullable Pointer<T> push(ElementType<T> type, long count) {
            long size = (Memory.bytesOf(type, count) + Heap.ALIGNMENT - 1) & -Heap.ALIGNMENT;
            if (size > bytes - top) return null;
            if (block == null) allocate();
            top += size;
            return Pointer.global(type, region, address + top - size, count);
        }

        private void allocate() {
            try (var _ = context.gate.enter()) {
                block = context.heap.allocate(ElementType.BYTE, bytes, placement, Heap.ALIGNMENT);
                region = block.pointer().region();
                address = block.pointer().address();
                if (placement == Placement.HOST) onHost = Memory.at(address, bytes);
            }
        }

        void close() {
            if (block != null) block.close();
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
        Pointer<T> scratch = take(shared.scratch, type, count);
        queue.context.tally.scratchBytes.add(count * type.bytes());
        return scratch;
    }

    @Override
    public <T> Pointer<T> mailbox(ElementType<T> type) {
        return take(shared.mailboxes, type, 1);
    }

    private <T> Pointer<T> take(Stack stack, ElementType<T> type, long count) {
        Pointer<T> stacked = stack.push(type, count);
        if (stacked != null) return stacked;
        RuntimeAllocation<T> memory = queue.borrow(type, count, stack.placement, false);
        if (borrowed == null) borrowed = new ArrayList<>();
        borrowed.add(memory);
        return memory.pointer();
    }

    @Override
    public <T> T receive(Pointer<T> mailbox) {
        try (var _ = queue.context.gate.enter()) {
            queue.requireOpen();
            queue.sequencer.finish();
            Stack stack = shared.mailboxes;
            if (stack.placement != Placement.HOST || !mailbox.region().equals(stack.region)) return mailbox.get(0);
            return mailbox.type().read(stack.onHost, mailbox.address() - stack.address);
        }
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
    public boolean mayFault() {
        return true;
    }

    @Override
    public Board board(long words) {
        RuntimeAllocation<Long> board = shared.board;
        if (board == null || board.size() < words || shared.epoch + 1 == EPOCHS) {
            long size = board == null ? SMALLEST_BOARD : board.size();
            RuntimeAllocation<Long> fresh = queue.borrow(
                    ElementType.LONG, size < words ? Math.max(words, 2 * size) : size, Placement.DEVICE, true);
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
            if (shared.lock.getHoldCount() == 1) {
                shared.scratch.top = 0;
                shared.mailboxes.top = 0;
                while (!shared.outgrown.isEmpty()) shared.outgrown.removeLast().close();
            }
            if (borrowed != null) borrowed.forEach(Allocation::close);
        } finally {
            shared.lock.unlock();
        }
    }
}

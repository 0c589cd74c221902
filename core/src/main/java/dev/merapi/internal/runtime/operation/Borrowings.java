package dev.merapi.internal.runtime.operation;

import dev.merapi.internal.driver.Placement;
import dev.merapi.internal.kernel.ElementType;
import dev.merapi.internal.kernel.Pointer;
import dev.merapi.internal.runtime.memory.Memory;
import dev.merapi.internal.runtime.memory.Pool;
import dev.merapi.internal.runtime.memory.RuntimeAllocation;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The memory that one operation has borrowed. Its commands are queued late, so none returns before it ends. */
final class Borrowings {
    private final Operations owner;
    private final List<RuntimeAllocation<Byte>> inUse = new ArrayList<>(0);
    private final List<RuntimeAllocation<Byte>> spare = new ArrayList<>(0);
    private @Nullable Scratchpad pad;

    Borrowings(Operations owner) {
        this.owner = owner;
    }

    Scratchpad pad() {
        if (pad == null) pad = owner.takeScratchpad();
        return pad;
    }

    <T> Pointer<T> onDevice(ElementType<T> type, long count) {
        return take(pad().scratch, type, count);
    }

    <T> Pointer<T> mailbox(ElementType<T> type) {
        return take(pad().mailboxes, type, 1);
    }

    private <T> Pointer<T> take(Scratchpad.Stack stack, ElementType<T> type, long count) {
        Pointer<T> stacked = stack.push(type, count);
        if (stacked != null) return stacked;
        RuntimeAllocation<Byte> block = blockOf(Memory.bytesOf(type, count), stack.placement);
        inUse.add(block);
        return Pointer.global(type, block.pointer().region(), block.pointer().address(), count);
    }

    private RuntimeAllocation<Byte> blockOf(long bytes, Placement placement) {
        for (int i = 0; i < spare.size(); i++) {
            long size = spare.get(i).size();
            boolean fits = size >= bytes && size / 2 <= bytes;
            if (fits && spare.get(i).kind().name().equals(placement.name())) return spare.remove(i);
        }
        try (var _ = owner.memories.core.gate.enter()) {
            return owner.memories.pool.allocate(owner.queue, ElementType.BYTE, bytes, placement, Pool.Purpose.SCRATCH);
        }
    }

    /** Runs a part of the operation, whose scratch later parts get again. */
    <R extends @Nullable Object> R scoped(Supplier<R> part) {
        long scratchTop = pad().scratch.top;
        long mailboxTop = pad().mailboxes.top;
        int blocks = inUse.size();
        R result = part.get();
        pad().scratch.top = scratchTop;
        pad().mailboxes.top = mailboxTop;
        while (inUse.size() > blocks) spare.add(inUse.removeLast());
        return result;
    }

    /** Returns the blocks of the parts that have ended, all of whose commands have been queued. */
    void trim() {
        while (!spare.isEmpty()) spare.removeLast().close();
    }

    void close() {
        try {
            while (!inUse.isEmpty()) spare.add(inUse.removeLast());
            trim();
        } finally {
            if (pad != null) owner.giveBack(pad);
        }
    }
}

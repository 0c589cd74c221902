package dev.merapi.internal.runtime;

import static dev.merapi.error.ErrorCode.INVALID_ACCESS;
import static dev.merapi.error.ErrorCode.INVALID_VALUE;

import dev.merapi.error.ComputeException;
import dev.merapi.internal.driver.Placement;
import dev.merapi.internal.kernel.ElementType;
import dev.merapi.internal.kernel.Pointer;
import dev.merapi.internal.runtime.operation.Workspace;
import dev.merapi.kernel.DevicePtr;
import dev.merapi.runtime.Allocation;
import dev.merapi.runtime.CommandQueue;
import dev.merapi.runtime.Event;
import dev.merapi.runtime.Graph;
import dev.merapi.runtime.MemoryKind;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;

/** A user's queue, and the algorithms' way into the runtime. */
public final class RuntimeQueue extends CommandSink implements CommandQueue {
    private static final long RELAY_BYTES = 32 << 20;

    final Sequencer sequencer;

    private final boolean isDefault;
    private final QueueWorkspace.Shared workspaces;

    RuntimeQueue(RuntimeContext context, Sequencer sequencer, boolean isDefault) {
        super(context);
        this.sequencer = sequencer;
        this.isDefault = isDefault;
        this.workspaces = new QueueWorkspace.Shared(context);
    }

    public static RuntimeQueue of(CommandQueue queue) {
        return (RuntimeQueue) Objects.requireNonNull(queue, "queue");
    }

    /** Waits until no other thread has a workspace on this queue. */
    public Workspace workspace() {
        requireOpen();
        return new QueueWorkspace(this, workspaces);
    }

    /** Pooled memory, which is freed in queue order. The count may be 0. */
    public <T> RuntimeAllocation<T> allocate(ElementType<T> type, long count, MemoryKind kind, boolean zeroed) {
        RuntimeAllocation<T> allocation = borrow(type, count, context.device().placementOf(kind), zeroed);
        context.memoryOf(allocation.pointer()).lifetime.madeOn = sequencer;
        context.tally.allocations.increment();
        return allocation;
    }

    <T> RuntimeAllocation<T> borrow(ElementType<T> type, long count, Placement placement, boolean zeroed) {
        try (var _ = context.gate.enter()) {
            return context.pool.allocate(sequencer, type, count, placement, zeroed);
        }
    }

    @Override
    public <T> Allocation<T> allocate(Class<T> type, long count, MemoryKind kind) {
        ElementType<T> element = ElementType.of(type);
        Memory.requirePositive(count);
        return allocate(element, count, kind, true);
    }

    @Override
    public void closeAllocations() {
        Closing steps = new Closing(context.loss);
        for (Lifetime lifetime : context.lifetimes.newestFirst()) {
            if (sequencer.equals(lifetime.madeOn)) steps.run(lifetime::close);
        }
        steps.throwFirstFailure();
    }

    @Override
    public RuntimeContext context() {
        return context;
    }

    @Override
    void submit(Command command) {
        sequencer.submit(command);
    }

    @Override
    void requireOpen() {
        sequencer.requireOpen();
    }

    @Override
    Use snapshot(MemorySegment bytes) {
        Pointer<Byte> copy = borrow(ElementType.BYTE, bytes.byteSize(), Placement.DEVICE, false)
                .pointer();
        Use whole = Extents.ofBounds(context, copy, true);
        if (whole.bytes() > 0) context.staging.upload(sequencer, bytes, whole);
        return whole;
    }

    @Override
    void release(Use snapshot) {
        snapshot.resource().close();
    }

    @Override
    public <T> void copy(DevicePtr<T> source, DevicePtr<T> target, long count) {
        RuntimeContext from = contextOf(source);
        RuntimeContext to = contextOf(target);
        if (from.equals(context) && to.equals(context)) {
            super.copy(source, target, count);
            return;
        }
        requireSameType(Pointer.of(source), Pointer.of(target));
        relay(Extents.of(from, Pointer.of(source), count, false), Extents.of(to, Pointer.of(target), count, true));
    }

    private RuntimeContext contextOf(DevicePtr<?> pointer) {
        return Pointer.of(pointer).region() instanceof Memory memory ? memory.context : context;
    }

    /** Contexts share no queue and perhaps no driver, so their copies pass through the host. */
    private void relay(Use source, Use target) {
        if (source.resource().context.equals(target.resource().context) && Extents.overlap(source, target)) {
            throw new ComputeException(INVALID_VALUE, "the copy's source and its target overlap");
        }
        source.verify();
        target.verify();
        finish();
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment buffer = arena.allocate(Math.min(source.bytes(), RELAY_BYTES));
            for (long at = 0; at < source.bytes(); at += RELAY_BYTES) {
                MemorySegment part = buffer.asSlice(0, Math.min(RELAY_BYTES, source.bytes() - at));
                source.memory().read(source.address() + at, part);
                target.memory().write(target.address() + at, part);
            }
        }
    }

    @Override
    public void copy(MemorySegment source, DevicePtr<?> target) {
        try (var _ = context.gate.enter()) {
            Use to = transferred(source, target, true);
            if (to.bytes() > 0) context.staging.upload(sequencer, source, to);
        }
    }

    @Override
    public void copy(DevicePtr<?> source, MemorySegment target) {
        try (var _ = context.gate.enter()) {
            Use from = transferred(target, source, false);
            sequencer.finish();
            from.memory().settle();
            if (from.bytes() > 0) context.staging.download(sequencer, from, target);
        }
    }

    private Use transferred(MemorySegment host, DevicePtr<?> pointer, boolean toDevice) {
        requireOpen();
        Staging.requireUsable(host, !toDevice);
        Use use = Extents.ofBytes(context, Pointer.of(pointer), host.byteSize(), toDevice);
        use.verify();
        // Chunks are copied in parallel, so an overlap would mix old and new bytes.
        boolean sharesAddresses = use.memory().isDirect() || use.memory().placement != Placement.DEVICE;
        if (host.isNative()
                && sharesAddresses
                && Extents.overlap(use, new Use(use.memory(), host.address(), host.byteSize(), !toDevice))) {
            throw new ComputeException(INVALID_VALUE, "the segment overlaps the memory at " + pointer);
        }
        return use;
    }

    @Override
    public void copyAsync(MemorySegment source, DevicePtr<?> target) {
        try (var _ = context.gate.enter()) {
            Use to = transferred(source, target, true);
            if (to.bytes() == 0) return;
            try (RuntimeAllocation<Byte> held =
                    context.pool.allocate(context.transfers(), ElementType.BYTE, to.bytes(), Placement.DEVICE, false)) {
                context.uploadNow(source, Extents.ofBounds(context, held.pointer(), true));
                submit(Command.copy(Extents.ofBounds(context, held.pointer(), false), to));
            }
        }
    }

    @Override
    public CompletableFuture<Void> copyAsync(DevicePtr<?> source, MemorySegment target) {
        try (var _ = context.gate.enter()) {
            Use from = transferred(target, source, false);
            if (Staging.isConfined(target)) {
                throw new ComputeException(
                        INVALID_ACCESS,
                        "another thread fills the segment, so it must not be confined; use Arena.ofShared()");
            }
            if (from.bytes() == 0) return mark().future();
            // The host can only be handed chunks, and later commands must not change the source meanwhile.
            Pointer<Byte> held = borrow(ElementType.BYTE, from.bytes(), Placement.DEVICE, false)
                    .pointer();
            Use snapshot = Extents.ofBounds(context, held, true);
            submit(Command.copy(from, snapshot));
            return mark().thenInGate(
                            () -> context.staging.download(context.transfers(), snapshot, target),
                            () -> release(snapshot));
        }
    }

    @Override
    public void prefetch(DevicePtr<?> memory, long count, MemoryKind destination) {
        boolean toDevice = switch (destination) {
            case DEVICE -> true;
            case HOST -> false;
            case MANAGED -> throw new ComputeException(INVALID_VALUE, "memory is prefetched to DEVICE or to HOST");
        };
        try (var _ = context.gate.enter()) {
            requireOpen();
            Use part = Extents.managed(context, Pointer.of(memory), count);
            if (count > 0)
                submit(Command.of(null, queue -> queue.prefetch(part.address(), part.bytes(), toDevice), part));
        }
    }

    @Override
    public void replay(Graph graph) {
        RuntimeGraph own = (RuntimeGraph) Objects.requireNonNull(graph, "graph");
        try (var _ = context.gate.enter()) {
            requireOpen();
            context.requireOwn(own.context, "graph");
            submit(own.replay());
        }
    }

    @Override
    public RuntimeEvent mark() {
        try (var _ = context.gate.enter()) {
            return new RuntimeEvent(context, sequencer, sequencer.mark(true));
        }
    }

    @Override
    public void waitFor(Event event) {
        RuntimeEvent own = (RuntimeEvent) Objects.requireNonNull(event, "event");
        try (var _ = context.gate.enter()) {
            requireOpen();
            if (own.context.equals(context)) submit(own.asBarrier());
            else own.await();
        }
    }

    @Override
    public void finish() {
        try (var _ = context.gate.enter()) {
            requireOpen();
            sequencer.finish();
        }
    }

    @Override
    public long nativeHandle() {
        try (var _ = context.gate.enter()) {
            return sequencer.nativeHandle();
        }
    }

    @Override
    public void close() {
        try (Gate.Pass pass = context.gate.tryEnter()) {
            if (pass == null) return;
            Closing steps = new Closing(context.loss);
            if (isDefault) {
                steps.run(() -> sequencer.await(sequencer.last()));
                steps.run(sequencer::reportFaults);
            } else {
                steps.run(sequencer::close);
                steps.run(workspaces::close);
                context.forget(sequencer);
            }
            steps.throwFirstFailure();
            context.loss.throwIfUnreported();
        }
    }
}

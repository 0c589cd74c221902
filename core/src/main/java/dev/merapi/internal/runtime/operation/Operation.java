package dev.merapi.internal.runtime.operation;

import dev.merapi.internal.driver.DeviceInfo;
import dev.merapi.internal.driver.Placement;
import dev.merapi.internal.kernel.BlockShape;
import dev.merapi.internal.kernel.ElementType;
import dev.merapi.internal.kernel.Pointer;
import dev.merapi.internal.runtime.memory.Copies;
import dev.merapi.internal.runtime.memory.Extents;
import dev.merapi.internal.runtime.memory.Fills;
import dev.merapi.internal.runtime.memory.HostCopies;
import dev.merapi.internal.runtime.memory.Memories;
import dev.merapi.internal.runtime.memory.Memory;
import dev.merapi.internal.runtime.memory.Outgoing;
import dev.merapi.internal.runtime.memory.Pool;
import dev.merapi.internal.runtime.memory.PrivateCopy;
import dev.merapi.internal.runtime.memory.RuntimeAllocation;
import dev.merapi.internal.runtime.program.GridShape;
import dev.merapi.internal.runtime.program.LambdaKernel;
import dev.merapi.internal.runtime.queue.Access;
import dev.merapi.internal.runtime.queue.Attempt;
import dev.merapi.internal.runtime.queue.Batch;
import dev.merapi.internal.runtime.queue.Command;
import dev.merapi.internal.runtime.queue.Encoder;
import dev.merapi.internal.runtime.queue.Resource;
import dev.merapi.internal.runtime.queue.Sequencer;
import dev.merapi.internal.runtime.queue.Speaker;
import dev.merapi.internal.runtime.queue.Use;
import dev.merapi.kernel.KernelBody;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One attempt at a call of an algorithm. It collects commands, and hands them to its queue as one batch: when the host
 * needs a value, and at its end. So lambdas compile with no lock held, no other thread's work comes between a call's
 * kernels, and those share one outcome.
 *
 * <p>The call declares its ranges, and reaches them through {@linkplain Memory#operand operands}. Any other pointer in a
 * kernel is scratch, or has been captured.
 */
public final class Operation implements Workspace, Encoder {
    private final Operations owner;
    private final Memories memories;
    private final Sequencer queue;
    private final Attempt attempt;
    private @Nullable Borrowings borrowings;

    /** Every batch does all that has been declared so far. */
    private final List<Use> declared = new ArrayList<>(4);

    /** The new vectors' memory, which is closed if the call fails. */
    private final List<Memory> created = new ArrayList<>(0);

    /** The other queues of its targets, and of ranges that the runtime cannot watch. */
    private final List<Sequencer> homes = new ArrayList<>(0);

    private final List<Command> commands = new ArrayList<>(4);
    private @Nullable OldValues oldValues;
    /** How many of the declared uses it holds. */
    private int held;

    private boolean writesInSteps;
    private boolean hasUnseen;
    private boolean hasBoard;
    private boolean mayFault;

    /** The last batch that has not been waited for, or 0. */
    private long unawaited;

    Operation(Operations owner, Attempt attempt) {
        this.owner = owner;
        this.memories = owner.memories;
        this.queue = owner.queue;
        this.attempt = attempt;
    }

    private Borrowings borrowings() {
        if (borrowings == null) borrowings = new Borrowings(owner);
        return borrowings;
    }

    /**
     * Declares what the following commands do with all the elements at a pointer.
     *
     * @param home the queue of their range
     * @param moved whether the user has moved the range there, and so waived its order with other queues
     */
    public void declare(Pointer<?> elements, Access access, Sequencer home, boolean moved) {
        Memory memory = memories.behind(elements);
        Use use = new Use(
                memory, elements.address(), elements.length() * elements.type().bytes(), access);
        if (!use.tracked() || isCreated(memory)) return;
        if (moved) use = use.movedTo(home);
        if (isDeclared(use)) return;
        declared.add(use);
        if (home.equals(queue) || home.isClosed()) return;
        boolean unseen = home.isOpaque() || memory.isExposed();
        if (unseen) {
            try (var _ = memories.core.gate.enter()) {
                queue.follow(home, home.last());
            }
        }
        if ((unseen || access.writes()) && !homes.contains(home)) homes.add(home);
        hasUnseen |= unseen;
    }

    private boolean isDeclared(Use use) {
        for (int i = 0; i < declared.size(); i++) {
            if (declared.get(i).covers(use)) return true;
        }
        return false;
    }

    private boolean isCreated(Resource memory) {
        for (int i = 0; i < created.size(); i++) {
            if (created.get(i).equals(memory)) return true;
        }
        return false;
    }

    /** Memory of unspecified content for a new vector, all of which the call writes. */
    public <T> RuntimeAllocation<T> create(ElementType<T> type, long count) {
        RuntimeAllocation<T> allocation =
                memories.allocateOn(queue, type, count, Placement.DEVICE, Pool.Purpose.RESULT);
        created.add(memories.behind(allocation.pointer()));
        declared.add(Extents.ofBounds(memories, allocation.pointer(), Access.CREATE));
        return allocation;
    }

    /** Runs a step when the attempt ends, in whichever way. */
    public void atEnd(Runnable step) {
        attempt.atEnd(step);
    }

    /** Runs a part of the call, whose scratch later parts get again. */
    public <R extends @Nullable Object> R scoped(Supplier<R> part) {
        mayFault = false;
        return borrowings().scoped(part);
    }

    @Override
    public DeviceInfo device() {
        return memories.core.info();
    }

    @Override
    public <T> Pointer<T> scratch(ElementType<T> type, long count) {
        Pointer<T> memory = borrowings().onDevice(type, count);
        memories.core.tally.scratchBytes.add(count * type.bytes());
        return memory;
    }

    @Override
    public <T> Pointer<T> mailbox(ElementType<T> type) {
        return borrowings().mailbox(type);
    }

    @Override
    public Board board(long words) {
        hasBoard = true;
        return borrowings().pad().board(words, attempt);
    }

    @Override
    public void submit(Command command) {
        commands.add(command);
        for (Speaker speaker : command.speakers()) mayFault |= speaker.reports().mayFault();
    }

    @Override
    public Use snapshot(MemorySegment bytes) {
        return memories.snapshot(queue, bytes, attempt);
    }

    @Override
    public boolean mayFault() {
        return mayFault;
    }

    @Override
    public void zero(Pointer<?> target, long count) {
        if (count > 0) submit(Fills.zero(Extents.of(memories, target, count, Access.OVERWRITE)));
    }

    /** Sets all the elements at a pointer to one whose bytes are given. */
    public void fill(Pointer<?> target, byte[] pattern) {
        Fills.repeat(this, Extents.of(memories, target, target.length(), Access.OVERWRITE), pattern);
    }

    public <T> void copy(Pointer<T> source, Pointer<T> target, long count) {
        Copies.elements(memories, this, source, target, count);
    }

    @Override
    public void launch(long blocks, BlockShape shape, int dynamicSharedBytes, KernelBody body) {
        GridShape grid =
                GridShape.blocks(1, blocks, 1, 1, shape.threads(), 1, 1).withSharedBytes(dynamicSharedBytes);
        LambdaKernel.launch(owner.kernels, this, grid, shape, body);
    }

    @Override
    public void launch(long threads, KernelBody body) {
        LambdaKernel.launch(owner.kernels, this, GridShape.threads(1, threads, 1, 1), BlockShape.ANY, body);
    }

    /** Hands the collected commands to the queue. */
    void flush() {
        flush(false);
    }

    /** {@code more} tells whether other batches may follow. */
    private void flush(boolean more) {
        if (commands.isEmpty()) return;
        owner.onWork.run();
        boolean races = false;
        boolean writes = false;
        for (Command command : commands) {
            for (Use use : command.uses()) {
                races |= OldValues.races(use, declared);
                writes |= use.access().writes() && use.resource().isUsers() && !isCreated(use.resource());
            }
        }
        List<Command> safe = races ? oldValues().protect(commands, declared, !writesInSteps && !more) : commands;
        Command[] batch = new Command[safe.size()];
        for (int i = 0; i < batch.length; i++) batch[i] = safe.get(i);
        if (more) declareCaptures();
        commands.clear();
        Use[] uses = new Use[declared.size()];
        for (int i = 0; i < uses.length; i++) uses[i] = declared.get(i);
        try (var _ = memories.core.gate.enter()) {
            // Work in place could not start over after this batch, so nobody else may come before the next.
            if (more && writes && updates()) holdDeclared();
            // The kernels that use a board poll it, and only for each other.
            unawaited = queue.submit(new Batch(batch, !hasBoard, uses), attempt);
            if (writes) attempt.commit();
            for (Sequencer home : homes) {
                if (hasUnseen) home.followUnlessClosed(queue, unawaited);
                else home.noteGuest(queue, unawaited);
            }
        }
        if (borrowings != null) borrowings.trim();
    }

    /** What one batch has read through captures must still be so for the next. */
    private void declareCaptures() {
        for (Command command : commands) {
            for (Use use : command.uses()) {
                if (use.tracked() && use.access() == Access.READ && !isDeclared(use)) declared.add(use);
            }
        }
    }

    private boolean updates() {
        for (Use use : declared) {
            if (use.access() == Access.UPDATE) return true;
        }
        return false;
    }

    private void holdDeclared() {
        for (; held < declared.size(); held++) attempt.hold(declared.get(held));
    }

    private OldValues oldValues() {
        if (oldValues == null) {
            oldValues = new OldValues(bytes -> {
                Use copy = memories.borrow(queue, bytes);
                attempt.atEnd(copy.resource()::close);
                memories.core.tally.scratchBytes.add(bytes);
                return copy;
            });
        }
        return oldValues;
    }

    /** Waits for the commands so far. It throws their fault, or one of the queue's that this thread must hear of. */
    public void await() {
        flush(true);
        mayFault = false;
        if (unawaited == 0) return;
        try (var _ = memories.core.gate.enter()) {
            queue.await(unawaited);
            Attempt.throwIfAny(
                    memories.queues.verdicts.take(queue, Thread.currentThread(), unawaited, attempt.outcome()));
        }
        unawaited = 0;
    }

    @Override
    public <T> T receive(Pointer<T> mailbox) {
        MemorySegment bytes = MemorySegment.ofArray(new byte[mailbox.type().bytes()]);
        receive(mailbox, bytes);
        return mailbox.type().read(bytes, 0);
    }

    /** Waits as {@link #await} does, and fills a segment from scratch memory. */
    public void receive(Pointer<?> source, MemorySegment target) {
        await();
        try (var _ = memories.core.gate.enter()) {
            memories.staging.readSettled(Extents.ofBytes(memories, source, target.byteSize(), Access.READ), target);
        }
    }

    /** Notes that the batch that has just been waited for has written all the elements at a pointer. */
    public void overwrote(Pointer<?> elements) {
        Use use = new Use(
                memories.behind(elements),
                elements.address(),
                elements.length() * elements.type().bytes(),
                Access.OVERWRITE);
        if (use.tracked()) attempt.overwrote(use);
    }

    /** Fills a segment from a range's own memory or from scratch, after all that is on the queue and all writes to it. */
    public void download(Pointer<?> source, MemorySegment target) {
        await();
        try (var _ = memories.core.gate.enter()) {
            HostCopies copies = new HostCopies(memories, queue);
            copies.download(copies.extentOf(target, source, Access.READ), target, attempt);
        }
    }

    /** As {@link #download}, but to a copy on the device that outlives the call; null if there is no room for one. */
    public @Nullable PrivateCopy downloadLater(Pointer<?> source) {
        await();
        try (var _ = memories.core.gate.enter()) {
            Use use = Extents.of(memories, source, source.length(), Access.READ);
            return new HostCopies(memories, queue).downloadLater(use, attempt);
        }
    }

    /** Writes a part of a new vector, and returns when all the bytes are there. */
    public void upload(Outgoing source, Pointer<?> target) {
        flush();
        try (var _ = memories.core.gate.enter()) {
            Use use = Extents.ofBytes(memories, target, source.bytes(), Access.OVERWRITE);
            new HostCopies(memories, queue).upload(source, use, attempt);
        }
    }

    /** Overwrites a range's own memory, or a new vector's, and returns when the segment has been read. */
    public void upload(MemorySegment source, Pointer<?> target, boolean moved) {
        flush();
        try (var _ = memories.core.gate.enter()) {
            HostCopies copies = new HostCopies(memories, queue);
            Use use = copies.extentOf(source, target, Access.OVERWRITE);
            if (!isCreated(use.resource())) owner.onWork.run();
            copies.upload(source, moved ? use.movedTo(queue) : use, attempt);
        }
    }

    /**
     * Keeps all other threads from a vector until the call ends, for a call that writes it in several batches or changes
     * its size. The lambdas should have been compiled by now.
     */
    public void reserve(Pointer<?> elements) {
        writesInSteps = true;
        try (var _ = memories.core.gate.enter()) {
            attempt.holdToReshape(memories.behind(elements));
        }
    }

    /** Queues the last commands, and has {@code publish} give a {@linkplain #reserve reserved} vector its new elements. */
    public void reshape(Pointer<?> before, Pointer<?> now, Runnable publish) {
        flush();
        Memory old = memories.behind(before);
        Memory next = memories.behind(now);
        long end = before.addressOf(Math.min(before.length(), now.length()));
        if (now.length() < before.length() || !next.equals(old)) old.forgetContent(end, Long.MAX_VALUE - end);
        attempt.reshape(old, next, now.address() - before.address(), publish);
    }

    void end(boolean done) {
        try {
            if (!done) created.forEach(Memory::close);
        } finally {
            if (borrowings != null) borrowings.close();
        }
    }
}

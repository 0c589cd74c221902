package dev.merapi.internal.runtime;

import static dev.merapi.error.ErrorCode.INVALID_ACCESS;
import static dev.merapi.error.ErrorCode.INVALID_VALUE;

import dev.merapi.error.ComputeException;
import dev.merapi.internal.config.Setting;
import dev.merapi.internal.driver.DeviceInfo;
import dev.merapi.internal.driver.DriverContext;
import dev.merapi.internal.driver.Placement;
import dev.merapi.internal.kernel.ElementType;
import dev.merapi.internal.kernel.Pointer;
import dev.merapi.kernel.DevicePtr;
import dev.merapi.kernel.KernelBody;
import dev.merapi.runtime.Allocation;
import dev.merapi.runtime.Context;
import dev.merapi.runtime.Device;
import dev.merapi.runtime.Feature;
import dev.merapi.runtime.Graph;
import dev.merapi.runtime.Kernel;
import dev.merapi.runtime.LoadOptions;
import dev.merapi.runtime.MemoryAdvice;
import dev.merapi.runtime.MemoryKind;
import dev.merapi.runtime.MemoryPool;
import dev.merapi.runtime.Program;
import dev.merapi.runtime.Recorder;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** An open device: the parts that serve it, and the order in which they close. */
public final class RuntimeContext implements Context {
    final Gate gate = new Gate();
    final Loss loss = new Loss();
    final Lifetimes lifetimes = new Lifetimes();
    final Counters.Tally tally = new Counters.Tally();
    final DriverContext driver;
    final Heap heap;
    final Pool pool;
    final Staging staging;
    final WrappedMemory wrapped;
    final KernelLoader kernels;

    /** Owns nothing and checks nothing: it stands behind the null pointer, and the addresses that the runtime guards itself. */
    final Memory bare;

    private final RuntimeDevice device;
    private final List<Sequencer> queues = new CopyOnWriteArrayList<>();
    private final List<Sequencer> opaqueQueues = new CopyOnWriteArrayList<>();
    private final Sequencer transfers;
    private final RuntimeQueue defaultQueue;
    private @Nullable AddressSpace addressSpace;

    private RuntimeContext(RuntimeDevice device, DriverContext driver, boolean boundsChecks) {
        this.device = device;
        this.driver = driver;
        this.heap = new Heap(this);
        this.pool = new Pool(this);
        this.staging = new Staging(this);
        this.wrapped = new WrappedMemory(this);
        this.bare = new Memory(this, Placement.DEVICE, "context", _ -> {});
        this.kernels = new KernelLoader(this, boundsChecks);
        this.transfers = new Sequencer(this, null);
        this.defaultQueue = new RuntimeQueue(this, newSequencer(), true);
    }

    public static RuntimeContext open(Device chosen) {
        RuntimeDevice device = (RuntimeDevice) Objects.requireNonNull(chosen, "device");
        boolean boundsChecks = boundsChecksSetting();
        DriverContext driver = Waits.blocking(device.driver::open);
        try {
            RuntimeContext context = new RuntimeContext(device, driver, boundsChecks);
            device.contexts.add(context);
            return context;
        } catch (RuntimeException e) {
            driver.close();
            throw e;
        }
    }

    private static boolean boundsChecksSetting() {
        String value = Setting.BOUNDS_CHECKS.value().orElse("true");
        return switch (value.toLowerCase(Locale.ROOT)) {
            case "true", "on", "1" -> true;
            case "false", "off", "0" -> false;
            default ->
                throw new ComputeException(
                        INVALID_VALUE,
                        Setting.BOUNDS_CHECKS.variable() + " is '" + value + "', but must be true or false");
        };
    }

    public static RuntimeContext of(Context context) {
        return (RuntimeContext) Objects.requireNonNull(context, "context");
    }

    public DeviceInfo info() {
        return device.info;
    }

    public Counters counters() {
        return tally.read();
    }

    @Override
    public RuntimeDevice device() {
        return device;
    }

    @Override
    public RuntimeQueue queue() {
        requireOpen();
        return defaultQueue;
    }

    @Override
    public RuntimeQueue newQueue() {
        try (var _ = gate.enter()) {
            return new RuntimeQueue(this, newSequencer(), false);
        }
    }

    private Sequencer newSequencer() {
        Sequencer queue = new Sequencer(this, new QueueStatus(this));
        queues.add(queue);
        return queue;
    }

    /** The queue of the runtime's own copies and fills, which therefore wait for no user's work. */
    Sequencer transfers() {
        return transfers;
    }

    /** Writes memory that no queued work uses. Every queue's later commands see the bytes. */
    void uploadNow(MemorySegment source, Use target) {
        staging.upload(transfers, source, target);
        transfers.await(transfers.last());
    }

    void zeroNow(Use target) {
        transfers.await(transfers.submit(Command.zero(target)));
    }

    void noteOpaque(Sequencer queue) {
        opaqueQueues.add(queue);
    }

    void forget(Sequencer closed) {
        queues.remove(closed);
        opaqueQueues.removeIf(closed::equals);
    }

    /** Adds the queues that may use any memory without the runtime's knowledge. */
    void addHiddenUses(LastUses uses) {
        if (opaqueQueues.isEmpty()) return;
        for (Sequencer queue : opaqueQueues) uses.add(queue, queue.last());
    }

    void addEveryQueue(LastUses uses) {
        for (Sequencer queue : queues) uses.add(queue, queue.last());
    }

    void requireOpen() {
        gate.enter().close();
    }

    /** Refuses a kernel, a graph or the like of another context. */
    void requireOwn(RuntimeContext owner, String noun) {
        if (owner.equals(this)) return;
        owner.requireOpen();
        throw new ComputeException(INVALID_VALUE, "the " + noun + " belongs to another context");
    }

    /** The memory behind a pointer that this context's commands are to use. */
    Memory memoryOf(Pointer<?> pointer) {
        if (!(pointer.region() instanceof Memory memory)) return bare;
        if (memory.context.equals(this)) return memory;
        memory.lifetime.requireOpen();
        throw new ComputeException(
                INVALID_ACCESS,
                pointer + " belongs to another context, on " + memory.context.device + "; copy the data to this one");
    }

    @Override
    public <T> Allocation<T> allocate(Class<T> type, long count, MemoryKind kind) {
        return allocate(type, count, kind, Heap.ALIGNMENT);
    }

    @Override
    public <T> Allocation<T> allocate(Class<T> type, long count, MemoryKind kind, long alignment) {
        try (var _ = gate.enter()) {
            ElementType<T> element = ElementType.of(type);
            Placement placement = device.placementOf(kind);
            Memory.requirePositive(count);
            tally.allocations.increment();
            return heap.allocate(element, count, placement, alignment);
        }
    }

    @Override
    public <T> DevicePtr<T> wrap(long address, Class<T> type, long count) {
        requireOpen();
        return wrapped.wrap(address, ElementType.of(type), count);
    }

    @Override
    public void advise(DevicePtr<?> memory, long count, MemoryAdvice advice) {
        DriverContext.Hint hint = DriverContext.Hint.valueOf(advice.name());
        try (var _ = gate.enter()) {
            Use part = Extents.managed(this, Pointer.of(memory), count);
            part.holding(() -> {
                if (count > 0) driver.advise(part.address(), part.bytes(), hint);
                return part;
            });
        }
    }

    @Override
    public long freeBytes() {
        try (var _ = gate.enter()) {
            return driver.freeBytes();
        }
    }

    @Override
    public MemoryPool pool() {
        requireOpen();
        return pool;
    }

    @Override
    public synchronized AddressSpace virtualMemory() {
        try (var _ = gate.enter()) {
            device.require(Feature.VIRTUAL_MEMORY);
            if (addressSpace == null) addressSpace = new AddressSpace(this, driver.virtualMemory());
            return addressSpace;
        }
    }

    @Override
    public Kernel compile(KernelBody body) {
        try (var _ = gate.enter()) {
            return new LambdaKernel(this, Objects.requireNonNull(body, "body"));
        }
    }

    @Override
    public Program loadProgram(byte[] bytes) {
        return loadProgram(bytes, LoadOptions.defaults());
    }

    @Override
    public Program loadProgram(byte[] bytes, LoadOptions options) {
        try (var _ = gate.enter()) {
            return RuntimeProgram.load(this, bytes.clone(), ProgramOptions.of(options));
        }
    }

    @Override
    public Program linkProgram(List<byte[]> modules, LoadOptions options) {
        try (var _ = gate.enter()) {
            return RuntimeProgram.link(this, modules.stream().map(byte[]::clone).toList(), ProgramOptions.of(options));
        }
    }

    @Override
    public Program buildProgram(String source, String... options) {
        try (var _ = gate.enter()) {
            return RuntimeProgram.build(this, Objects.requireNonNull(source, "source"), List.of(options));
        }
    }

    @Override
    public Graph record(Consumer<? super Recorder> recording) {
        requireOpen();
        return GraphRecorder.record(this, Objects.requireNonNull(recording, "recording"));
    }

    @Override
    public void close() {
        gate.shut(() -> {
            Closing steps = new Closing(loss);
            for (Sequencer queue : queues) steps.run(queue::close);
            steps.run(transfers::close);
            for (Lifetime lifetime : lifetimes.newestFirst()) steps.run(lifetime::close);
            steps.run(() -> pool.evictTo(0));
            kernels.unloadAll(steps);
            steps.run(() -> Waits.blockingRun(driver::close));
            device.contexts.remove(this);
            steps.throwFirstFailure();
            loss.throwIfUnreported();
        });
    }

    @Override
    public String toString() {
        return "Context[" + device + "]";
    }
}

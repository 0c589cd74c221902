package dev.merapi.internal.runtime.program;

import static dev.merapi.error.ErrorCode.INVALID_GRID;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.merapi.error.ComputeException;
import dev.merapi.internal.cache.KernelFiles;
import dev.merapi.internal.driver.DriverKernel;
import dev.merapi.internal.ir.Footprint;
import dev.merapi.internal.ir.KernelCode;
import dev.merapi.internal.ir.Printer;
import dev.merapi.internal.ir.Procedure;
import dev.merapi.internal.ir.pass.Optimizer;
import dev.merapi.internal.ir.pass.ReportLowering;
import dev.merapi.internal.profile.Activity;
import dev.merapi.internal.profile.KernelLabel;
import dev.merapi.internal.profile.Profiler;
import dev.merapi.internal.report.Reports;
import dev.merapi.internal.runtime.device.RuntimeDevice;
import dev.merapi.internal.runtime.lifetime.ContextCore;
import dev.merapi.internal.runtime.lifetime.Waits;
import dev.merapi.internal.runtime.queue.Access;
import dev.merapi.internal.runtime.queue.Speaker;
import dev.merapi.runtime.Feature;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** A kernel's optimised and lowered IR, which any context of its device can hand to the driver. */
public final class CompiledCode {
    private static final AtomicLong IDS = new AtomicLong();

    private static volatile Consumer<KernelCode> observer = _ -> {};

    /** Stands for it in maps that must not keep it reachable. */
    final Long id = IDS.incrementAndGet();

    final Reports reports;
    private final Speaker[] speakers;
    private final Access[] accesses;
    private final KernelCode code;
    private final KernelLabel label;
    private final KernelFiles files;
    private final Footprint effects;

    CompiledCode(KernelCode code, RuntimeDevice device) {
        Procedure entry = code.entry();
        this.code = code;
        this.label = KernelLabel.of(entry);
        this.files = new KernelFiles(entry.name(), device.info().target());
        if (device.id().equals("cpu")) Optimizer.optimize(code);
        else Optimizer.optimizeForGpu(code);
        files.dump("ir", () -> Printer.print(entry).getBytes(UTF_8));
        this.effects = new Footprint(entry);
        if (effects.usesWarps()) device.require(Feature.WARP_OPERATIONS);
        this.accesses = new Access[entry.parameters().size()];
        for (int word = 0; word < accesses.length; word++) accesses[word] = accessOf(word);
        this.reports = ReportLowering.lower(code);
        this.speakers = new Speaker[] {new Speaker(reports, KernelLaunch.NO_HOST_VALUES)};
        observer.accept(code);
    }

    /** Shows each new kernel's final IR to a test, which checks it with the vendors' tools. */
    public static void observe(Consumer<KernelCode> newObserver) {
        observer = newObserver;
    }

    /** The IR is not thread-safe, so the contexts that share it take turns. */
    synchronized LoadedKernel compileFor(ContextCore core) {
        long start = System.nanoTime();
        DriverKernel kernel = Waits.blocking(() -> core.driver.compile(code, files));

        core.tally.compiles.increment();
        if (Profiler.isOn()) Profiler.onHost(core.device.name(), new Activity.Compile(label), start);
        return new LoadedKernel(core.info(), kernel, label);
    }

    /** What the kernel may do with the memory at the address in one of its words. */
    Access accessThrough(int word) {
        return accesses[word];
    }

    private Access accessOf(int word) {
        boolean reads = effects.mayReadThrough(word);
        boolean escapes = effects.mayStore(word);
        if (effects.mayWriteThrough(word)) return reads || escapes ? Access.UPDATE : Access.WRITE;
        return escapes ? Access.UNKNOWN : reads ? Access.READ : Access.NONE;
    }

    /** A launch's speakers. The simulator finds faults of its own, such as a barrier that some threads miss. */
    Speaker[] speakers(Object[] hostValues, boolean simulated) {
        if (!simulated && !reports.mayFault() && !reports.prints()) return Speaker.NONE;
        return hostValues.length == 0 ? speakers : new Speaker[] {new Speaker(reports, hostValues)};
    }

    void requireIndependentThreads() {
        if (!effects.usesBarriers() && !effects.usesWarps()) return;
        throw new ComputeException(
                INVALID_GRID,
                "%s uses %s, but the threads of Grid.of are independent; launch whole blocks with Grid.blocks"
                        .formatted(
                                label.source().isEmpty() ? label.name() : "the kernel at " + label.source(),
                                effects.usesBarriers() ? "a barrier" : "a warp operation"));
    }
}

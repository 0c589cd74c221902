package dev.merapi.internal.runtime;

import static dev.merapi.error.ErrorCode.INVALID_GRID;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.merapi.error.ComputeException;
import dev.merapi.internal.cache.KernelFiles;
import dev.merapi.internal.driver.DeviceInfo;
import dev.merapi.internal.driver.DriverKernel;
import dev.merapi.internal.ir.Effects;
import dev.merapi.internal.ir.KernelCode;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Printer;
import dev.merapi.internal.ir.Procedure;
import dev.merapi.internal.ir.Terminator;
import dev.merapi.internal.ir.pass.Optimizer;
import dev.merapi.internal.ir.pass.Reports;
import dev.merapi.internal.ir.pass.WaitingLoops;
import dev.merapi.internal.profile.Activity;
import dev.merapi.internal.profile.KernelLabel;
import dev.merapi.internal.profile.Profiler;
import dev.merapi.runtime.Feature;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A kernel's optimised and lowered IR, which any context of its device can hand to the driver. */
public final class CompiledCode {
    private static final AtomicInteger TAGS = new AtomicInteger();

    private static volatile Consumer<KernelCode> observer = _ -> {};

    /** What the kernel's reports call it. */
    final int tag = TAGS.incrementAndGet();

    /** Null if the kernel can neither fault nor print. */
    final @Nullable Reports reports;

    /** Whether a simulated kernel may wait for the host. A tuned one only waits for its own blocks. */
    final boolean mayWaitForHost;

    private final KernelCode code;
    private final KernelLabel label;
    private final KernelFiles files;
    private final Effects effects;

    CompiledCode(KernelCode code, RuntimeDevice device) {
        Procedure entry = code.entry();
        this.code = code;
        this.label = KernelLabel.of(entry);
        this.files = new KernelFiles(entry.name(), device.info.target());
        if (device.id().equals("cpu")) Optimizer.optimize(code);
        else Optimizer.optimizeForGpu(code);
        files.dump("ir", () -> Printer.print(entry).getBytes(UTF_8));
        this.effects = new Effects(entry);
        if (effects.usesWarps()) device.require(Feature.WARP_OPERATIONS);
        boolean speaks = entry.blocks().stream().anyMatch(block -> block.terminator() instanceof Terminator.Fault)
                || entry.instructions().stream().anyMatch(value -> value.op() instanceof Op.Print);
        this.mayWaitForHost = device.info.has(DeviceInfo.Trait.SIMULATED)
                && code.shape().threads() == 0
                && WaitingLoops.pollsMemory(entry);
        Reports lowered = Reports.lower(code);
        this.reports = speaks ? lowered : null;
        observer.accept(code);
    }

    /** Shows each new kernel's final IR to a test, which checks it with the vendors' tools. */
    public static void observe(Consumer<KernelCode> newObserver) {
        observer = newObserver;
    }

    /** The IR is not thread-safe, so the contexts that share it take turns. */
    synchronized LoadedKernel compileFor(RuntimeContext context) {
        long start = System.nanoTime();
        DriverKernel kernel = Waits.blocking(() -> context.driver.compile(code, files));
        if (reports != null) context.kernels.register(tag, reports);
        context.tally.compiles.increment();
        if (Profiler.isOn()) Profiler.onHost(context.device().name(), new Activity.Compile(label), start);
        return new LoadedKernel(context.info(), kernel, label);
    }

    boolean mayWriteThrough(int word) {
        return effects.mayWriteThrough(word);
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

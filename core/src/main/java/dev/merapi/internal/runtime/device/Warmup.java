package dev.merapi.internal.runtime.device;

import dev.merapi.internal.bytecode.ShapeCache;
import dev.merapi.internal.emit.ptx.PtxEmitter;
import dev.merapi.internal.ir.KernelCode;
import dev.merapi.internal.ir.pass.Optimizer;
import dev.merapi.internal.ir.pass.ReportLowering;
import dev.merapi.internal.kernel.BlockShape;
import dev.merapi.internal.kernel.ElementType;
import dev.merapi.internal.kernel.Invocation;
import dev.merapi.internal.kernel.Pointer;
import dev.merapi.internal.kernel.Region;
import dev.merapi.kernel.Blocks;
import dev.merapi.kernel.KernelBody;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;

/**
 * Compiles a small kernel for no device, on another core, while the driver starts. The first kernel's compile time is
 * mostly the loading of the compiler's classes, which this takes off the path to the first result.
 */
final class Warmup implements Runnable {
    static void start() {
        if (Runtime.getRuntime().availableProcessors() == 1) return;
        Thread thread = new Thread(null, new Warmup(), "merapi-warmup", 0, false);
        thread.setDaemon(true);
        thread.start();
    }

    @Override
    public void run() {
        Pointer<Long> data = Pointer.global(ElementType.of(long.class), Region.NONE, 0, 0);
        KernelBody sample = thread -> {
            long[] kept = new long[2];
            for (int i = 0; i < kept.length; i++) kept[i] = data.get(thread.globalIndex() + i) % 3;
            data.set(thread.globalIndex(), Blocks.reduce(thread, kept[0] + kept[1], Long::sum));
        };
        KernelCode code = new ShapeCache<KernelCode>(32, true, made -> made)
                .bind(new Invocation(sample, BlockShape.ANY, 1, 1, 1, 0))
                .kernel();
        Optimizer.optimizeForGpu(code);
        ReportLowering.lower(code);
        PtxEmitter.emit(code, 90);
        try {
            // The disk cache's hash, which starts the security providers.
            MessageDigest.getInstance("SHA-256").update((byte) 0);
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError("every JDK has SHA-256", e);
        }
    }
}

package dev.merapi.internal.runtime.device;

import dev.merapi.internal.artifact.Targets;
import dev.merapi.internal.cache.Dump;
import dev.merapi.internal.compile.KernelSource;
import dev.merapi.internal.kernel.BlockShape;
import dev.merapi.internal.kernel.ElementType;
import dev.merapi.internal.kernel.Invocation;
import dev.merapi.internal.kernel.Pointer;
import dev.merapi.internal.kernel.Region;
import dev.merapi.kernel.Blocks;
import dev.merapi.kernel.KernelBody;

/**
 * Compiles a small kernel for no device, on another core, while the driver starts. The first kernel's compile time is
 * mostly the loading of the compiler's classes, which this takes off the path to the first result.
 */
final class Warmup implements Runnable {
    static void start() {
        if (Runtime.getRuntime().availableProcessors() == 1 || Dump.isOn()) return;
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
        new KernelSource.Lambda(new Invocation(sample, BlockShape.ANY, 1, 1, 1, 0), true).compile(Targets.nvidia(90));
    }
}

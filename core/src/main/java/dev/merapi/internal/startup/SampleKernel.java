package dev.merapi.internal.startup;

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

/** A small kernel for no device. A first compile's time is mostly the loading and linking of the compiler's classes. */
final class SampleKernel {
    private SampleKernel() {}

    static void compile() {
        if (Dump.isOn()) return;
        Pointer<Long> data = Pointer.global(ElementType.of(long.class), Region.NONE, 0, 0);
        KernelBody sample = thread -> {
            long[] kept = new long[2];
            for (int i = 0; i < kept.length; i++) kept[i] = data.get(thread.globalIndex() + i) % 3;
            data.set(thread.globalIndex(), Blocks.reduce(thread, kept[0] + kept[1], Long::sum));
        };
        new KernelSource.Lambda(new Invocation(sample, BlockShape.ANY, 1, 1, 1, 0), true).compile(Targets.nvidia(90));
    }
}

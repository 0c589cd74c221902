package dev.merapi.internal.emit.jvm;

import dev.merapi.internal.kernel.Space;
import java.lang.invoke.MethodHandles;
import java.util.concurrent.atomic.AtomicBoolean;

/** A kernel as a loaded class. It is unloaded once nothing refers to it. */
public final class JvmKernel {
    final int warpSize;
    final boolean framed;
    final boolean waits;
    final boolean sharesInts;
    final boolean keepsInts;
    final byte[] tables;
    final int dynamicSharedOffset;
    final int functionPrivateBytes;
    final int threadPrivateBytes;
    final int functionSlots;
    final int threadSlots;

    private final byte[] classFile;
    private final BlockRunner prototype;
    private final boolean independent;
    private final long threadCost;

    JvmKernel(VariableLayout layout, int warpSize, byte[] classFile) {
        Plan plan = layout.kernel();
        this.warpSize = warpSize;
        this.classFile = classFile;
        framed = plan.isFramed();
        sharesInts = layout.holdsInts(Space.SHARED);
        keepsInts = layout.holdsInts(Space.PRIVATE);
        tables = layout.tables();
        dynamicSharedOffset = layout.dynamicSharedOffset;
        functionPrivateBytes = layout.functionPrivateBytes;
        threadPrivateBytes = layout.threadPrivateBytes;
        functionSlots = layout.functionSlots;
        threadSlots = plan.frameSize();
        waits = plan.flow.waits();
        independent = !waits && !layout.usesSharedMemory();
        boolean bounded = layout.plans.size() == 1 && !plan.flow.hasLoops();
        threadCost = bounded
                ? plan.flow.blocks.stream()
                        .mapToLong(block -> block.body().size() + 1)
                        .sum()
                : Integer.MAX_VALUE;
        try {
            Class<?> type =
                    MethodHandles.lookup().defineHiddenClass(classFile, true).lookupClass();
            prototype = (BlockRunner) type.getConstructor().newInstance();
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("a generated class does not load", e);
        }
    }

    public byte[] classFile() {
        return classFile.clone();
    }

    /** Whether the threads of a block have nothing in common, so that different cores may run them. */
    public boolean hasIndependentThreads() {
        return independent;
    }

    /** The most instructions that a thread runs, or {@code Integer.MAX_VALUE} if that is not known. */
    public long threadCost() {
        return threadCost;
    }

    /**
     * What one Java thread runs a launch's blocks with.
     *
     * @param dimensions the grid's blocks along x, y and z, and then a block's threads
     * @param aborted shared by all runners of the launch
     */
    public BlockRunner newRunner(int[] dimensions, int dynamicSharedBytes, long[] words, AtomicBoolean aborted) {
        BlockRunner runner = prototype.another();
        runner.prepare(this, dimensions, dynamicSharedBytes, words, aborted);
        return runner;
    }
}

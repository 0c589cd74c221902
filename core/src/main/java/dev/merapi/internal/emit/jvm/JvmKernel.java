package dev.merapi.internal.emit.jvm;

import dev.merapi.internal.artifact.JvmCode;
import java.lang.invoke.MethodHandles;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** A kernel as a loaded class. It is unloaded once nothing refers to it. It uses nothing of the compiler. */
public final class JvmKernel {
    private final JvmCode code;
    private final BlockRunner prototype;
    private final Pace pace = new Pace();

    public JvmKernel(JvmCode code) {
        this.code = code;
        try {
            Class<?> type =
                    MethodHandles.lookup().defineHiddenClass(code.bytes(), true).lookupClass();
            prototype = (BlockRunner) type.getConstructor().newInstance();
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("a generated class does not load", e);
        }
    }

    public JvmCode code() {
        return code;
    }

    /**
     * What one Java thread runs a launch's blocks with.
     *
     * @param dimensions the grid's blocks along x, y and z, and then a block's threads
     * @param aborted shared by all runners of the launch
     * @param lanes for a kernel with independent loops
     */
    public BlockRunner newRunner(
            int[] dimensions, int dynamicSharedBytes, long[] words, AtomicBoolean aborted, @Nullable StripLanes lanes) {
        BlockRunner runner = prototype.another();
        runner.lanes = lanes;
        runner.pace = pace;
        runner.prepare(code, dimensions, dynamicSharedBytes, words, aborted);
        return runner;
    }
}

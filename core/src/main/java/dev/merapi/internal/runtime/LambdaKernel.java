package dev.merapi.internal.runtime;

import dev.merapi.internal.bytecode.Bound;
import dev.merapi.internal.kernel.BlockShape;
import dev.merapi.internal.kernel.Invocation;
import dev.merapi.internal.kernel.Pointer;
import dev.merapi.kernel.KernelBody;
import dev.merapi.runtime.Kernel;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import java.util.function.Function;

/** A lambda as a kernel, and the launch of any lambda. */
final class LambdaKernel extends RuntimeKernel {
    private final KernelBody body;
    private final LoadedKernel loaded;

    LambdaKernel(RuntimeContext context, KernelBody body) {
        super(context);
        this.body = body;
        this.loaded = context.kernels.load(context.kernels
                .bind(new Invocation(body, BlockShape.ANY, 1, 1, 1, 0))
                .kernel());
    }

    static void launch(CommandSink sink, GridShape grid, BlockShape shape, KernelBody body) {
        RuntimeContext context = sink.context;
        KernelLoader loader = context.kernels;
        Invocation invocation = new Invocation(body, shape, grid.x(), grid.y(), grid.z(), grid.sharedBytes());
        Bound<CompiledCode> bound = loader.bind(invocation);
        CompiledCode code = bound.kernel();
        if (!grid.hasBlocks()) code.requireIndependentThreads();
        LoadedKernel kernel = loader.load(code);
        GridShape fitted = kernel.fit(grid, false);

        Pointer<?>[] pointers = bound.pointers();
        Object[] arrays = bound.arrays();
        Use[] uses = new Use[pointers.length + arrays.length];
        for (int i = 0; i < pointers.length; i++) {
            uses[i] = Extents.ofBounds(context, pointers[i], code.mayWriteThrough(bound.pointerWords()[i]));
        }
        int uploaded = 0;
        try {
            for (; uploaded < arrays.length; uploaded++) {
                Use copy = sink.snapshot(bytesOf(arrays[uploaded]));
                uses[pointers.length + uploaded] = copy;
                bound.words()[bound.arrayWords()[uploaded]] = copy.address();
            }
            // The lambda itself would read its captured objects at each replay, so a graph runs its compiled code.
            Bound.Detached own =
                    loader.simulated && sink instanceof RuntimeQueue ? bound.detached(pointer -> pointer) : null;
            if (code.mayWaitForHost) loader.mayWaitForHost = true;
            // The host must wait for a lambda that shares state with it, which it cannot if a kernel waits for the
            // host.
            if (own != null && !own.isPrivate() && loader.mayWaitForHost) own = null;
            loader.noteHostValues(code.tag, bound.hostValues());
            new KernelLaunch(
                            kernel,
                            code,
                            fitted,
                            bound.words(),
                            uses,
                            own == null ? null : own.invocation(),
                            loader.boundsChecks)
                    .submitTo(sink);
            if (own != null && !own.isPrivate() && sink instanceof RuntimeQueue queue)
                queue.sequencer.await(queue.sequencer.last());
        } finally {
            for (int i = 0; i < uploaded; i++) sink.release(uses[pointers.length + i]);
        }
    }

    private static MemorySegment bytesOf(Object array) {
        return switch (array) {
            case byte[] values -> MemorySegment.ofArray(values);
            case short[] values -> MemorySegment.ofArray(values);
            case char[] values -> MemorySegment.ofArray(values);
            case int[] values -> MemorySegment.ofArray(values);
            case long[] values -> MemorySegment.ofArray(values);
            case float[] values -> MemorySegment.ofArray(values);
            case double[] values -> MemorySegment.ofArray(values);
            default -> {
                boolean[] values = (boolean[]) array;
                byte[] bytes = new byte[values.length];
                for (int i = 0; i < bytes.length; i++) bytes[i] = (byte) (values[i] ? 1 : 0);
                yield MemorySegment.ofArray(bytes);
            }
        };
    }

    @Override
    void launch(CommandSink sink, GridShape grid) {
        launch(sink, grid, BlockShape.ANY, body);
    }

    @Override
    <T> T ask(Function<LoadedKernel, T> question) {
        try (var _ = context.gate.enter()) {
            return question.apply(loaded);
        }
    }

    @Override
    public String name() {
        return loaded.label.name();
    }

    @Override
    public int argumentCount() {
        return 0;
    }

    @Override
    public Kernel withArgument(int index, Object value) {
        Objects.requireNonNull(value, "value");
        requireIndex(index);
        return this;
    }

    @Override
    public Kernel withSharedArgument(int index, int bytes) {
        return withArgument(index, bytes);
    }
}

package dev.merapi.internal.runtime.program;

import dev.merapi.internal.bytecode.capture.Bound;
import dev.merapi.internal.kernel.BlockShape;
import dev.merapi.internal.kernel.Pointer;
import java.util.IdentityHashMap;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A launch's lambda, with its own copy of what it captures, for the simulator to call. */
record SimulatedLambda(KernelLoader loader, Bound<CompiledCode> bound, Bound.Detached detached) {
    /** Null if the compiled code must run instead. It may run static initializers, so the caller holds no lock. */
    static @Nullable SimulatedLambda of(KernelLoader loader, Bound<CompiledCode> bound, BlockShape shape) {
        // A kernel with a fixed block is a primitive's, and waits only for its own blocks.
        if (shape.threads() == 0 && bound.kernel().reports.polls()) loader.mayWaitForHost = true;
        return of(loader, bound, pointer -> pointer);
    }

    private static @Nullable SimulatedLambda of(
            KernelLoader loader, Bound<CompiledCode> bound, UnaryOperator<Pointer<?>> relocate) {
        Bound.Detached detached = bound.detached(relocate);
        // The host must wait for a lambda that shares state with it, which it cannot if a kernel waits for the host.
        if (detached == null || (!detached.isPrivate() && loader.mayWaitForHost)) return null;
        return new SimulatedLambda(loader, bound, detached);
    }

    /** The same with the pointers' bounds starting where these words say. */
    @Nullable
    SimulatedLambda at(long[] words) {
        IdentityHashMap<Pointer<?>, Pointer<?>> moved = new IdentityHashMap<>();
        for (int i = 0; i < bound.pointers().length; i++) {
            Pointer<?> old = bound.pointers()[i];
            long base = words[bound.pointerWords()[i]];
            if (base == old.base()) continue;
            long position = (old.address() - old.base()) / old.type().bytes();
            moved.put(
                    old,
                    Pointer.global(old.type(), old.region(), base, old.length()).plus(position));
        }
        return moved.isEmpty() ? this : of(loader, bound, pointer -> moved.getOrDefault(pointer, pointer));
    }
}

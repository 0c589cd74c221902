package dev.merapi.internal.bytecode;

import dev.merapi.internal.ir.KernelCode;
import dev.merapi.internal.kernel.Invocation;
import java.util.function.Function;

/** Compiles each shape of captured objects once. */
public final class ShapeCache<K> {
    public ShapeCache(int warpSize, boolean boundsChecks, Function<KernelCode, K> finish) {}

    public Bound<K> bind(Invocation invocation) {
        throw new UnsupportedOperationException("the compiler has not landed");
    }
}

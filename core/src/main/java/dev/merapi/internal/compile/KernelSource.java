package dev.merapi.internal.compile;

import dev.merapi.internal.artifact.Artifact;
import dev.merapi.internal.artifact.Target;
import dev.merapi.internal.bytecode.ShapeCache;
import dev.merapi.internal.kernel.Invocation;
import dev.merapi.internal.spirv.SpirvKernel;

/** What a kernel is compiled from. */
public sealed interface KernelSource {
    /** Compiles it anew, past every cache. It may run the user's static initializers, so the caller holds no lock. */
    Artifact compile(Target target);

    /** A lambda, with the objects that it has captured. */
    record Lambda(Invocation invocation, boolean boundsChecks) implements KernelSource {
        @Override
        public Artifact compile(Target target) {
            return new ShapeCache<>(target, boundsChecks, Compiler::finish)
                    .bind(invocation)
                    .kernel();
        }
    }

    /** An entry point of a SPIR-V program. */
    record Spirv(SpirvKernel kernel) implements KernelSource {
        @Override
        public Artifact compile(Target target) {
            return Compiler.finish(kernel.code(target));
        }
    }
}

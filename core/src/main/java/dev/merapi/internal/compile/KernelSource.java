package dev.merapi.internal.compile;

import dev.merapi.internal.artifact.Artifact;
import dev.merapi.internal.artifact.SourceCode;
import dev.merapi.internal.artifact.Target;
import dev.merapi.internal.bytecode.JavaKernel;
import dev.merapi.internal.bytecode.capture.Transcript;
import dev.merapi.internal.ir.KernelCode;
import dev.merapi.internal.kernel.Invocation;
import dev.merapi.internal.spirv.SpirvKernel;

/** What a kernel is compiled from. */
public sealed interface KernelSource {
    /** Compiles it anew, past every cache. It may run the user's static initializers, so the caller holds no lock. */
    Artifact compile(Target target);

    /** The code that most of its launches run, for a target that takes source code. */
    default String text(Target target) {
        return ((SourceCode) compile(target).foremost().code()).text();
    }

    /** A lambda, with the objects that it has captured. */
    record Lambda(Invocation invocation, boolean boundsChecks) implements KernelSource {
        @Override
        public Artifact compile(Target target) {
            return Compiler.finish(translate(new Transcript(null, invocation, invocation), target));
        }

        KernelCode translate(Transcript host, Target target) {
            return JavaKernel.translate(host, target, boundsChecks);
        }
    }

    /** An entry point of a SPIR-V program. */
    record Spirv(SpirvKernel kernel) implements KernelSource {
        @Override
        public Artifact compile(Target target) {
            return Compiler.finish(kernel.code(target));
        }

        /**
         * The same through the disk cache.
         *
         * @param program tells the kernel's program from all others
         */
        public Artifact findOrCompile(Target target, String program) {
            Lookup lookup =
                    new Lookup(ArtifactFormat.describe(target) + " " + program + " " + kernel.name(), this, this);
            Artifact stored = lookup.find(ArtifactFormat.FORMAT);
            if (stored != null) return stored;
            Artifact made = compile(target);
            lookup.store(made, ArtifactFormat.FORMAT);
            return made;
        }
    }
}

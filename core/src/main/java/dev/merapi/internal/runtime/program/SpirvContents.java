package dev.merapi.internal.runtime.program;

import dev.merapi.internal.compile.KernelSource;
import dev.merapi.internal.driver.DriverKernel;
import dev.merapi.internal.driver.DriverProgram;
import dev.merapi.internal.driver.Placement;
import dev.merapi.internal.runtime.device.RuntimeDevice;
import dev.merapi.internal.runtime.memory.Memories;
import dev.merapi.internal.runtime.queue.Access;
import dev.merapi.internal.runtime.queue.Use;
import dev.merapi.internal.spirv.SpirvKernel;
import dev.merapi.internal.spirv.SpirvProgram;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** SPIR-V on one memories. Each kernel compiles when it is first asked for. */
final class SpirvContents implements ProgramContents {
    private final Memories memories;
    private final SpirvProgram program;
    private final List<DriverKernel> compiled = new ArrayList<>();

    /** The block that holds all of the modules' variables, or 0. */
    private final long variables;

    SpirvContents(Memories memories, SpirvProgram program) {
        this.memories = memories;
        this.program = program;
        this.variables =
                program.globalBytes() == 0 ? 0 : memories.heap.allocate(Placement.DEVICE, program.globalBytes());
        if (variables == 0) return;
        try {
            memories.uploadNow(
                    MemorySegment.ofArray(program.globalImage(variables)),
                    new Use(memories.bare, variables, program.globalBytes(), Access.OVERWRITE));
        } catch (RuntimeException e) {
            unload();
            throw e;
        }
    }

    @Override
    public List<String> kernelNames() {
        return program.kernelNames();
    }

    @Override
    public @Nullable Signature kernel(String name) {
        SpirvKernel kernel = program.kernel(name);
        if (kernel == null) return null;
        RuntimeDevice device = memories.core.device;

        KernelSource.Spirv source = new KernelSource.Spirv(kernel);
        CompiledCode code = new CompiledCode(source.findOrCompile(device.info().target(), program.identity()), device);
        device.watcher().accept(source);
        LoadedKernel loaded = code.loadInto(memories.core);
        compiled.add(loaded.driver);
        long[] words = new long[kernel.wordCount() + 1];
        words[SpirvKernel.GLOBALS_WORD] = variables;
        return new Signature(
                loaded,
                code,
                kernel.parameters().stream().map(SpirvContents::slot).toList(),
                words,
                kernel.requiredBlockSize(),
                SpirvKernel.DIMENSIONS_WORD);
    }

    private static Signature.Slot slot(SpirvKernel.Parameter parameter) {
        Signature.Kind kind = switch (parameter.kind()) {
            case POINTER -> Signature.Kind.POINTER;
            case SHARED -> Signature.Kind.SHARED_OFFSET;
            case INTEGER -> Signature.Kind.INTEGER;
            case FLOAT -> Signature.Kind.FLOAT;
            case COMPOSITE -> Signature.Kind.VALUE;
        };
        boolean sized = kind != Signature.Kind.POINTER && !kind.isShared();
        return new Signature.Slot(
                kind,
                parameter.word() * Long.BYTES,
                parameter.bytes(),
                parameter.alignment(),
                parameter.type() + (sized ? " (" + parameter.bytes() + " bytes)" : ""));
    }

    @Override
    public DriverProgram.@Nullable Global global(String name) {
        SpirvProgram.Global global = program.global(name);
        return global == null ? null : new DriverProgram.Global(variables + global.offset(), global.bytes());
    }

    @Override
    public void unload() {
        compiled.forEach(DriverKernel::close);
        if (variables != 0) memories.heap.free(Placement.DEVICE, variables, program.globalBytes());
    }
}

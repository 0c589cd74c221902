package dev.merapi.internal.driver.cudalike;

import dev.merapi.internal.driver.DriverKernel;
import dev.merapi.internal.driver.DriverProgram;
import dev.merapi.internal.driver.ffi.Scratch;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A module in the vendor's own format. Its names are the linker's. */
final class GpuProgram implements DriverProgram {
    private final GpuContext context;
    private final Api api;
    private final Vendor.Loaded loaded;

    GpuProgram(GpuContext context, byte[] binary) {
        this.context = context;
        api = context.api();
        loaded = context.vendor().load(api, binary);
    }

    @Override
    public List<String> kernelNames() {
        return loaded.kernelNames();
    }

    @Override
    public @Nullable DriverKernel kernel(String name) {
        if (!kernelNames().contains(name)) return null;
        try (Scratch scratch = new Scratch()) {
            long function = api.get(DriverCall.FUNCTION, loaded.module(), scratch.text(name));
            List<DriverKernel.Parameter> parameters = loaded.parameters(name, function);
            int bytes = parameters.isEmpty()
                    ? 0
                    : parameters.getLast().offset() + parameters.getLast().bytes();
            return new GpuKernel(context, function, parameters, bytes, List.of(), 0, 0);
        }
    }

    @Override
    public @Nullable Global global(String name) {
        if (name.isEmpty() || name.indexOf('\0') >= 0) return null;
        try (Scratch scratch = new Scratch()) {
            long address = scratch.word();
            long bytes = scratch.word();
            int status = api.status(DriverCall.GLOBAL, address, bytes, loaded.module(), scratch.text(name));
            // CUDA calls the name of a function an invalid value.
            if (api.is(status, DriverConstant.NOT_FOUND) || api.is(status, DriverConstant.INVALID_VALUE)) return null;
            api.check(DriverCall.GLOBAL, status);
            return new Global(Scratch.wordAt(address), Scratch.wordAt(bytes));
        }
    }

    @Override
    public void close() {
        api.release(DriverCall.UNLOAD_MODULE, loaded.module());
    }
}

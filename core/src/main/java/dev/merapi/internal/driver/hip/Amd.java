package dev.merapi.internal.driver.hip;

import dev.merapi.error.ErrorCode;
import dev.merapi.internal.artifact.SourceCode;
import dev.merapi.internal.artifact.Target;
import dev.merapi.internal.driver.DriverKernel;
import dev.merapi.internal.driver.cudalike.Api;
import dev.merapi.internal.driver.cudalike.DriverCall;
import dev.merapi.internal.driver.cudalike.DriverConstant;
import dev.merapi.internal.driver.cudalike.SourceCompiler;
import dev.merapi.internal.driver.cudalike.Vendor;
import dev.merapi.internal.driver.ffi.Scratch;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * What is AMD's own, for one device.
 *
 * @param context the device's ordinal: HIP has one implicit context for each device
 */
record Amd(long context, Target target, String compiler, SourceCompiler sourceCompiler) implements Vendor {
    /** AMD does not promise to start blocks in order, and a wrong guess would hang the card. */
    @Override
    public boolean hasForwardProgress() {
        return false;
    }

    @Override
    public boolean hasNarrowGrid() {
        return true;
    }

    /** Early releases of ROCm 6 check the size against the one mapping that holds the first address. */
    @Override
    public boolean spansMappings() {
        return false;
    }

    @Override
    public byte[] compile(Api api, SourceCode code) {
        return sourceCompiler.compile(code.text(), code.options());
    }

    @Override
    public Loaded load(Api api, byte[] binary) {
        Map<String, List<DriverKernel.Parameter>> kernels = CodeObject.kernels(binary);
        try (Scratch scratch = new Scratch()) {
            long module = scratch.word();
            int status = api.status(DriverCall.LOAD_MODULE, module, scratch.bytes(binary));
            if (status != 0)
                throw api.failure(
                        DriverCall.LOAD_MODULE, status, ErrorCode.INVALID_BINARY, "The device is " + compiler);
            return new HipModule(Scratch.wordAt(module), kernels);
        }
    }

    private record HipModule(long module, Map<String, List<DriverKernel.Parameter>> kernels) implements Loaded {
        @Override
        public List<String> kernelNames() {
            return List.copyOf(kernels.keySet());
        }

        @Override
        public List<DriverKernel.Parameter> parameters(String name, long function) {
            return Objects.requireNonNull(kernels.get(name));
        }
    }

    @Override
    public void copy(Api api, long target, long source, long bytes, long stream) {
        api.call(DriverCall.COPY_BY_KIND, target, source, bytes, api.value(DriverConstant.ANY_MEMORY), stream);
    }

    @Override
    public void copy2d(
            Api api,
            long target,
            long targetPitch,
            long source,
            long sourcePitch,
            long rowBytes,
            long rows,
            long stream) {
        api.call(
                DriverCall.COPY_2D_BY_KIND,
                target,
                targetPitch,
                source,
                sourcePitch,
                rowBytes,
                rows,
                api.value(DriverConstant.ANY_MEMORY),
                stream);
    }
}

package dev.merapi.internal.driver.cudalike;

import dev.merapi.internal.driver.BuildCache;
import dev.merapi.internal.driver.DriverKernel;
import dev.merapi.internal.emit.Source;
import dev.merapi.internal.ir.KernelCode;
import java.util.List;

/** What differs in kind between CUDA and HIP, for one device. Each {@link Api} passed in is tied to its context. */
public interface Vendor {
    /** See {@link DeviceInfo#target}. */
    String target();

    /** See {@link DeviceInfo.Trait#FORWARD_PROGRESS}. */
    boolean hasForwardProgress();

    /** What {@link DriverCall#MAKE_CURRENT} takes for this device. It stays valid until the process ends. */
    long context();

    /** A binary for the device, and the source that it was made of. */
    @SuppressWarnings("ArrayRecordComponent") // It is only passed along, and never compared.
    record Compiled(byte[] binary, Source source) {}

    Compiled compile(Api api, KernelCode code, BuildCache cache);

    /** Checks a binary's extents, and loads it. */
    Loaded load(Api api, byte[] binary);

    /** A module, and what the vendor tells of its kernels. */
    interface Loaded {
        long module();

        List<String> kernelNames();

        List<DriverKernel.Parameter> parameters(String name, long function);
    }

    SourceCompiler sourceCompiler();

    void copy(Api api, long target, long source, long bytes, long stream);

    void copy2d(
            Api api,
            long target,
            long targetPitch,
            long source,
            long sourcePitch,
            long rowBytes,
            long rows,
            long stream);
}

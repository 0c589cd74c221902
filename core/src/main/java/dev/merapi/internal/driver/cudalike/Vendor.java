package dev.merapi.internal.driver.cudalike;

import dev.merapi.internal.artifact.SourceCode;
import dev.merapi.internal.artifact.Target;
import dev.merapi.internal.driver.DeviceInfo;
import dev.merapi.internal.driver.DriverKernel;
import java.util.List;

/** What differs in kind between CUDA and HIP, for one device. Each {@link Api} passed in is tied to its context. */
public interface Vendor {
    /** The target of its architecture, before the device has told its limits. */
    Target target();

    /** See {@link DeviceInfo#compiler}. */
    String compiler();

    /** See {@link DeviceInfo.Trait#FORWARD_PROGRESS}. */
    boolean hasForwardProgress();

    /** See {@link DeviceInfo.Trait#NARROW_GRID}. */
    boolean hasNarrowGrid();

    /** Whether one fill or copy may reach from a mapping of virtual memory into the next. */
    boolean spansMappings();

    /** What {@link DriverCall#MAKE_CURRENT} takes for this device. It stays valid until the process ends. */
    long context();

    /** The binary that the vendor makes of generated code. */
    byte[] compile(Api api, SourceCode code);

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

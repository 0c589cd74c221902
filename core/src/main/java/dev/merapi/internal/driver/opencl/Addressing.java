package dev.merapi.internal.driver.opencl;

import dev.merapi.internal.driver.DeviceInfo;
import dev.merapi.internal.driver.Placement;
import java.util.Map;

/** One of the two ways in which OpenCL gives memory an address. The calls of both have the same parameters. */
sealed interface Addressing permits Usm, Svm {
    Map<Placement, DeviceInfo.Access> placements();

    /** Gives 0 if there is no room. */
    long allocate(long context, Placement placement, long bytes);

    void free(long context, long address);

    ClCall copy();

    ClCall fill();

    ClCall setArgument();

    /** Runs a launch of a kernel, which may then reach all memory, also through addresses inside its arguments. */
    void reachingAll(ClKernel kernel, Runnable launch);
}

package dev.merapi.runtime;

import dev.merapi.error.ComputeException;
import dev.merapi.internal.runtime.device.Devices;
import dev.merapi.internal.runtime.device.RuntimeDevice;
import dev.merapi.internal.startup.Startup;
import java.util.List;

/** A processor that runs kernels: a GPU, the CPU or the simulator. {@link Context#open(Device)} puts it to work. */
public sealed interface Device permits RuntimeDevice {
    /** {@return every usable device but the simulator} This loads every installed driver. */
    static List<Device> all() {
        Startup.begin();
        return Devices.all();
    }

    /**
     * {@return the device that the property {@code merapi.device} or the variable {@code MERAPI_DEVICE} names; with
     * neither, the best GPU that has {@link Feature#DOUBLES}, or else the CPU}
     *
     * @throws ComputeException {@code DEVICE_NOT_FOUND}, with the reason, if the named device is unusable
     */
    static Device preferred() {
        Startup.begin();
        return Devices.preferred();
    }

    /**
     * {@return the device with the given id, in any letter case}
     *
     * @param id {@code cuda}, {@code hip} or {@code opencl}, each with an optional {@code :index}; {@code cpu}; {@code
     *     sim}; or {@code sim:64}
     * @throws ComputeException {@code DEVICE_NOT_FOUND}, with the reason
     */
    static Device named(String id) {
        Startup.begin();
        return Devices.named(id);
    }

    /** {@return the text that {@link #named} finds this device by, such as {@code cuda:0}} */
    String id();

    /** {@return the name that its maker gives it} */
    String name();

    /** {@return whether it is a real GPU} */
    boolean isGpu();

    /** {@return the number of its compute units: multiprocessors or cores} */
    int units();

    /** {@return the number of threads in a warp; 1 without {@link Feature#WARP_OPERATIONS}} */
    int warpSize();

    /** {@return the most threads in a block} A kernel that needs many registers may allow fewer. */
    int maxBlockSize();

    /** {@return the most shared memory of one block, static and dynamic together} */
    int sharedBytesPerBlock();

    /** {@return the size of its memory} {@link Context#freeBytes()} tells how much is left. */
    long totalBytes();

    /** {@return whether it has this kind of memory} */
    boolean supports(MemoryKind kind);

    /** {@return whether it has this kind of memory, with this capability} */
    boolean supports(MemoryKind kind, MemoryCapability capability);

    /** {@return whether it has this feature} A call that needs a missing one throws {@code UNSUPPORTED_FEATURE}. */
    boolean supports(Feature feature);
}

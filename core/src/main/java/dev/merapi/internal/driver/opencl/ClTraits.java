package dev.merapi.internal.driver.opencl;

import dev.merapi.error.ComputeException;
import dev.merapi.internal.driver.DeviceInfo.Trait;
import java.util.EnumSet;
import java.util.Set;

/** What kind of device an OpenCL one is. */
final class ClTraits {
    /** AMD's number in the PCI registry. */
    private static final int AMD = 0x1002;

    private ClTraits() {}

    static Set<Trait> of(ClDevice device) {
        Set<Trait> traits = EnumSet.of(Trait.NATIVE_SOURCE);
        if (!isGpu(device)) return traits;
        traits.add(Trait.GPU);
        if (sharesHostMemory(device)) traits.add(Trait.INTEGRATED);
        if (isAmdGpu(device)) traits.add(Trait.NARROW_GRID);
        return traits;
    }

    private static boolean isGpu(ClDevice device) {
        return ClConstant.DEVICE_TYPE_GPU.isSetIn(device.number(ClConstant.DEVICE_TYPE));
    }

    static boolean isAmdGpu(ClDevice device) {
        return isGpu(device) && device.integer(ClConstant.DEVICE_VENDOR_ID) == AMD;
    }

    private static boolean sharesHostMemory(ClDevice device) {
        try {
            return device.integer(ClConstant.DEVICE_HOST_UNIFIED_MEMORY) != 0;
        } catch (ComputeException deprecated) {
            // Since OpenCL 2.0, a driver need not answer.
            return false;
        }
    }
}

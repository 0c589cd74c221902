package dev.merapi.internal.driver.opencl;

import dev.merapi.internal.driver.ffi.Scratch;
import java.util.stream.LongStream;

/**
 * A device's subgroups, which serve as warps. Intel's extension lets a kernel require their size. Any other driver picks one for each
 * kernel, mostly its hardware's, and so is asked afterwards.
 *
 * @param size that of a warp, or 0 if there are none
 */
record Subgroups(int size, boolean required) {
    /** A vote has a bit of a long for each lane. */
    private static final int WIDEST = Long.SIZE;

    private static final int NARROWEST = 4;
    private static final int WIDEST_REQUIRED = 32;

    static Subgroups of(ClDevice device) {
        if (device.has("cl_intel_required_subgroup_size") && device.has("cl_intel_subgroups")) {
            long[] sizes = device.cl().words(ClCall.DEVICE_INFO, ClConstant.DEVICE_SUB_GROUP_SIZES_INTEL, device.id());
            return new Subgroups(
                    (int) LongStream.of(sizes)
                            .filter(size -> size <= WIDEST_REQUIRED)
                            .max()
                            .orElse(0),
                    true);
        }
        long size = usualSize(device);
        return new Subgroups(size >= NARROWEST && size <= WIDEST && Long.bitCount(size) == 1 ? (int) size : 0, false);
    }

    private static long usualSize(ClDevice device) {
        if (!device.has("cl_khr_subgroups") || !device.cl().has(ClCall.SUBGROUP_INFO)) return 0;
        if (device.has("cl_amd_device_attribute_query")) return device.integer(ClConstant.DEVICE_WAVEFRONT_WIDTH_AMD);
        return device.version() < 3 ? 0 : device.number(ClConstant.DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE);
    }

    /** Whether a built kernel has subgroups of this size, in blocks of one row with so many threads. */
    boolean fit(ClDevice device, long kernel, int threads) {
        if (required) return true;
        try (Scratch scratch = new Scratch()) {
            long answer = scratch.word();
            long status = device.cl()
                    .raw(
                            ClCall.SUBGROUP_INFO,
                            kernel,
                            device.id(),
                            ClConstant.KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE_KHR.value,
                            Long.BYTES,
                            scratch.words(threads),
                            Long.BYTES,
                            answer,
                            0);
            return (int) status == 0 && Scratch.wordAt(answer) == size;
        }
    }
}

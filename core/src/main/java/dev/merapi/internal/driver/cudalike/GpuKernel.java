package dev.merapi.internal.driver.cudalike;

import dev.merapi.internal.artifact.TensorMap;
import dev.merapi.internal.driver.DriverKernel;
import java.util.List;

/** A function of a loaded module. */
final class GpuKernel implements DriverKernel {
    private final Api api;
    private final long handle;
    private final List<Parameter> parameters;
    private final int argumentBytes;
    private final List<TensorMap> maps;
    private final int reservedBytes;
    private final long ownModule;
    private final int maxBlockSize;
    private final int staticSharedBytes;
    private final int maxDynamicBytes;
    private volatile int allowedDynamicBytes;

    /**
     * Takes a function.
     *
     * @param reservedBytes the dynamic shared memory that holds the kernel's own variables
     * @param ownModule the module to unload with the kernel, or 0
     */
    GpuKernel(
            GpuContext context,
            long handle,
            List<Parameter> parameters,
            int argumentBytes,
            List<TensorMap> maps,
            int reservedBytes,
            long ownModule) {
        api = context.api();
        this.handle = handle;
        this.parameters = parameters;
        this.argumentBytes = argumentBytes;
        this.maps = maps;
        this.reservedBytes = reservedBytes;
        this.ownModule = ownModule;
        maxBlockSize = attribute(DriverConstant.KERNEL_BLOCK_SIZE);
        staticSharedBytes = attribute(DriverConstant.KERNEL_STATIC_SHARED);
        maxDynamicBytes = context.info().sharedBytesPerBlock() - staticSharedBytes;
        allowedDynamicBytes = api.has(DriverCall.SET_FUNCTION_ATTRIBUTE)
                ? attribute(DriverConstant.KERNEL_DYNAMIC_SHARED)
                : Integer.MAX_VALUE;
    }

    private int attribute(DriverConstant attribute) {
        return (int) api.get(DriverCall.FUNCTION_ATTRIBUTE, api.value(attribute), handle);
    }

    long handle() {
        return handle;
    }

    /** What its arguments end with. */
    List<TensorMap> maps() {
        return maps;
    }

    int argumentBytes() {
        return argumentBytes;
    }

    /** The dynamic shared memory to tell the driver of, for a launch that wants the given amount. */
    int sharedBytes(int dynamicSharedBytes) {
        int bytes = reservedBytes + dynamicSharedBytes;
        if (bytes > allowedDynamicBytes) {
            // CUDA grants over 48 KiB only on request. Asking for the most leaves threads nothing to race over.
            api.call(
                    DriverCall.SET_FUNCTION_ATTRIBUTE,
                    handle,
                    api.value(DriverConstant.KERNEL_DYNAMIC_SHARED),
                    maxDynamicBytes);
            allowedDynamicBytes = maxDynamicBytes;
        }
        return bytes;
    }

    @Override
    public List<Parameter> parameters() {
        return parameters;
    }

    @Override
    public int maxBlockSize() {
        return maxBlockSize;
    }

    @Override
    public int registers() {
        return attribute(DriverConstant.KERNEL_REGISTERS);
    }

    @Override
    public int staticSharedBytes() {
        return staticSharedBytes + reservedBytes;
    }

    @Override
    public int activeBlocksPerUnit(int blockSize, int dynamicSharedBytes) {
        if (blockSize > maxBlockSize || dynamicSharedBytes > maxDynamicBytes - reservedBytes) return 0;
        return (int) api.get(DriverCall.ACTIVE_BLOCKS, handle, blockSize, sharedBytes(dynamicSharedBytes));
    }

    @Override
    public void close() {
        if (ownModule != 0) api.release(DriverCall.UNLOAD_MODULE, ownModule);
    }
}

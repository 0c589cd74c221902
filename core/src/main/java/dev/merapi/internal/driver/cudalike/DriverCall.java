package dev.merapi.internal.driver.cudalike;

/** The functions of the two drivers. An empty name means that the flavor has no use for the call. */
public enum DriverCall {
    INIT(1, "cuInit", "hipInit"),
    VERSION(1, "cuDriverGetVersion", "hipRuntimeGetVersion"),
    ERROR_NAME(2, "cuGetErrorName", "hipDrvGetErrorName"),
    ERROR_TEXT(2, "cuGetErrorString", "hipDrvGetErrorString"),

    DEVICE_COUNT(1, "cuDeviceGetCount", "hipGetDeviceCount"),
    DEVICE(2, "cuDeviceGet", "hipDeviceGet"),
    DEVICE_NAME(3, "cuDeviceGetName", "hipDeviceGetName"),
    DEVICE_BYTES(2, "cuDeviceTotalMem_v2", "hipDeviceTotalMem"),
    DEVICE_ATTRIBUTE(3, "cuDeviceGetAttribute", "hipDeviceGetAttribute"),
    DEVICE_PROPERTIES(2, "", "hipGetDevicePropertiesR0600"),
    RETAIN_CONTEXT(2, "cuDevicePrimaryCtxRetain", ""),
    MAKE_CURRENT(1, "cuCtxSetCurrent", "hipSetDevice"),

    MEMORY_INFO(2, "cuMemGetInfo_v2", "hipMemGetInfo"),
    ALLOCATE(2, "cuMemAlloc_v2", "hipMalloc"),
    ALLOCATE_HOST(3, "cuMemHostAlloc", "hipHostMalloc"),
    ALLOCATE_MANAGED(3, "cuMemAllocManaged", "hipMallocManaged"),
    FREE(1, "cuMemFree_v2", "hipFree"),
    FREE_HOST(1, "cuMemFreeHost", "hipHostFree"),
    ADVISE(4, "cuMemAdvise", "hipMemAdvise"),
    PREFETCH(4, "cuMemPrefetchAsync", "hipMemPrefetchAsync"),
    COPY(4, "cuMemcpyAsync", ""),
    COPY_BY_KIND(5, "", "hipMemcpyAsync"),
    COPY_2D(2, "cuMemcpy2DAsync_v2", ""),
    COPY_2D_BY_KIND(8, "", "hipMemcpy2DAsync"),
    FILL_8(4, "cuMemsetD8Async", "hipMemsetD8Async"),
    FILL_16(4, "cuMemsetD16Async", "hipMemsetD16Async"),
    FILL_32(4, "cuMemsetD32Async", "hipMemsetD32Async"),

    GRANULARITY(3, "cuMemGetAllocationGranularity", "hipMemGetAllocationGranularity"),
    CREATE_PHYSICAL(4, "cuMemCreate", "hipMemCreate"),
    RELEASE_PHYSICAL(1, "cuMemRelease", "hipMemRelease"),
    RESERVE(5, "cuMemAddressReserve", "hipMemAddressReserve"),
    UNRESERVE(2, "cuMemAddressFree", "hipMemAddressFree"),
    MAP(5, "cuMemMap", "hipMemMap"),
    UNMAP(2, "cuMemUnmap", "hipMemUnmap"),
    SET_ACCESS(4, "cuMemSetAccess", "hipMemSetAccess"),

    CREATE_STREAM(2, "cuStreamCreate", "hipStreamCreateWithFlags"),
    DESTROY_STREAM(1, "cuStreamDestroy_v2", "hipStreamDestroy"),
    QUERY_STREAM(1, "cuStreamQuery", "hipStreamQuery"),
    AWAIT_STREAM(1, "cuStreamSynchronize", "hipStreamSynchronize"),
    WAIT_FOR_EVENT(3, "cuStreamWaitEvent", "hipStreamWaitEvent"),
    CREATE_EVENT(2, "cuEventCreate", "hipEventCreateWithFlags"),
    DESTROY_EVENT(1, "cuEventDestroy_v2", "hipEventDestroy"),
    RECORD_EVENT(2, "cuEventRecord", "hipEventRecord"),
    QUERY_EVENT(1, "cuEventQuery", "hipEventQuery"),
    AWAIT_EVENT(1, "cuEventSynchronize", "hipEventSynchronize"),
    ELAPSED_TIME(3, "cuEventElapsedTime", "hipEventElapsedTime"),

    BEGIN_CAPTURE(2, "cuStreamBeginCapture_v2", "hipStreamBeginCapture"),
    END_CAPTURE(2, "cuStreamEndCapture", "hipStreamEndCapture"),
    DESTROY_GRAPH(1, "cuGraphDestroy", "hipGraphDestroy"),
    INSTANTIATE_GRAPH(3, "cuGraphInstantiateWithFlags", "hipGraphInstantiateWithFlags"),
    LAUNCH_GRAPH(2, "cuGraphLaunch", "hipGraphLaunch"),
    DESTROY_INSTANCE(1, "cuGraphExecDestroy", "hipGraphExecDestroy"),

    CREATE_LINK(4, "cuLinkCreate_v2", ""),
    ADD_TO_LINK(8, "cuLinkAddData_v2", ""),
    COMPLETE_LINK(3, "cuLinkComplete", ""),
    DESTROY_LINK(1, "cuLinkDestroy", ""),
    LOAD_MODULE(2, "cuModuleLoadData", "hipModuleLoadData"),
    LOAD_MODULE_WITH_OPTIONS(5, "cuModuleLoadDataEx", ""),
    UNLOAD_MODULE(1, "cuModuleUnload", "hipModuleUnload"),
    GLOBAL(4, "cuModuleGetGlobal_v2", "hipModuleGetGlobal"),
    FUNCTION(3, "cuModuleGetFunction", "hipModuleGetFunction"),
    FUNCTION_COUNT(2, "cuModuleGetFunctionCount", ""),
    FUNCTIONS(3, "cuModuleEnumerateFunctions", ""),
    FUNCTION_NAME(2, "cuFuncGetName", ""),
    FUNCTION_PARAMETER(4, "cuFuncGetParamInfo", ""),
    FUNCTION_ATTRIBUTE(3, "cuFuncGetAttribute", "hipFuncGetAttribute"),
    SET_FUNCTION_ATTRIBUTE(3, "cuFuncSetAttribute", ""),
    ACTIVE_BLOCKS(
            4, "cuOccupancyMaxActiveBlocksPerMultiprocessor", "hipModuleOccupancyMaxActiveBlocksPerMultiprocessor"),
    ENCODE_TENSOR_MAP(12, "cuTensorMapEncodeTiled", ""),
    LAUNCH(11, "cuLaunchKernel", "hipModuleLaunchKernel");

    private final int arity;
    private final String cuda;
    private final String hip;

    DriverCall(int arity, String cuda, String hip) {
        this.arity = arity;
        this.cuda = cuda;
        this.hip = hip;
    }

    int arity() {
        return arity;
    }

    String symbol(Flavor flavor) {
        return flavor == Flavor.CUDA ? cuda : hip;
    }
}

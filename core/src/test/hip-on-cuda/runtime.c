// The HIP calls that Merapi makes, forwarded to the CUDA driver. It is compiled against HIP's real headers and
// translates by name, so a wrong constant or layout on the Java side fails here as it would on an AMD card.
// It also refuses what ROCm 6.1 refuses and CUDA takes: long grids, and fills and copies across mappings.
#include <cuda.h>
#include <hip/hip_runtime_api.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define P(pointer) ((CUdeviceptr) (pointer))
#define REQUIRE(condition) if (!(condition)) return hipErrorInvalidValue
#define FORWARD(name, parameters, ...) hipError_t name parameters { return translate(__VA_ARGS__); }

// The two number their errors alike, but HIP has just one for the ways in which a kernel can crash.
static hipError_t translate(CUresult result) {
    int crash = result >= CUDA_ERROR_HARDWARE_STACK_ERROR && result <= CUDA_ERROR_INVALID_PC;
    return crash ? hipErrorLaunchFailure : (hipError_t) result;
}

FORWARD(hipInit, (unsigned flags), cuInit(flags))
FORWARD(hipDrvGetErrorName, (hipError_t error, const char **name), cuGetErrorName((CUresult) error, name))
FORWARD(hipDrvGetErrorString, (hipError_t error, const char **text), cuGetErrorString((CUresult) error, text))
FORWARD(hipGetDeviceCount, (int *count), cuDeviceGetCount(count))
FORWARD(hipDeviceGet, (hipDevice_t *device, int ordinal), cuDeviceGet(device, ordinal))
FORWARD(hipDeviceGetName, (char *name, int bytes, hipDevice_t device), cuDeviceGetName(name, bytes, device))
FORWARD(hipDeviceTotalMem, (size_t *bytes, hipDevice_t device), cuDeviceTotalMem(bytes, device))

// The headers' release, with CUDA's version as its patch number.
hipError_t hipRuntimeGetVersion(int *version) {
    CUresult result = cuDriverGetVersion(version);
    *version += HIP_VERSION - HIP_VERSION_PATCH;
    return translate(result);
}

hipError_t hipSetDevice(int device) {
    static _Atomic CUcontext contexts[16];
    REQUIRE(device >= 0 && device < 16);
    CUcontext context = contexts[device];
    CUresult result = context ? CUDA_SUCCESS : cuDevicePrimaryCtxRetain(&context, device);
    contexts[device] = context;
    return translate(result ? result : cuCtxSetCurrent(context));
}

// HIP gives a block all the shared memory that it can have, unasked. STAND_IN_SHARED_BYTES makes that less: AMD's cards have 65536.
static CUresult sharedBytes(int *bytes, int device) {
    CUresult result = cuDeviceGetAttribute(bytes, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, device);
    const char *most = getenv("STAND_IN_SHARED_BYTES");
    if (!result && most && atoi(most) < *bytes) *bytes = atoi(most);
    return result;
}

#define ATTRIBUTE(hip, cuda) \
    case hipDeviceAttribute##hip: return translate(cuDeviceGetAttribute(value, CU_DEVICE_ATTRIBUTE_##cuda, device))

hipError_t hipDeviceGetAttribute(int *value, hipDeviceAttribute_t attribute, int device) {
    switch (attribute) {
        ATTRIBUTE(MaxThreadsPerBlock, MAX_THREADS_PER_BLOCK);
        ATTRIBUTE(MaxBlockDimX, MAX_BLOCK_DIM_X);
        ATTRIBUTE(MaxBlockDimY, MAX_BLOCK_DIM_Y);
        ATTRIBUTE(MaxBlockDimZ, MAX_BLOCK_DIM_Z);
        ATTRIBUTE(MaxGridDimX, MAX_GRID_DIM_X);
        ATTRIBUTE(MaxGridDimY, MAX_GRID_DIM_Y);
        ATTRIBUTE(MaxGridDimZ, MAX_GRID_DIM_Z);
        ATTRIBUTE(WarpSize, WARP_SIZE);
        ATTRIBUTE(MultiprocessorCount, MULTIPROCESSOR_COUNT);
        case hipDeviceAttributeMaxSharedMemoryPerBlock: return translate(sharedBytes(value, device));
        ATTRIBUTE(Integrated, INTEGRATED);
        ATTRIBUTE(ManagedMemory, MANAGED_MEMORY);
        ATTRIBUTE(ConcurrentManagedAccess, CONCURRENT_MANAGED_ACCESS);
        ATTRIBUTE(HostNativeAtomicSupported, HOST_NATIVE_ATOMIC_SUPPORTED);
        ATTRIBUTE(VirtualMemoryManagementSupported, VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED);
        default: return hipErrorInvalidValue;
    }
}

hipError_t hipGetDevicePropertiesR0600(hipDeviceProp_tR0600 *properties, int device) {
    memset(properties, 0, sizeof *properties);
    cuDeviceGetAttribute(&properties->major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device);
    CUresult result = cuDeviceGetAttribute(&properties->minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device);
    sprintf(properties->gcnArchName, "sm_%d%d", properties->major, properties->minor);
    return translate(result);
}

static CUmemLocation place(int device) {
    return (CUmemLocation) {device == hipCpuDeviceId ? CU_MEM_LOCATION_TYPE_HOST : CU_MEM_LOCATION_TYPE_DEVICE, device};
}

FORWARD(hipMemGetInfo, (size_t *unused, size_t *total), cuMemGetInfo(unused, total))
FORWARD(hipMalloc, (void **p, size_t bytes), cuMemAlloc((CUdeviceptr *) p, bytes))
FORWARD(hipHostMalloc, (void **p, size_t bytes, unsigned flags), cuMemHostAlloc(p, bytes, flags & ~hipHostMallocCoherent))
FORWARD(hipMallocManaged, (void **p, size_t bytes, unsigned flags), cuMemAllocManaged((CUdeviceptr *) p, bytes, flags))
FORWARD(hipFree, (void *p), cuMemFree(P(p)))
FORWARD(hipHostFree, (void *p), cuMemFreeHost(p))
FORWARD(hipMemAdvise, (const void *p, size_t bytes, hipMemoryAdvise advice, int device),
        cuMemAdvise(P(p), bytes, (CUmem_advise) advice, place(device)))
FORWARD(hipMemPrefetchAsync, (const void *p, size_t bytes, int device, hipStream_t s),
        cuMemPrefetchAsync(P(p), bytes, place(device), 0, (CUstream) s))

static struct Mapping { CUdeviceptr start, end; struct Mapping *next; } *mappings;
static pthread_mutex_t mappingsLock = PTHREAD_MUTEX_INITIALIZER;

static int leavesMapping(const void *p, size_t bytes) {
    int leaves = 0;
    pthread_mutex_lock(&mappingsLock);
    for (struct Mapping *m = mappings; m; m = m->next) leaves |= m->start <= P(p) && P(p) < m->end && P(p) + bytes > m->end;
    pthread_mutex_unlock(&mappingsLock);
    return leaves;
}

#define FILL(bits, type) \
    hipError_t hipMemsetD##bits##Async(hipDeviceptr_t p, type value, size_t n, hipStream_t s) { \
        REQUIRE(!leavesMapping(p, n * sizeof value)); \
        return translate(cuMemsetD##bits##Async(P(p), value, n, (CUstream) s)); \
    }

FILL(8, unsigned char)
FILL(16, unsigned short)
FILL(32, int)

hipError_t hipMemcpyAsync(void *target, const void *source, size_t bytes, hipMemcpyKind kind, hipStream_t s) {
    REQUIRE(kind == hipMemcpyDefault);
    REQUIRE(!leavesMapping(target, bytes) && !leavesMapping(source, bytes));
    return translate(cuMemcpyAsync(P(target), P(source), bytes, (CUstream) s));
}

hipError_t hipMemcpy2DAsync(void *target, size_t targetPitch, const void *source, size_t sourcePitch, size_t width,
        size_t height, hipMemcpyKind kind, hipStream_t s) {
    REQUIRE(kind == hipMemcpyDefault);
    REQUIRE(!leavesMapping(target, (height - 1) * targetPitch + width));
    REQUIRE(!leavesMapping(source, (height - 1) * sourcePitch + width));
    CUDA_MEMCPY2D copy = {
        .srcMemoryType = CU_MEMORYTYPE_UNIFIED, .srcDevice = P(source), .srcPitch = sourcePitch,
        .dstMemoryType = CU_MEMORYTYPE_UNIFIED, .dstDevice = P(target), .dstPitch = targetPitch,
        .WidthInBytes = width, .Height = height};
    return translate(cuMemcpy2DAsync(&copy, (CUstream) s));
}

static CUmemAllocationProp physical(const hipMemAllocationProp *hip) {
    return (CUmemAllocationProp) {
        .type = (CUmemAllocationType) hip->type, .location = {(CUmemLocationType) hip->location.type, hip->location.id}};
}

hipError_t hipMemGetAllocationGranularity(
        size_t *bytes, const hipMemAllocationProp *hip, hipMemAllocationGranularity_flags option) {
    CUmemAllocationProp cuda = physical(hip);
    return translate(cuMemGetAllocationGranularity(bytes, &cuda, (CUmemAllocationGranularity_flags) option));
}

hipError_t hipMemCreate(
        hipMemGenericAllocationHandle_t *handle, size_t bytes, const hipMemAllocationProp *hip, unsigned long long flags) {
    CUmemAllocationProp cuda = physical(hip);
    return translate(cuMemCreate((CUmemGenericAllocationHandle *) handle, bytes, &cuda, flags));
}

hipError_t hipMemSetAccess(void *p, size_t bytes, const hipMemAccessDesc *hip, size_t count) {
    REQUIRE(count == 1);
    CUmemAccessDesc cuda = {{(CUmemLocationType) hip->location.type, hip->location.id}, (CUmemAccess_flags) hip->flags};
    return translate(cuMemSetAccess(P(p), bytes, &cuda, 1));
}

FORWARD(hipMemRelease, (hipMemGenericAllocationHandle_t handle), cuMemRelease(P(handle)))
FORWARD(hipMemAddressReserve, (void **p, size_t bytes, size_t alignment, void *wish, unsigned long long flags),
        cuMemAddressReserve((CUdeviceptr *) p, bytes, alignment, P(wish), flags))
FORWARD(hipMemAddressFree, (void *p, size_t bytes), cuMemAddressFree(P(p), bytes))

hipError_t hipMemMap(
        void *p, size_t bytes, size_t offset, hipMemGenericAllocationHandle_t handle, unsigned long long flags) {
    CUresult result = cuMemMap(P(p), bytes, offset, P(handle), flags);
    if (result) return translate(result);
    struct Mapping *mapping = malloc(sizeof *mapping);
    pthread_mutex_lock(&mappingsLock);
    *mapping = (struct Mapping) {P(p), P(p) + bytes, mappings};
    mappings = mapping;
    pthread_mutex_unlock(&mappingsLock);
    return hipSuccess;
}

hipError_t hipMemUnmap(void *p, size_t bytes) {
    pthread_mutex_lock(&mappingsLock);
    struct Mapping **link = &mappings;
    while (*link && ((*link)->start != P(p) || (*link)->end != P(p) + bytes)) link = &(*link)->next;
    struct Mapping *mapping = *link;
    if (mapping) *link = mapping->next;
    pthread_mutex_unlock(&mappingsLock);
    REQUIRE(mapping);
    free(mapping);
    return translate(cuMemUnmap(P(p), bytes));
}

FORWARD(hipStreamCreateWithFlags, (hipStream_t *s, unsigned flags), cuStreamCreate((CUstream *) s, flags))
FORWARD(hipStreamDestroy, (hipStream_t s), cuStreamDestroy((CUstream) s))
FORWARD(hipStreamQuery, (hipStream_t s), cuStreamQuery((CUstream) s))
FORWARD(hipStreamSynchronize, (hipStream_t s), cuStreamSynchronize((CUstream) s))
FORWARD(hipStreamWaitEvent, (hipStream_t s, hipEvent_t e, unsigned flags), cuStreamWaitEvent((CUstream) s, (CUevent) e, flags))
FORWARD(hipEventCreateWithFlags, (hipEvent_t *e, unsigned flags), cuEventCreate((CUevent *) e, flags))
FORWARD(hipEventDestroy, (hipEvent_t e), cuEventDestroy((CUevent) e))
FORWARD(hipEventRecord, (hipEvent_t e, hipStream_t s), cuEventRecord((CUevent) e, (CUstream) s))
FORWARD(hipEventQuery, (hipEvent_t e), cuEventQuery((CUevent) e))
FORWARD(hipEventSynchronize, (hipEvent_t e), cuEventSynchronize((CUevent) e))
FORWARD(hipEventElapsedTime, (float *millis, hipEvent_t start, hipEvent_t end),
        cuEventElapsedTime(millis, (CUevent) start, (CUevent) end))

FORWARD(hipStreamBeginCapture, (hipStream_t s, hipStreamCaptureMode mode),
        cuStreamBeginCapture((CUstream) s, (CUstreamCaptureMode) mode))
FORWARD(hipStreamEndCapture, (hipStream_t s, hipGraph_t *graph), cuStreamEndCapture((CUstream) s, (CUgraph *) graph))
FORWARD(hipGraphDestroy, (hipGraph_t graph), cuGraphDestroy((CUgraph) graph))
FORWARD(hipGraphInstantiateWithFlags, (hipGraphExec_t *instance, hipGraph_t graph, unsigned long long flags),
        cuGraphInstantiateWithFlags((CUgraphExec *) instance, (CUgraph) graph, flags))
FORWARD(hipGraphLaunch, (hipGraphExec_t instance, hipStream_t s), cuGraphLaunch((CUgraphExec) instance, (CUstream) s))
FORWARD(hipGraphExecDestroy, (hipGraphExec_t instance), cuGraphExecDestroy((CUgraphExec) instance))

FORWARD(hipModuleUnload, (hipModule_t module), cuModuleUnload((CUmodule) module))
FORWARD(hipModuleGetGlobal, (hipDeviceptr_t *p, size_t *bytes, hipModule_t module, const char *name),
        cuModuleGetGlobal((CUdeviceptr *) p, bytes, (CUmodule) module, name))

hipError_t hipModuleGetFunction(hipFunction_t *f, hipModule_t module, const char *name) {
    CUdevice device;
    int most, taken;
    CUresult result = cuModuleGetFunction((CUfunction *) f, (CUmodule) module, name);
    if (!result) result = cuCtxGetDevice(&device);
    if (!result) result = sharedBytes(&most, device);
    if (!result) result = cuFuncGetAttribute(&taken, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, (CUfunction) *f);
    if (!result) result = cuFuncSetAttribute((CUfunction) *f, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, most - taken);
    return translate(result);
}

FORWARD(hipFuncGetAttribute, (int *value, hipFunction_attribute attribute, hipFunction_t f),
        cuFuncGetAttribute(value, (CUfunction_attribute) attribute, (CUfunction) f))
FORWARD(hipModuleOccupancyMaxActiveBlocksPerMultiprocessor, (int *blocks, hipFunction_t f, int size, size_t shared),
        cuOccupancyMaxActiveBlocksPerMultiprocessor(blocks, (CUfunction) f, size, shared))

hipError_t hipModuleLaunchKernel(hipFunction_t f, unsigned gridX, unsigned gridY, unsigned gridZ, unsigned blockX,
        unsigned blockY, unsigned blockZ, unsigned shared, hipStream_t s, void **parameters, void **extra) {
    if ((uint64_t) gridX * blockX > UINT32_MAX || (uint64_t) gridY * blockY > UINT32_MAX
            || (uint64_t) gridZ * blockZ > UINT32_MAX) return hipErrorInvalidConfiguration;
    REQUIRE(!extra || (extra[0] == HIP_LAUNCH_PARAM_BUFFER_POINTER && extra[2] == HIP_LAUNCH_PARAM_BUFFER_SIZE
            && extra[4] == HIP_LAUNCH_PARAM_END));
    void *cuda[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, extra ? extra[1] : NULL, CU_LAUNCH_PARAM_BUFFER_SIZE,
        extra ? extra[3] : NULL, CU_LAUNCH_PARAM_END};
    return translate(cuLaunchKernel((CUfunction) f, gridX, gridY, gridZ, blockX, blockY, blockZ, shared, (CUstream) s,
            parameters, extra ? cuda : NULL));
}

// A CUDA driver for one card of 64 MiB, whose memory is the host's and whose kernels do nothing. As on Windows, it
// never refuses memory, and the host may not touch managed memory while any stream has a kernel. Its variables:
//   FAKE_DESKTOP_MIB  what other processes hold of the card
//   FAKE_INTEGRATED   if 1, the GPU is integrated, and the file cache leaves it 1 MiB of free memory
//   FAKE_ERROR        the status of every wait after a launch
//   FAKE_TAKE_MS      how long it takes to get memory
//   FAKE_FREE_MS      how long it takes to free memory
#include <cuda.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define MIB (1L << 20)
#define TOTAL (64 * MIB)
#define H(pointer) ((char *) (pointer))
#define DOES(name, parameters, ...) CUresult name parameters { __VA_ARGS__; return CUDA_SUCCESS; }

static long setting(const char *name) {
    return getenv(name) ? atol(getenv(name)) : 0;
}

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct Block { void *start; size_t bytes; int managed; struct Block *next; } *blocks;
static _Atomic long used;
static int busyStreams, launched;

static void take(long bytes) {
    long delay = setting(bytes > 0 ? "FAKE_TAKE_MS" : "FAKE_FREE_MS");
    if (delay) usleep(delay * 1000);
    if ((used += bytes) + setting("FAKE_DESKTOP_MIB") * MIB > TOTAL && bytes > 0) dprintf(1, "spilled\n");
}

static void showManaged(int shown) {
    for (struct Block *b = blocks; b; b = b->next) {
        if (b->managed) mprotect(b->start, b->bytes, shown ? PROT_READ | PROT_WRITE : PROT_NONE);
    }
}

// What the card does may touch managed memory at any time.
#define ON_CARD(...) pthread_mutex_lock(&lock); showManaged(1); __VA_ARGS__; showManaged(!busyStreams); pthread_mutex_unlock(&lock)

static void *pages(void *where, size_t bytes, int rights) {
    return mmap(where, bytes, rights, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (where ? MAP_FIXED : 0), -1, 0);
}

static CUdeviceptr allocate(size_t bytes, int managed) {
    struct Block *block = malloc(sizeof *block);
    ON_CARD(*block = (struct Block) {pages(NULL, bytes, PROT_READ | PROT_WRITE), bytes, managed, blocks}; blocks = block);
    take(bytes);
    return (CUdeviceptr) block->start;
}

CUresult cuMemFree(CUdeviceptr p) {
    struct Block **link = &blocks, *block;
    ON_CARD(while ((*link)->start != H(p)) link = &(*link)->next; block = *link; *link = block->next);
    munmap(block->start, block->bytes);
    take(-block->bytes);
    free(block);
    return CUDA_SUCCESS;
}

static int attribute(CUdevice_attribute name) {
    switch (name) {
        case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: return 8;
        case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK ... CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z: return 1024;
        case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X ... CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z: return 0x7fffffff;
        case CU_DEVICE_ATTRIBUTE_WARP_SIZE: return 32;
        case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK:
        case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN: return 48 << 10;
        case CU_DEVICE_ATTRIBUTE_INTEGRATED: return setting("FAKE_INTEGRATED");
        case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT:
        case CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY:
        case CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED: return 1;
        default: return 0;
    }
}

static size_t freeBytes(void) {
    long rest = TOTAL - setting("FAKE_DESKTOP_MIB") * MIB - used;
    return setting("FAKE_INTEGRATED") ? MIB : rest > 0 ? rest : 0;
}

DOES(cuInit, (unsigned flags))
DOES(cuDriverGetVersion, (int *version), *version = CUDA_VERSION)
DOES(cuGetErrorName, (CUresult error, const char **name), *name = "an error")
DOES(cuGetErrorString, (CUresult error, const char **text), *text = "of the fake driver")
DOES(cuDeviceGetCount, (int *count), *count = 1)
DOES(cuDeviceGet, (CUdevice *device, int ordinal), *device = ordinal)
DOES(cuDeviceGetName, (char *name, int bytes, CUdevice device), strcpy(name, "Fake card"))
DOES(cuDeviceTotalMem, (size_t *bytes, CUdevice device), *bytes = TOTAL)
DOES(cuDeviceGetAttribute, (int *value, CUdevice_attribute name, CUdevice device), *value = attribute(name))
DOES(cuDevicePrimaryCtxRetain, (CUcontext *context, CUdevice device), *context = (CUcontext) 1)
DOES(cuCtxSetCurrent, (CUcontext context))

DOES(cuMemGetInfo, (size_t *unused, size_t *total), *unused = freeBytes(), *total = TOTAL)
DOES(cuMemAlloc, (CUdeviceptr *p, size_t bytes), *p = allocate(bytes, 0))
DOES(cuMemAllocManaged, (CUdeviceptr *p, size_t bytes, unsigned flags), *p = allocate(bytes, 1))
DOES(cuMemHostAlloc, (void **p, size_t bytes, unsigned flags), posix_memalign(p, 4096, bytes))
DOES(cuMemFreeHost, (void *p), free(p))

#define FILL(bits, type) \
    DOES(cuMemsetD##bits##Async, (CUdeviceptr p, type value, size_t n, CUstream s), \
            ON_CARD(for (size_t i = 0; i < n; i++) ((type *) p)[i] = value))

FILL(8, unsigned char)
FILL(16, unsigned short)
FILL(32, unsigned)
DOES(cuMemcpyAsync, (CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream s), ON_CARD(memcpy(H(to), H(from), bytes)))
DOES(cuMemcpy2DAsync, (const CUDA_MEMCPY2D *c, CUstream s), for (size_t row = 0; row < c->Height; row++)
        cuMemcpyAsync(c->dstDevice + row * c->dstPitch, c->srcDevice + row * c->srcPitch, c->WidthInBytes, s))

// Physical memory is only its size, and each mapping of it has bytes of its own.
DOES(cuMemGetAllocationGranularity, (size_t *bytes, const CUmemAllocationProp *p, CUmemAllocationGranularity_flags f),
        *bytes = 4096)
DOES(cuMemCreate, (CUmemGenericAllocationHandle *handle, size_t bytes, const CUmemAllocationProp *p, unsigned long long f),
        take(*handle = bytes))
DOES(cuMemRelease, (CUmemGenericAllocationHandle handle), take(-handle))
DOES(cuMemAddressReserve, (CUdeviceptr *p, size_t bytes, size_t alignment, CUdeviceptr wish, unsigned long long f),
        *p = (CUdeviceptr) pages(NULL, bytes, PROT_NONE))
DOES(cuMemAddressFree, (CUdeviceptr p, size_t bytes), munmap(H(p), bytes))
DOES(cuMemMap, (CUdeviceptr p, size_t bytes, size_t offset, CUmemGenericAllocationHandle handle, unsigned long long f),
        pages(H(p), bytes, PROT_READ | PROT_WRITE))
DOES(cuMemUnmap, (CUdeviceptr p, size_t bytes), pages(H(p), bytes, PROT_NONE))
DOES(cuMemSetAccess, (CUdeviceptr p, size_t bytes, const CUmemAccessDesc *access, size_t count))

// A stream is busy from a launch until somebody asks after it, or after one of its events.
struct CUstream_st { int busy; };
struct CUevent_st { CUstream stream; };

CUresult cuStreamSynchronize(CUstream s) {
    ON_CARD(busyStreams -= s->busy; s->busy = 0);
    return launched ? setting("FAKE_ERROR") : CUDA_SUCCESS;
}

CUresult cuStreamQuery(CUstream s) { return cuStreamSynchronize(s); }
CUresult cuEventSynchronize(CUevent e) { return cuStreamSynchronize(e->stream); }
CUresult cuEventQuery(CUevent e) { return cuStreamSynchronize(e->stream); }
DOES(cuStreamCreate, (CUstream *s, unsigned flags), *s = calloc(1, sizeof **s))
DOES(cuStreamDestroy, (CUstream s))
DOES(cuStreamWaitEvent, (CUstream s, CUevent e, unsigned flags))
DOES(cuEventCreate, (CUevent *e, unsigned flags), *e = calloc(1, sizeof **e))
DOES(cuEventRecord, (CUevent e, CUstream s), e->stream = s)
DOES(cuEventDestroy, (CUevent e), free(e))

DOES(cuLinkCreate, (unsigned count, CUjit_option *keys, void **values, CUlinkState *link))
DOES(cuLinkAddData, (CUlinkState link, CUjitInputType type, void *data, size_t bytes, const char *name, unsigned count,
        CUjit_option *keys, void **values))
DOES(cuLinkComplete, (CUlinkState link, void **cubin, size_t *bytes), *cubin = "none", *bytes = 4)
DOES(cuLinkDestroy, (CUlinkState link))
DOES(cuModuleLoadData, (CUmodule *module, const void *image), *module = (CUmodule) 1)
DOES(cuModuleUnload, (CUmodule module))
DOES(cuCtxGetDevice, (CUdevice *device), *device = 0)
DOES(cuModuleGetFunctionCount, (unsigned *count, CUmodule module), *count = 0)
DOES(cuModuleGetFunction, (CUfunction *f, CUmodule module, const char *name), *f = (CUfunction) 1)
DOES(cuFuncGetAttribute, (int *value, CUfunction_attribute name, CUfunction f),
        *value = name == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? 1024 : 0)
DOES(cuFuncSetAttribute, (CUfunction f, CUfunction_attribute name, int value))
DOES(cuOccupancyMaxActiveBlocksPerMultiprocessor, (int *count, CUfunction f, int size, size_t shared), *count = 2048 / size)

CUresult cuLaunchKernel(CUfunction f, unsigned gridX, unsigned gridY, unsigned gridZ, unsigned blockX, unsigned blockY,
        unsigned blockZ, unsigned shared, CUstream s, void **parameters, void **extra) {
    dprintf(1, "launched %lu\n", (unsigned long) gridX * blockX);
    ON_CARD(busyStreams += !s->busy; s->busy = launched = 1);
    return CUDA_SUCCESS;
}

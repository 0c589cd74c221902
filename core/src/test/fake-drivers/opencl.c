// An OpenCL loader that shows the real one's processor as a discrete Intel GPU. As that driver does, it keeps the host
// out of shared memory until its handler of SIGSEGV has seen the first touch. Its variables:
//   FAKE_VENDORS     what OCL_ICD_VENDORS is for the real loader
//   FAKE_INTEGRATED  if set, the GPU is integrated, and so needs no handler
//   FAKE_NO_DOUBLES  if set, it lacks cl_khr_fp64
//   FAKE_AMD         if set, it has AMD's vendor number
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_ext.h>
#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define REAL(name) ((__typeof__(&name)) dlsym(RTLD_NEXT, #name))
#define PAGE 4096

static struct sigaction previous;
static clSharedMemAllocINTEL_fn realAllocation;

// The one shared allocation that a test makes.
static char *shared;

static void onFault(int signal, siginfo_t *info, void *context) {
    char *at = info->si_addr;
    if (shared && at >= shared && at < shared + PAGE) mprotect(shared, PAGE, PROT_READ | PROT_WRITE);
    else previous.sa_sigaction(signal, info, context);
}

cl_int clGetPlatformIDs(cl_uint room, cl_platform_id *platforms, cl_uint *count) {
    static int started;
    if (!started++) {
        setenv("OCL_ICD_VENDORS", getenv("FAKE_VENDORS"), 1);
        struct sigaction own = {.sa_flags = SA_SIGINFO, .sa_sigaction = onFault};
        // The processor's driver has handlers too, which must come first to stay out of the way.
        cl_platform_id platform;
        cl_uint devices;
        REAL(clGetPlatformIDs)(1, &platform, NULL);
        REAL(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_CPU, 0, NULL, &devices);
        if (!getenv("FAKE_INTEGRATED")) sigaction(SIGSEGV, &own, &previous);
    }
    return REAL(clGetPlatformIDs)(room, platforms, count);
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id *devices, cl_uint *count) {
    if (type != CL_DEVICE_TYPE_GPU) return CL_DEVICE_NOT_FOUND;
    return REAL(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_CPU, room, devices, count);
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t room, void *value, size_t *size) {
    cl_int status = REAL(clGetDeviceInfo)(device, name, room, value, size);
    if (status || !value) return status;
    if (name == CL_DEVICE_TYPE) *(cl_device_type *) value = CL_DEVICE_TYPE_GPU;
    if (name == CL_DEVICE_VENDOR_ID) *(cl_uint *) value = getenv("FAKE_AMD") ? 0x1002 : 0x8086;
    if (name == CL_DEVICE_HOST_UNIFIED_MEMORY) *(cl_bool *) value = getenv("FAKE_INTEGRATED") != NULL;
    char *doubles = name == CL_DEVICE_EXTENSIONS && getenv("FAKE_NO_DOUBLES") ? strstr(value, "cl_khr_fp64") : NULL;
    if (doubles) memset(doubles, ' ', strlen("cl_khr_fp64"));
    return status;
}

static void *allocateShared(cl_context context, cl_device_id device, const cl_mem_properties_intel *properties,
        size_t bytes, cl_uint alignment, cl_int *status) {
    char *start = realAllocation(context, device, properties, bytes, alignment, status);
    shared = (char *) (((size_t) start + 2 * PAGE) & -PAGE);
    dprintf(1, "shared memory\n");
    return start;
}

// The test calls this in place of a kernel. It moves one page, which lies within any allocation of four.
void moveToCard(void) {
    if (shared && !getenv("FAKE_INTEGRATED")) mprotect(shared, PAGE, PROT_NONE);
}

void *clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char *name) {
    void *real = REAL(clGetExtensionFunctionAddressForPlatform)(platform, name);
    if (!real || strcmp(name, "clSharedMemAllocINTEL")) return real;
    realAllocation = real;
    return allocateShared;
}

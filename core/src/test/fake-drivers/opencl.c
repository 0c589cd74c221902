// An OpenCL loader that shows the real one's processor as a discrete Intel GPU. As that driver does, it keeps the host
// out of shared memory until its handler of SIGSEGV has seen the first touch. Its variables:
//   FAKE_VENDORS     what OCL_ICD_VENDORS is for the real loader
//   FAKE_INTEGRATED  if set, the GPU is integrated, and so needs no handler
//   FAKE_NO_DOUBLES  if set, it lacks cl_khr_fp64
//   FAKE_AMD         if set, it has AMD's vendor number
//   FAKE_HIDDEN      it and its compiler lack the extensions whose names have one of these words in them
//   FAKE_SUBGROUP    the size of subgroup that its compiler picks. It prefers 32 in any case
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

// What makes the compiler forget the hidden extensions.
static char undefinitions[4096];

static int isHidden(const char *extension) {
    char words[256], *rest = words;
    snprintf(words, sizeof words, "%s", getenv("FAKE_HIDDEN") ? getenv("FAKE_HIDDEN") : "");
    for (char *word; (word = strsep(&rest, " "));) {
        if (*word && strstr(extension, word)) return 1;
    }
    return getenv("FAKE_NO_DOUBLES") && !strcmp(extension, "cl_khr_fp64");
}

static void hide(char *extensions) {
    *undefinitions = 0;
    for (char *at = extensions; *at;) {
        char extension[256];
        int length = strcspn(at, " ");
        snprintf(extension, sizeof extension, "%.*s", length, at);
        if (isHidden(extension)) {
            sprintf(strchr(undefinitions, 0), "#undef %s\n", extension);
            memset(at, ' ', length);
        }
        at += length + strspn(at + length, " ");
    }
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **texts, const size_t *lengths, cl_int *status) {
    char size[128] = "";
    const char *subgroup = getenv("FAKE_SUBGROUP");
    if (subgroup) sprintf(size, "#define __kernel __kernel __attribute__((intel_reqd_sub_group_size(%d)))\n", atoi(subgroup));
    return REAL(clCreateProgramWithSource)(context, 3, (const char *[]) {undefinitions, size, texts[0]}, NULL, status);
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
        void (*notify)(cl_program, void *), void *data) {
    if (strstr(options, "SHARED_EXCHANGE")) dprintf(1, "built again\n");
    return REAL(clBuildProgram)(program, count, devices, options, notify, data);
}

static cl_int tellSubgroup(cl_kernel kernel, cl_device_id device, cl_kernel_sub_group_info name, size_t inputBytes,
        const void *input, size_t room, void *value, size_t *size) {
    if (name != CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE_KHR || room < sizeof(size_t)) return CL_INVALID_VALUE;
    *(size_t *) value = atoi(getenv("FAKE_SUBGROUP"));
    return CL_SUCCESS;
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t room, void *value, size_t *size) {
    cl_int status = REAL(clGetDeviceInfo)(device, name, room, value, size);
    if (status || !value) return status;
    if (name == CL_DEVICE_TYPE) *(cl_device_type *) value = CL_DEVICE_TYPE_GPU;
    if (name == CL_DEVICE_VENDOR_ID) *(cl_uint *) value = getenv("FAKE_AMD") ? 0x1002 : 0x8086;
    if (name == CL_DEVICE_HOST_UNIFIED_MEMORY) *(cl_bool *) value = getenv("FAKE_INTEGRATED") != NULL;
    if (name == CL_DEVICE_LOCAL_MEM_SIZE) *(cl_ulong *) value = 64 << 10;
    if (name == CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE) *(size_t *) value = 32;
    if (name == CL_DEVICE_EXTENSIONS) hide(value);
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
    if (getenv("FAKE_SUBGROUP") && !strcmp(name, "clGetKernelSubGroupInfoKHR")) return tellSubgroup;
    void *real = REAL(clGetExtensionFunctionAddressForPlatform)(platform, name);
    if (!real || strcmp(name, "clSharedMemAllocINTEL")) return real;
    realAllocation = real;
    return allocateShared;
}

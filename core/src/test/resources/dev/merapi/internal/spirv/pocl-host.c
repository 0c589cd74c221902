// Runs SPIR-V kernels on the first OpenCL device. The command line holds words:
//   module FILE | kernel NAME | buffer FILE | value FILE | local BYTES | run DIMENSIONS GLOBAL... LOCAL...
// Arguments come in their order, and a run writes each buffer back to its file.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char** rest;
static const char* word = "the start";
static cl_int status;

static void check(const char* what) {
    if (status == CL_SUCCESS) return;
    fprintf(stderr, "%s failed with %d near %s\n", what, status, word);
    exit(1);
}

static const char* next(void) { return word = *++rest; }

static void* slurp(const char* path, size_t* size) {
    FILE* file = fopen(path, "rb");
    fseek(file, 0, SEEK_END);
    *size = ftell(file);
    rewind(file);
    void* bytes = malloc(*size);
    status = fread(bytes, 1, *size, file) != *size;
    check("fread");
    fclose(file);
    return bytes;
}

int main(int count, char** words) {
    rest = words;
    cl_platform_id platform;
    cl_device_id device;
    status = clGetPlatformIDs(1, &platform, NULL), check("clGetPlatformIDs");
    status = clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), check("clGetDeviceIDs");
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    check("clCreateContext");
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, &status);
    check("clCreateCommandQueueWithProperties");
    cl_program program = NULL;
    cl_kernel kernel = NULL;
    struct { cl_mem memory; const char* path; void* bytes; size_t size; } buffers[16];
    int bufferCount = 0, argument = 0;
    size_t size;
    while (next()) {
        if (!strcmp(word, "module")) {
            void* bytes = slurp(next(), &size);
            program = clCreateProgramWithIL(context, bytes, size, &status);
            check("clCreateProgramWithIL");
            status = clBuildProgram(program, 1, &device, "", NULL, NULL);
            static char log[8192];
            if (status && !clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL)) fputs(log, stderr);
            check("clBuildProgram");
        } else if (!strcmp(word, "kernel")) {
            kernel = clCreateKernel(program, next(), &status);
            check("clCreateKernel");
            bufferCount = argument = 0;
        } else if (!strcmp(word, "buffer")) {
            void* bytes = slurp(next(), &size);
            cl_mem memory = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, size, bytes, &status);
            check("clCreateBuffer");
            buffers[bufferCount].memory = memory;
            buffers[bufferCount].path = word;
            buffers[bufferCount].bytes = bytes;
            buffers[bufferCount++].size = size;
            status = clSetKernelArg(kernel, argument++, sizeof memory, &memory), check("clSetKernelArg");
        } else if (!strcmp(word, "value")) {
            void* bytes = slurp(next(), &size);
            status = clSetKernelArg(kernel, argument++, size, bytes), check("clSetKernelArg");
        } else if (!strcmp(word, "local")) {
            status = clSetKernelArg(kernel, argument++, atoi(next()), NULL), check("clSetKernelArg");
        } else {
            int dimensions = atoi(next());
            size_t sizes[6];
            for (int i = 0; i < 2 * dimensions; i++) sizes[i] = atoi(next());
            status = clEnqueueNDRangeKernel(queue, kernel, dimensions, NULL, sizes, sizes + dimensions, 0, NULL, NULL);
            check("clEnqueueNDRangeKernel");
            for (int i = 0; i < bufferCount; i++) {
                status = clEnqueueReadBuffer(queue, buffers[i].memory, CL_TRUE, 0, buffers[i].size, buffers[i].bytes, 0, NULL, NULL);
                check("clEnqueueReadBuffer");
                FILE* file = fopen(buffers[i].path, "wb");
                fwrite(buffers[i].bytes, 1, buffers[i].size, file);
                fclose(file);
            }
        }
    }
    return 0;
}

package dev.merapi.internal.driver.opencl;

/** The functions of OpenCL. Those that end in INTEL or KHR belong to an extension, and each platform has its own. */
enum ClCall {
    PLATFORMS(3, "clGetPlatformIDs"),
    DEVICES(5, "clGetDeviceIDs"),
    DEVICE_INFO(5, "clGetDeviceInfo"),
    EXTENSION(2, "clGetExtensionFunctionAddressForPlatform"),
    CREATE_CONTEXT(6, "clCreateContext"),

    CREATE_QUEUE(4, "clCreateCommandQueueWithProperties"),
    RELEASE_QUEUE(1, "clReleaseCommandQueue"),
    FLUSH(1, "clFlush"),
    FINISH(1, "clFinish"),
    MARKER(4, "clEnqueueMarkerWithWaitList"),
    BARRIER(4, "clEnqueueBarrierWithWaitList"),
    LAUNCH(9, "clEnqueueNDRangeKernel"),
    EVENT_INFO(5, "clGetEventInfo"),
    EVENT_TIME(5, "clGetEventProfilingInfo"),
    AWAIT_EVENTS(2, "clWaitForEvents"),
    RETAIN_EVENT(1, "clRetainEvent"),
    RELEASE_EVENT(1, "clReleaseEvent"),

    PROGRAM_OF_SOURCE(5, "clCreateProgramWithSource"),
    PROGRAM_OF_BINARY(7, "clCreateProgramWithBinary"),
    BUILD(6, "clBuildProgram"),
    BUILD_INFO(6, "clGetProgramBuildInfo"),
    PROGRAM_INFO(5, "clGetProgramInfo"),
    RELEASE_PROGRAM(1, "clReleaseProgram"),
    CREATE_KERNEL(3, "clCreateKernel"),
    KERNEL_INFO(5, "clGetKernelInfo"),
    ARGUMENT_INFO(6, "clGetKernelArgInfo"),
    GROUP_INFO(6, "clGetKernelWorkGroupInfo"),
    SUBGROUP_INFO(8, "clGetKernelSubGroupInfoKHR"),
    SET_ARGUMENT(4, "clSetKernelArg"),
    SET_EXECUTION_INFO(4, "clSetKernelExecInfo"),
    RELEASE_KERNEL(1, "clReleaseKernel"),

    SVM_ALLOCATE(4, "clSVMAlloc"),
    SVM_FREE(2, "clSVMFree"),
    SVM_COPY(8, "clEnqueueSVMMemcpy"),
    SVM_FILL(8, "clEnqueueSVMMemFill"),
    SVM_ARGUMENT(3, "clSetKernelArgSVMPointer"),

    USM_ALLOCATE_DEVICE(6, "clDeviceMemAllocINTEL"),
    USM_ALLOCATE_HOST(5, "clHostMemAllocINTEL"),
    USM_ALLOCATE_SHARED(6, "clSharedMemAllocINTEL"),
    USM_FREE(2, "clMemFreeINTEL"),
    USM_COPY(8, "clEnqueueMemcpyINTEL"),
    USM_FILL(8, "clEnqueueMemFillINTEL"),
    USM_ARGUMENT(3, "clSetKernelArgMemPointerINTEL");

    final int arity;
    final String symbol;

    ClCall(int arity, String symbol) {
        this.arity = arity;
        this.symbol = symbol;
    }

    boolean isExtension() {
        return isUsm() || symbol.endsWith("KHR");
    }

    boolean isUsm() {
        return symbol.endsWith("INTEL");
    }
}

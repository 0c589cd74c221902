// The baseline of Overheads.java: bare cuLaunchKernel, and cudaMemcpy of pageable memory. It also prints the driver's
// own start-up, which FirstResult.java's times include.
// nvcc: -lcuda
#include <cuda.h>

#include "timing.cuh"

constexpr int THREADS = 32;

__global__ void scale(const float* in, float* out, float factor, float shift) {
  out[threadIdx.x] = factor * in[threadIdx.x] + shift;
}

void startDriver() {
  double start = micros();
  CUdevice device;
  CUcontext context;
  require(cuInit(0) == CUDA_SUCCESS && cuDeviceGet(&device, 0) == CUDA_SUCCESS &&
              cuDevicePrimaryCtxRetain(&context, device) == CUDA_SUCCESS,
          "the driver's start");
  std::fprintf(stderr, "cuInit and the context took %.0f ms\n", (micros() - start) / 1000);
}

void launches(int log2n, cudaStream_t stream) {
  Array<float> in(THREADS), out(THREADS);
  float factor = 2, shift = 3;
  void* arguments[] = {&in.data, &out.data, &factor, &shift};
  cudaFunction_t function;
  CHECK(cudaGetFuncBySymbol(&function, (const void*) scale));
  auto launch = [&] {
    require(cuLaunchKernel(function, 1, 1, 1, THREADS, 1, 1, 0, stream, arguments, nullptr) == CUDA_SUCCESS, "launch");
  };
  measure("launch_and_wait", log2n, stream, launch);
  measure("launch_1000_and_wait", log2n, stream, [&] { for (int i = 0; i < 1000; i++) launch(); });
  require(out.get(THREADS - 1) == shift, "launch");
}

void transfers(int log2n) {
  size_t n = size_t{1} << log2n;
  std::vector<float> source(n), target(n);
  for (size_t i = 0; i < n; i++) source[i] = i;
  Array<float> device(n);
  measure("upload", log2n, cudaStream_t{},
          [&] { CHECK(cudaMemcpy(device.data, source.data(), n * sizeof(float), cudaMemcpyHostToDevice)); });
  measure("download", log2n, cudaStream_t{},
          [&] { CHECK(cudaMemcpy(target.data(), device.data, n * sizeof(float), cudaMemcpyDeviceToHost)); });
  require(source == target, "download");
}

int main(int count, char** arguments) {
  startDriver();
  cudaStream_t stream;
  CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  std::puts("case,log2n,wall_us");
  for (int i = 1; i < count; i++) {
    launches(std::atoi(arguments[i]), stream);
    transfers(std::atoi(arguments[i]));
  }
}

// The baseline of Products.java: cuBLAS. Where a case has more than a product, one plain kernel does all of the rest.
// nvcc: -lcublas
#include <cublas_v2.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <sstream>
#include <string>
#include <type_traits>

#include "data.cuh"
#include "only.cuh"
#include "timing.cuh"

const char* const CASES = R"(
    f16/nn/4096x4096x4096 f16/nt/4096x4096x4096 f16/tn/4096x4096x4096 bf16/nn/4096x4096x4096
    f16/nn/8192x8192x8192 f16/nt/8192x8192x8192 bf16/nn/8192x8192x8192
    f32/nn/4096x4096x4096 f32/nt/4096x4096x4096 f64/nn/4096x4096x4096 i8/nt/4096x4096x4096
    f16/nn/1024x1024x1024 f32/nn/1024x1024x1024 f64/nn/1024x1024x1024 i8/nt/1024x1024x1024
    f16/nn/4095x4095x4095 f32/nn/4095x4095x4095 f64/nn/4095x4095x4095
    f16/nt/1x8192x8192 f16/nn/1x8192x8192 f32/nt/1x8192x8192
    f16/nt/16x8192x8192 f16/nn/16x8192x8192 f32/nt/16x8192x8192 i8/nt/16x8192x8192
    f16/nt/128x8192x8192 f16/nt/512x512x64x256 f32/tn/64x64x1048576
    gelu/nt/4096x4096x4096 q8/nt/1x8192x8192 q8/nt/16x8192x8192 q8/nt/4096x4096x4096)";

constexpr int GROUP = 32;
constexpr int RUN = 8;
constexpr int BLOCK = 256;

template <class T>
struct alignas(RUN * sizeof(T)) Run {
  T at[RUN];
};

template <class T>
__global__ void fill(long long n, long long input, float scale, T* out) {
  long long i = (long long) blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = T(((splitMix(i + (input << 40)) >> 40) * 0x1p-23f - 1) * scale);
}

template <class T>
struct Random : Array<T> {
  Random(long long n, int input, float scale = std::is_integral_v<T> ? 127 : 1) : Array<T>(n) {
    fill<<<n / BLOCK + 1, BLOCK>>>(n, input, scale, this->data);
  }
};

__global__ void addBiasAndGelu(Run<half>* y, const Run<float>* bias, unsigned runsInRow) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  Run<half> run = y[i];
  Run<float> added = bias[i % runsInRow];
  for (int j = 0; j < RUN; j++) {
    float x = float(run.at[j]) + added.at[j];
    run.at[j] = half(0.5f * x * (1 + erff(x * 0.70710677f)));
  }
  y[i] = run;
}

__global__ void dequantise(const Run<int8_t>* weights, const half* scales, Run<half>* out) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  Run<int8_t> in = weights[i];
  float scale = scales[i / (GROUP / RUN)];
  Run<half> run;
  for (int j = 0; j < RUN; j++) run.at[j] = half(in.at[j] * scale);
  out[i] = run;
}

template <class T>
constexpr cudaDataType TYPE = std::is_same_v<T, half>          ? CUDA_R_16F
                              : std::is_same_v<T, nv_bfloat16> ? CUDA_R_16BF
                              : std::is_same_v<T, float>       ? CUDA_R_32F
                              : std::is_same_v<T, double>      ? CUDA_R_64F
                              : std::is_same_v<T, int8_t>      ? CUDA_R_8I
                                                               : CUDA_R_32I;

struct Case {
  cublasHandle_t handle;
  std::string name;
  int log2n;
  char kind[8], left, right;
  int m, n, k, batch = 1;

  // cuBLAS counts by columns, so it gets the factors in the other order.
  template <class Sum, class In, class Out>
  void multiply(const In* a, const In* b, Out* c) const {
    Sum one = 1, zero = 0;
    auto sums = TYPE<Sum> == CUDA_R_32F ? CUBLAS_COMPUTE_32F : TYPE<Sum> == CUDA_R_64F ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32I;
    auto turn = [](char letter) { return letter == 't' ? CUBLAS_OP_T : CUBLAS_OP_N; };
    int aStride = left == 't' ? m : k, bStride = right == 't' ? k : n;
    auto status = batch == 1 ? cublasGemmEx(handle, turn(right), turn(left), n, m, k, &one, b, TYPE<In>, bStride, a, TYPE<In>,
                                            aStride, &zero, c, TYPE<Out>, n, sums, CUBLAS_GEMM_DEFAULT)
                             : cublasGemmStridedBatchedEx(handle, turn(right), turn(left), n, m, k, &one, b, TYPE<In>, bStride,
                                                          1LL * k * n, a, TYPE<In>, aStride, 1LL * m * k, &zero, c, TYPE<Out>, n,
                                                          1LL * m * n, batch, sums, CUBLAS_GEMM_DEFAULT);
    require(status == CUBLAS_STATUS_SUCCESS, name.c_str());
  }

  template <class Sum, class In, class Out, class Before, class After>
  void time(Before before, After after) const {
    Random<In> a(1LL * batch * m * k, 0), b(1LL * batch * k * n, 1);
    Array<Out> c(1LL * batch * m * n);
    measure(name.c_str(), log2n, cudaStream_t{}, [&] {
      before(b.data);
      multiply<Sum>(a.data, b.data, c.data);
      after(c.data);
    });
  }

  void run() {
    require(std::sscanf(name.c_str(), "%7[^/]/%c%c/%dx%dx%dx%d", kind, &left, &right, &m, &n, &k, &batch) >= 6, name.c_str());
    std::string is = kind;
    auto nothing = [](auto*) {};
    if (is == "f16") time<float, half, half>(nothing, nothing);
    if (is == "bf16") time<float, nv_bfloat16, nv_bfloat16>(nothing, nothing);
    if (is == "f32") time<float, float, float>(nothing, nothing);
    if (is == "f64") time<double, double, double>(nothing, nothing);
    if (is == "i8") time<int, int8_t, int>(nothing, nothing);
    if (is == "gelu") {
      Random<float> bias(n, 2);
      time<float, half, half>(nothing, [&](half* y) {
        addBiasAndGelu<<<m * n / RUN / BLOCK, BLOCK>>>((Run<half>*) y, (Run<float>*) bias.data, n / RUN);
      });
    }
    if (is == "q8") {
      Random<int8_t> weights(n * k, 1);
      Random<half> scales(n * k / GROUP, 2, 1.f / 127);
      auto before = [&](half* w) {
        dequantise<<<n * k / RUN / BLOCK, BLOCK>>>((Run<int8_t>*) weights.data, scales.data, (Run<half>*) w);
      };
      time<float, half, half>(before, nothing);
    }
  }
};

int main(int count, char** arguments) {
  cublasHandle_t handle;
  require(cublasCreate(&handle) == CUBLAS_STATUS_SUCCESS, "cublasCreate");
  std::puts("case,log2n,wall_us");
  for (int i = 1; i < count; i++) {
    std::istringstream names(CASES);
    for (std::string name; names >> name;) {
      if (wanted(name)) Case{handle, name, std::atoi(arguments[i])}.run();
    }
  }
}

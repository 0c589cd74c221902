// The baseline of Spirv.java: the kernel of matmul.cl, line for line. Both of its cases are set against this one build.
#include "timing.cuh"

constexpr int TILE = 16;
constexpr int SAMPLES = 256;

__host__ __device__ float element(int input, unsigned long long index) {
  return float((index * 2 + input) * 0x9E3779B97F4A7C15ULL >> 61) - 4;
}

__global__ void fill(float* out, int input) {
  size_t i = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
  out[i] = element(input, i);
}

__global__ void matmul(const float* a, const float* b, float* c, int n) {
  __shared__ float ta[TILE][TILE], tb[TILE][TILE];
  int x = threadIdx.x, y = threadIdx.y;
  int column = blockIdx.x * TILE + x, row = blockIdx.y * TILE + y;
  float sum = 0;
  for (int t = 0; t < n; t += TILE) {
    ta[y][x] = a[row * n + t + x];
    tb[y][x] = b[(t + y) * n + column];
    __syncthreads();
    for (int k = 0; k < TILE; k++) sum += ta[y][k] * tb[k][x];
    __syncthreads();
  }
  c[row * n + column] = sum;
}

void run(const char* name, int log2n) {
  int side = std::max(TILE, 1 << log2n / 2);
  size_t n = size_t(side) * side;
  Array<float> a(n), b(n), c(n);
  fill<<<n / 256, 256>>>(a.data, 0);
  fill<<<n / 256, 256>>>(b.data, 1);
  measure(name, log2n, 0, [&] { matmul<<<dim3(side / TILE, side / TILE), dim3(TILE, TILE)>>>(a.data, b.data, c.data, side); });
  for (size_t sample = 0; sample < SAMPLES; sample++) {
    size_t i = sample * 1000003 % n;
    float sum = 0;
    for (size_t k = 0; k < side; k++) sum += element(0, i / side * side + k) * element(1, k * side + i % side);
    require(c.get(i) == sum, name);
  }
}

int main(int count, char** arguments) {
  std::puts("case,log2n,wall_us");
  for (int i = 1; i < count; i++) {
    run("matrix_product_O2", std::atoi(arguments[i]));
    run("matrix_product_O0", std::atoi(arguments[i]));
  }
}

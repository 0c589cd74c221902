// The baseline of Kernels.java: the same code, inputs and grids in CUDA C++, with no bounds checks.
// nvcc: --fmad=false
#include <cmath>
#include <cuda_fp16.h>
#include <random>

#include "timing.cuh"

constexpr int BLOCK = 256;
constexpr int TILE = 16;
constexpr float SOFTENING = 0.01f;
constexpr double RATE = 0.02;
constexpr double VOLATILITY = 0.3;

struct Body { float x, y, z, mass; };
struct Force { float x, y, z; };
struct Prices { double call, put; };

// Each lane of a matrix-vector product takes RUN neighbouring columns at a time. The types tell nvcc their alignment,
// so that it loads them as widely as that allows.
constexpr int WARP = 32;
constexpr int RUN = 8;
constexpr int WEIGHTS = 32;
struct alignas(16) Halves { __half at[RUN]; };
struct alignas(16) Floats { float at[RUN]; };
struct Quantized { __half scale; char2 pairs[WEIGHTS / 2]; };
static_assert(sizeof(Quantized) == 34);

__host__ __device__ float random(int input, long long index) {
  unsigned long long z = (index * 4 + input + 1) * 0x9E3779B97F4A7C15ull;
  z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9ull;
  z = (z ^ (z >> 27)) * 0x94D049BB133111EBull;
  return ((z ^ (z >> 31)) >> 40) * 0x1p-24f;
}

__host__ __device__ double amount(int input, long long index) { return 1 + 9.0 * random(input, index); }

__host__ __device__ Body body(long long i) { return {random(0, i), random(1, i), random(2, i), random(3, i)}; }

__host__ __device__ __half halfOf(int input, long long index) { return __float2half(random(input, index)); }

__host__ __device__ signed char weight(long long index) { return int(random(2, index) * 256) - 128; }

__device__ long long globalIndex() { return (long long) blockIdx.x * blockDim.x + threadIdx.x; }

__device__ void make(float& element, int input, long long i) { element = random(input, i); }
__device__ void make(double& element, int input, long long i) { element = amount(input, i); }
__device__ void make(Body& element, int, long long i) { element = body(i); }
__device__ void make(__half& element, int input, long long i) { element = halfOf(input, i); }
__device__ void make(Quantized& element, int input, long long i) {
  element.scale = halfOf(input, i);
  for (int j = 0; j < WEIGHTS; j += 2) element.pairs[j / 2] = {weight(i * WEIGHTS + j), weight(i * WEIGHTS + j + 1)};
}

template <class T>
__global__ void makeInput(T* out, int input, long long n) {
  if (long long i = globalIndex(); i < n) make(out[i], input, i);
}

unsigned blocks(long long n, int size = BLOCK) { return (n + size - 1) / size; }

template <class T>
struct Input : Array<T> {
  Input(int input, long long n) : Array<T>(n) { makeInput<<<blocks(n), BLOCK>>>(this->data, input, n); }
};

template <class Call, class Check>
void measure(const char* name, int log2n, Call call, long long n, Check isRight) {
  measure(name, log2n, cudaStream_t{}, call);
  std::mt19937_64 samples(1);
  require(isRight(0) && isRight(n - 1), name);
  for (int i = 0; i < 256; i++) require(isRight(samples() % n), name);
}

__global__ void saxpy(const float* x, const float* y, float* out, long long n) {
  long long i = globalIndex();
  if (i < n) out[i] = 2.5f * x[i] + y[i];
}

void runSaxpy(int log2n, long long n) {
  Input<float> x(0, n), y(1, n);
  Array<float> out(n);
  measure("saxpy", log2n, [&] { saxpy<<<blocks(n), BLOCK>>>(x.data, y.data, out.data, n); }, n,
          [&](long long i) { return out.get(i) == 2.5f * random(0, i) + random(1, i); });
}

__global__ void stencil(const float* in, float* out, int width, int height) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x == 0 || y == 0 || x >= width - 1 || y >= height - 1) return;
  int i = y * width + x;
  out[i] = 0.2f * (in[i] + in[i - 1] + in[i + 1] + in[i - width] + in[i + width]);
}

void runStencil(int log2n, int width, int height) {
  int n = width * height;
  Input<float> in(0, n);
  Array<float> out(n);
  dim3 grid(blocks(width, 32), blocks(height, 8)), block(32, 8);
  measure("stencil", log2n, [&] { stencil<<<grid, block>>>(in.data, out.data, width, height); }, n, [&](long long i) {
    bool border = i % width == 0 || i < width || i % width == width - 1 || i >= n - width;
    float sum = random(0, i) + random(0, i - 1) + random(0, i + 1) + random(0, i - width) + random(0, i + width);
    return out.get(i) == (border ? 0 : 0.2f * sum);
  });
}

__global__ void matrixProduct(const float* a, const float* b, float* out, int side) {
  __shared__ float tileA[TILE * TILE], tileB[TILE * TILE];
  int x = threadIdx.x, y = threadIdx.y;
  int column = blockIdx.x * blockDim.x + x, row = blockIdx.y * blockDim.y + y;
  float sum = 0;
  for (int start = 0; start < side; start += TILE) {
    tileA[y * TILE + x] = a[row * side + start + x];
    tileB[y * TILE + x] = b[(start + y) * side + column];
    __syncthreads();
    for (int k = 0; k < TILE; k++) sum += tileA[y * TILE + k] * tileB[k * TILE + x];
    __syncthreads();
  }
  out[row * side + column] = sum;
}

void runMatrixProduct(int log2n, int side) {
  int n = side * side;
  Input<float> a(0, n), b(1, n);
  Array<float> out(n);
  dim3 grid(side / TILE, side / TILE), block(TILE, TILE);
  measure("matrix_product", log2n, [&] { matrixProduct<<<grid, block>>>(a.data, b.data, out.data, side); }, n,
          [&](long long i) {
            float sum = 0;
            for (int k = 0; k < side; k++) sum += random(0, i / side * side + k) * random(1, k * side + i % side);
            return out.get(i) == sum;
          });
}

__host__ __device__ Force attract(Force sum, Body self, Body other) {
  float dx = other.x - self.x, dy = other.y - self.y, dz = other.z - self.z;
  float inverse = 1 / sqrtf(dx * dx + dy * dy + dz * dz + SOFTENING);
  float scale = other.mass * inverse * inverse * inverse;
  return {sum.x + dx * scale, sum.y + dy * scale, sum.z + dz * scale};
}

__global__ void nBody(const Body* bodies, Force* out, int n) {
  __shared__ Body tile[BLOCK];
  Body self = bodies[globalIndex()];
  Force sum{};
  for (int start = 0; start < n; start += BLOCK) {
    tile[threadIdx.x] = bodies[start + threadIdx.x];
    __syncthreads();
    for (int j = 0; j < BLOCK; j++) sum = attract(sum, self, tile[j]);
    __syncthreads();
  }
  out[globalIndex()] = sum;
}

void runNBody(int log2n, int n) {
  Input<Body> bodies(0, n);
  Array<Force> out(n);
  measure("n_body", log2n, [&] { nBody<<<n / BLOCK, BLOCK>>>(bodies.data, out.data, n); }, n, [&](long long i) {
    Force sum{}, found = out.get(i);
    for (int j = 0; j < n; j++) sum = attract(sum, body(i), body(j));
    return found.x == sum.x && found.y == sum.y && found.z == sum.z;
  });
}

// The normal distribution, by formula 26.2.17 of Abramowitz and Stegun.
__host__ __device__ double normal(double d) {
  double k = 1 / (1 + 0.2316419 * fabs(d));
  double series = k * (0.31938153 + k * (-0.356563782 + k * (1.781477937 + k * (-1.821255978 + k * 1.330274429))));
  double tail = 0.3989422804014327 * exp(-0.5 * d * d) * series;
  return d > 0 ? 1 - tail : tail;
}

__host__ __device__ Prices price(double spot, double strike, double years) {
  double spread = VOLATILITY * sqrt(years);
  double d1 = (log(spot / strike) + (RATE + 0.5 * VOLATILITY * VOLATILITY) * years) / spread;
  double n1 = normal(d1), n2 = normal(d1 - spread);
  double discounted = strike * exp(-RATE * years);
  return {spot * n1 - discounted * n2, discounted * (1 - n2) - spot * (1 - n1)};
}

__global__ void blackScholes(const double* spot, const double* strike, const double* years, double* call, double* put,
                             long long n) {
  long long i = globalIndex();
  if (i >= n) return;
  Prices prices = price(spot[i], strike[i], years[i]);
  call[i] = prices.call;
  put[i] = prices.put;
}

void runBlackScholes(int log2n, long long n) {
  Input<double> spot(0, n), strike(1, n), years(2, n);
  Array<double> call(n), put(n);
  measure("black_scholes", log2n,
          [&] { blackScholes<<<blocks(n), BLOCK>>>(spot.data, strike.data, years.data, call.data, put.data, n); }, n,
          [&](long long i) {
            Prices prices = price(amount(0, i), amount(1, i), amount(2, i));
            return fabs(call.get(i) - prices.call) + fabs(put.get(i) - prices.put) < 1e-12;
          });
}

__device__ float warpSum(float sum) {
  for (int distance = WARP / 2; distance > 0; distance /= 2) sum += __shfl_xor_sync(~0u, sum, distance);
  return sum;
}

template <class Term>
bool isSum(float found, int columns, Term term) {
  double sum = 0, magnitude = 0;
  for (int k = 0; k < columns; k++) sum += term(k), magnitude += fabs(term(k));
  return fabs(found - sum) <= 1e-5 * magnitude;
}

__global__ void halfProduct(const Halves* __restrict__ matrix, const Halves* __restrict__ x, float* out, int columns) {
  long long row = globalIndex() / WARP;
  int lane = threadIdx.x % WARP;
  const Halves* weights = matrix + row * (columns / RUN);
  float sum = 0;
  for (int k = lane; k < columns / RUN; k += WARP) {
    Halves a = weights[k], b = x[k];
    for (int j = 0; j < RUN; j++) sum = fmaf(__half2float(a.at[j]), __half2float(b.at[j]), sum);
  }
  sum = warpSum(sum);
  if (lane == 0) out[row] = sum;
}

void runHalfProduct(int log2n, int rows, int columns) {
  Input<__half> matrix(0, (long long) rows * columns), x(1, columns);
  Array<float> out(rows);
  measure("matrix_vector_half", log2n,
          [&] { halfProduct<<<rows * WARP / BLOCK, BLOCK>>>((Halves*) matrix.data, (Halves*) x.data, out.data, columns); },
          rows, [&](long long row) {
            return isSum(out.get(row), columns, [&](int k) {
              return double(__half2float(halfOf(0, row * columns + k))) * __half2float(halfOf(1, k));
            });
          });
}

__global__ void quantizedProduct(const Quantized* __restrict__ matrix, const Floats* __restrict__ x, float* out,
                                 int blocks) {
  constexpr int LANES = WEIGHTS / RUN;
  long long row = globalIndex() / WARP;
  int lane = threadIdx.x % WARP, part = lane % LANES;
  const Quantized* own = matrix + row * blocks;
  float sum = 0;
  for (int b = lane / LANES; b < blocks; b += WARP / LANES) {
    Floats factors = x[b * LANES + part];
    float dot = 0;
    for (int j = 0; j < RUN; j += 2) {
      char2 pair = own[b].pairs[(part * RUN + j) / 2];
      dot = fmaf(pair.y, factors.at[j + 1], fmaf(pair.x, factors.at[j], dot));
    }
    sum = fmaf(__half2float(own[b].scale), dot, sum);
  }
  sum = warpSum(sum);
  if (lane == 0) out[row] = sum;
}

void runQuantizedProduct(int log2n, int rows, int columns) {
  int blocks = columns / WEIGHTS;
  Input<Quantized> matrix(0, (long long) rows * blocks);
  Input<float> x(1, columns);
  Array<float> out(rows);
  measure("matrix_vector_q8", log2n,
          [&] { quantizedProduct<<<rows * WARP / BLOCK, BLOCK>>>(matrix.data, (Floats*) x.data, out.data, blocks); },
          rows, [&](long long row) {
            return isSum(out.get(row), columns, [&](int k) {
              long long i = row * columns + k;
              return double(__half2float(halfOf(0, i / WEIGHTS))) * weight(i) * random(1, k);
            });
          });
}

int main(int count, char** arguments) {
  std::puts("case,log2n,wall_us");
  for (int i = 1; i < count; i++) {
    int log2n = std::atoi(arguments[i]);
    runSaxpy(log2n, 1LL << log2n);
    runStencil(log2n, 1 << (log2n + 1) / 2, 1 << log2n / 2);
    runMatrixProduct(log2n, TILE << std::max(0, log2n / 3 - 1));
    runNBody(log2n, BLOCK << std::max(0, log2n / 2 - 5));
    runBlackScholes(log2n, 1LL << log2n);
    int rows = 1 << std::max(3, log2n / 2), columns = 1 << std::max(5, (log2n + 1) / 2);
    runHalfProduct(log2n, rows, columns);
    runQuantizedProduct(log2n, rows, columns);
  }
}

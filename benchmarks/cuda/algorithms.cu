// The native baseline: CUB as the CUDA toolkit ships it, with scratch allocated beforehand.
// Its arguments are the log2 of each size. It prints CSV; wall_us is from the call until the result is ready.
// Algorithms.java has the same cases, and Input.java the same data.
#include <cub/cub.cuh>
#include <cuda/std/functional>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#include "data.cuh"
#include "only.cuh"

#define CHECK(call)                                                              \
  if (cudaError_t status = (call); status != cudaSuccess) {                      \
    std::fprintf(stderr, "line %d: %s\n", __LINE__, cudaGetErrorString(status)); \
    std::exit(1);                                                                \
  }

enum Input { RANDOM, EQUAL, SORTED, SKEWED };
const char* const SUFFIXES[] = {"", "/equal", "/sorted", "/skewed"};

__global__ void makeInputs(Input input, int log2n, int* ints, long long* longs, float* floats, int* runs) {
  long long i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >> log2n) return;
  unsigned long long bits = splitMix(i);
  if (input == EQUAL) bits = splitMix(0);
  if (input == SORTED) bits = i << (63 - log2n);
  if (input == SKEWED) bits &= splitMix(i + (1ll << 40)) & splitMix(i + (2ll << 40)) & splitMix(i + (3ll << 40));
  ints[i] = (int) (bits >> 32);
  longs[i] = (long long) bits;
  floats[i] = (bits >> 40) * 0x1p-24f;
  runs[i] = input == RANDOM ? i / 100 : input == EQUAL ? 0 : input == SORTED ? i : ints[i] & 1;
}

struct Axpy { __device__ float operator()(float x, float y) const { return 2.5f * x + y; } };
struct IsEven { __device__ bool operator()(int x) const { return (x & 1) == 0; } };
struct EvenSquare { __device__ long long operator()(int x) const { return (x & 1) == 0 ? (long long) x * x : 0; } };
struct Less { __device__ bool operator()(int a, int b) const { return a < b; } };

template <class T>
T* allocate(size_t n) {
  T* p;
  CHECK(cudaMalloc(&p, n * sizeof(T)));
  return p;
}

double median(std::vector<double> samples) {
  std::sort(samples.begin(), samples.end());
  return samples[samples.size() / 2];
}

// A result that the host needs comes back through pinned memory, which is the quickest way.
void* pinned;

// `run` follows CUB's convention: with null scratch it only reports the scratch size.
template <class Run>
void measure(const std::string& name, int log2n, const void* result, size_t resultBytes, Run run) {
  if (!wanted(name)) return;
  size_t bytes = 0;
  CHECK(run(nullptr, bytes));
  void* scratch = allocate<char>(bytes + 1);
  std::vector<double> wall;
  auto start = std::chrono::steady_clock::now();
  for (int round = 0; wall.size() < (!wall.empty() && wall[0] < 1000 ? 101 : 21); round++) {
    auto before = std::chrono::steady_clock::now();
    CHECK(run(scratch, bytes));
    if (result) CHECK(cudaMemcpyAsync(pinned, result, resultBytes, cudaMemcpyDeviceToHost));
    CHECK(cudaStreamSynchronize(0));
    std::chrono::duration<double, std::micro> us = std::chrono::steady_clock::now() - before;
    if (round >= 5 && before - start > std::chrono::milliseconds(100)) wall.push_back(us.count());
  }
  std::printf("%s,%d,%.1f\n", name.c_str(), log2n, median(wall));
  CHECK(cudaFree(scratch));
}

#define CASE_WITH(name, result, bytes, call) \
  measure(std::string(name) + SUFFIXES[input], log2n, result, bytes, [&](void* s, size_t& b) { return call; })
#define CASE(name, call) CASE_WITH(name, nullptr, 0, call)

void measureAll(int log2n, Input input) {
  int n = 1 << log2n;
  int *ints = allocate<int>(n), *runs = allocate<int>(n), *intsOut = allocate<int>(n);
  long long *longs = allocate<long long>(n), *longsOut = allocate<long long>(n);
  float *x = allocate<float>(n), *y = allocate<float>(n), *floatsOut = allocate<float>(n);
  int *count = allocate<int>(1), *bins = allocate<int>(256);
  makeInputs<<<(n + 255) / 256, 256>>>(input, log2n, ints, longs, x, runs);
  CHECK(cudaMemcpy(y, x, n * sizeof(float), cudaMemcpyDeviceToDevice));

  if (input == RANDOM) {
    CASE("copy_i32", s ? cudaMemcpyAsync(intsOut, ints, n * sizeof(int), cudaMemcpyDeviceToDevice) : cudaSuccess);
    CASE("saxpy_f32", cub::DeviceTransform::Transform(s, b, cuda::std::make_tuple(x, y), floatsOut, n, Axpy{}));
    CASE_WITH("reduce_f32", floatsOut, sizeof(float), cub::DeviceReduce::Sum(s, b, x, floatsOut, n));
    CASE("scan_i32", cub::DeviceScan::InclusiveSum(s, b, ints, intsOut, n));
    CASE("scan_i64", cub::DeviceScan::InclusiveSum(s, b, longs, longsOut, n));
    // What thrust::transform_reduce calls, less the allocation that Thrust makes each time.
    CASE_WITH("filter_map_reduce", longsOut, sizeof(long long),
              cub::DeviceReduce::TransformReduce(s, b, ints, longsOut, n, cuda::std::plus<>{}, EvenSquare{}, 0ll));
  }
  CASE_WITH("filter_i32", count, sizeof(int), cub::DeviceSelect::If(s, b, ints, intsOut, count, n, IsEven{}));
  CASE_WITH("reduce_by_key_i32_f32", count, sizeof(int),
            cub::DeviceReduce::ReduceByKey(s, b, runs, intsOut, x, floatsOut, count, cuda::std::plus<>{}, n));
  CASE("histogram_256_f32", cub::DeviceHistogram::HistogramEven(s, b, x, bins, 257, 0.0f, 1.0f, n));
  CASE("sort_i32", cub::DeviceRadixSort::SortKeys(s, b, ints, intsOut, n));
  CASE("sort_i64", cub::DeviceRadixSort::SortKeys(s, b, longs, longsOut, n));
  CASE("sort_pairs_i32_f32", cub::DeviceRadixSort::SortPairs(s, b, ints, intsOut, x, floatsOut, n));
  CASE("sort_comparator_i32", cub::DeviceMergeSort::SortKeysCopy(s, b, ints, intsOut, n, Less{}));

  for (void* p : std::vector<void*>{ints, runs, intsOut, longs, longsOut, x, y, floatsOut, count, bins}) {
    CHECK(cudaFree(p));
  }
}

int main(int argc, char** argv) {
  std::puts("case,log2n,wall_us");
  CHECK(cudaMallocHost(&pinned, sizeof(long long)));
  for (int i = 1; i < argc; i++) {
    for (Input input : {RANDOM, EQUAL, SORTED, SKEWED}) measureAll(std::atoi(argv[i]), input);
  }
}

// The baseline of Segmented.java: CUB's segmented reduction and stable segmented sort, with scratch allocated beforehand.
#include <cub/cub.cuh>

#include <string>

#include "data.cuh"
#include "only.cuh"
#include "timing.cuh"

__global__ void makeValues(long long n, int* values) {
  long long i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) values[i] = (int) (splitMix(i) >> 32);
}

__global__ void makeOffsets(long long segments, long long mean, int* offsets) {
  long long i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i <= segments) offsets[i] = i * mean + (i == 0 || i == segments ? 0 : splitMix(i) & (mean - 1));
}

// `run` follows CUB's convention: with null scratch it only reports the scratch size.
template <class Run>
void measureCub(const std::string& name, int log2n, Run run) {
  if (!wanted(name)) return;
  size_t bytes = 0;
  CHECK(run(nullptr, bytes));
  Array<char> scratch(bytes + 1);
  measure(name.c_str(), log2n, cudaStream_t{}, [&] { CHECK(run(scratch.data, bytes)); });
}

void measureAll(int log2n) {
  int n = 1 << log2n;
  Array<int> values(n), sorted(n);
  makeValues<<<n / 256 + 1, 256>>>(n, values.data);
  for (int log2mean : {2, 5, 8, 11, 14, 18, 22}) {
    if (log2mean > log2n) break;
    int segments = n >> log2mean;
    Array<int> offsets(segments + 1), sums(segments);
    makeOffsets<<<segments / 256 + 1, 256>>>(segments, 1 << log2mean, offsets.data);
    std::string suffix = "/" + std::to_string(1 << log2mean);
    measureCub("reduce_i32" + suffix, log2n, [&](void* s, size_t& b) {
      return cub::DeviceSegmentedReduce::Sum(s, b, values.data, sums.data, segments, offsets.data, offsets.data + 1);
    });
    measureCub("sort_i32" + suffix, log2n, [&](void* s, size_t& b) {
      return cub::DeviceSegmentedSort::StableSortKeys(s, b, values.data, sorted.data, n, segments, offsets.data,
                                                      offsets.data + 1);
    });
  }
}

int main(int count, char** arguments) {
  std::puts("case,log2n,wall_us");
  for (int i = 1; i < count; i++) measureAll(std::atoi(arguments[i]));
}

// Device memory from a cache, so that no timed call reaches cudaMalloc.
#pragma once

#include <thrust/execution_policy.h>

#include <map>
#include <stdexcept>

#include "element.cuh"

inline void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

// All work is on one stream, so a block can be used again while the kernels that had it still run.
class Cache {
 public:
  using value_type = char;

  char* allocate(std::ptrdiff_t bytes) {
    char* block;
    if (auto found = idle.find(bytes); found != idle.end()) {
      block = found->second;
      idle.erase(found);
    } else if (cudaMalloc(&block, bytes + 1) != cudaSuccess) {
      cudaGetLastError();
      trim();
      check(cudaMalloc(&block, bytes + 1));
    }
    used[block] = bytes;
    return block;
  }

  void deallocate(char* block, size_t) { idle.emplace(used.extract(block).mapped(), block); }

  void trim() {
    for (auto [bytes, block] : idle) cudaFree(block);
    idle.clear();
  }

 private:
  std::multimap<std::ptrdiff_t, char*> idle;
  std::map<char*, std::ptrdiff_t> used;
};

inline Cache cache;

inline auto policy() { return thrust::cuda::par_nosync(cache); }

// Its content is unspecified at first.
template <class T>
class Buffer {
 public:
  explicit Buffer(int size) : count(size), data(reinterpret_cast<T*>(cache.allocate(size * sizeof(T)))) {}
  Buffer(Buffer&& other) : count(other.count), data(other.data) { other.data = nullptr; }
  ~Buffer() {
    if (data) cache.deallocate(reinterpret_cast<char*>(data), 0);
  }

  int size() const { return count; }
  T* begin() const { return data; }
  T* end() const { return data + count; }

  void copyFrom(const Buffer& source) const {
    check(cudaMemcpyAsync(data, source.data, count * sizeof(T), cudaMemcpyDeviceToDevice));
  }

 private:
  int count;
  T* data;
};

template <class T>
Buffer<T> zeros(int size) {
  Buffer<T> buffer(size);
  check(cudaMemsetAsync(buffer.begin(), 0, size * sizeof(T)));
  return buffer;
}

// Through pinned memory, which is the quickest way to the host.
template <class T>
T valueAt(const T* address) {
  static T* pinned = nullptr;
  if (!pinned) check(cudaMallocHost(&pinned, sizeof(T)));
  check(cudaMemcpyAsync(pinned, address, sizeof(T), cudaMemcpyDeviceToHost));
  check(cudaStreamSynchronize(0));
  return *pinned;
}

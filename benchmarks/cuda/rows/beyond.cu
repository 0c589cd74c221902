#include <cub/cub.cuh>
#include <thrust/copy.h>
#include <thrust/gather.h>
#include <thrust/sequence.h>
#include <thrust/tabulate.h>
#include <thrust/transform.h>

#include "trial.cuh"

namespace {

constexpr int TOP = 100;
constexpr int BINS = 256;

// With null scratch, a function of CUB only reports how much it needs.
#define CUB(function, ...)                                                 \
  do {                                                                     \
    size_t bytes = 0;                                                      \
    check(cub::function(nullptr, bytes, __VA_ARGS__));                     \
    char* scratch = cache.allocate(bytes);                                 \
    cudaError_t status = cub::function(scratch, bytes, __VA_ARGS__);       \
    cache.deallocate(scratch, bytes);                                      \
    check(status);                                                         \
  } while (false)

struct EdgeAt {
  ANYWHERE float operator()(int i) const { return float(i * i) * 0x1p-15f - 1; }
};

// What CUB's sorts of pairs take: the keys, which records have to store first, and each one's index.
template <class T, class Index>
struct IndexedKeys {
  Buffer<Key<T>> stored, sorted;
  Buffer<Index> indices;
  const Key<T>* keys;

  explicit IndexedKeys(const Buffer<T>& in)
      : stored(IS_RECORD<T> ? in.size() : 0), sorted(in.size()), indices(in.size()) {
    thrust::sequence(policy(), indices.begin(), indices.end());
    if constexpr (IS_RECORD<T>) {
      thrust::transform(policy(), in.begin(), in.end(), stored.begin(), KeyOf{});
      keys = stored.begin();
    } else {
      keys = in.begin();
    }
  }
};

// CUDA 13.0 has no selection, so a user sorts.
template <class T>
T* greatest(const Buffer<T>& in, T* out) {
  if constexpr (IS_RECORD<T>) {
    IndexedKeys<T, int> pairs(in);
    Buffer<int> order(in.size());
    CUB(DeviceRadixSort::SortPairsDescending, pairs.keys, pairs.sorted.begin(), pairs.indices.begin(),
        order.begin(), in.size());
    return thrust::gather(policy(), order.begin(), order.begin() + TOP, in.begin(), out);
  } else {
    Buffer<T> sorted(in.size());
    CUB(DeviceRadixSort::SortKeysDescending, in.begin(), sorted.begin(), in.size());
    return thrust::copy_n(policy(), sorted.begin(), TOP, out);
  }
}

template <class T>
void addTop(const Table& table, const Variant<Shape>& shape) {
  table.add<T>("top_k_new", shape.suffix, [&](Trial& t) {
    auto in = t.input<T>(shape.kind);
    t.makes<T>(TOP, [&](T* out) { return greatest(in, out); });
  });
  // The clock has one read of the input, and the digest is of what Merapi's side makes.
  table.add<T>("top_k_vs_read", shape.suffix, [&](Trial& t) {
    auto in = t.input<T>(shape.kind), out = zeros<T>(TOP);
    t.time([&] { CUB(DeviceReduce::Reduce, in.begin(), out.begin(), t.n, Plus<T>{}, T{}); },
           [&] { return greatest(in, out.begin()), digest(out); });
  });
}

template <class T>
T* sumSegments(const Buffer<T>& in, const Buffer<int>& offsets, T* out) {
  int segments = offsets.size() - 1;
  CUB(DeviceSegmentedReduce::Reduce, in.begin(), out, segments, offsets.begin(), offsets.begin() + 1, Plus<T>{}, T{});
  return out + segments;
}

// CUB sorts into a second array, and is spared the copy back. Its keys are primitives, so records go by their indices.
template <class T>
void sortSegments(const Buffer<T>& in, const Buffer<int>& offsets, T* out) {
  int segments = offsets.size() - 1;
  if constexpr (IS_RECORD<T>) {
    IndexedKeys<T, int> pairs(in);
    Buffer<int> order(in.size());
    CUB(DeviceSegmentedSort::StableSortPairs, pairs.keys, pairs.sorted.begin(), pairs.indices.begin(), order.begin(),
        in.size(), segments, offsets.begin(), offsets.begin() + 1);
    thrust::gather(policy(), order.begin(), order.end(), in.begin(), out);
  } else {
    CUB(DeviceSegmentedSort::StableSortKeys, in.begin(), out, in.size(), segments, offsets.begin(),
        offsets.begin() + 1);
  }
}

template <class T>
void sized(const Table& table) {
  auto argsort = [](const Buffer<T>& in, Long* out) {
    IndexedKeys<T, Long> pairs(in);
    CUB(DeviceRadixSort::SortPairs, pairs.keys, pairs.sorted.begin(), pairs.indices.begin(), out, in.size());
    return out + in.size();
  };
  table.add<T>("argsort", [&](Trial& t) {
    auto in = t.input<T>();
    t.fills<Long>(t.n, [&](Long* out) { return argsort(in, out); });
  });
  for (auto& shape : shapes<T>()) {
    table.add<T>("argsort_new", shape.suffix, [&](Trial& t) {
      auto in = t.input<T>(shape.kind);
      t.makes<Long>(t.n, [&](Long* out) { return argsort(in, out); });
    });
  }
  table.add<T>("top_k", [&](Trial& t) {
    auto in = t.input<T>();
    t.fills<T>(TOP, [&](T* out) { return greatest(in, out); });
  });
  addTop<T>(table, {Shape::RANDOM, ""});
  for (int mean : {32, 4096}) {
    std::string suffix = "/" + std::to_string(mean);
    table.add<T>("segmented_reduce", suffix, [&](Trial& t) {
      auto in = t.input<T>();
      auto offsets = t.offsets(mean);
      t.fills<T>(offsets.size() - 1, [&](T* out) { return sumSegments(in, offsets, out); });
    });
    table.add<T>("segmented_sort", suffix, [&](Trial& t) {
      auto in = t.input<T>();
      auto offsets = t.offsets(mean);
      t.writes<T>(t.n, [&](T* out) { sortSegments(in, offsets, out); });
    });
  }
}

// The counts are ints, where Merapi's are longs: CUB is faster with them, and they hold every size here.
template <class Count>
void addHistogram(const Table& table, const std::string& row, Count count) {
  auto run = [&](Trial& t, Shape shape, bool isNew) {
    auto in = t.input<float>(shape);
    Buffer<float> edges(BINS + 1);
    thrust::tabulate(policy(), edges.begin(), edges.end(), EdgeAt{});
    auto call = [&](int* bins) { return count(in, edges, bins), bins + BINS; };
    isNew ? t.makes<int>(BINS, call) : t.fills<int>(BINS, call);
  };
  table.add<float>(row, [&](Trial& t) { run(t, Shape::RANDOM, false); });
  table.add<float>(row, "/sorted", [&](Trial& t) { run(t, Shape::SORTED, false); });
  table.add<float>(row, "/skewed", [&](Trial& t) { run(t, Shape::SKEWED, false); });
  table.add<float>(row + "_new", [&](Trial& t) { run(t, Shape::RANDOM, true); });
}

template <class T>
void addRunLengths(const Table& table, const Variant<Shape>& runs) {
  table.addBothPairForms<T, T, Long>("run_lengths", runs.suffix, [&](Trial& t, auto time) {
    auto in = t.input<T>(runs.kind);
    auto count = zeros<int>(1);
    time([&](T* keys, Long* lengths) {
      CUB(DeviceRunLengthEncode::Encode, in.begin(), keys, lengths, count.begin(), t.n);
      return keys + valueAt(count.begin());
    });
  });
}

}  // namespace

void beyond(const Table& table) {
  AT_EVERY_SIZE(sized, table);
  addTop<float>(table, {Shape::RANDOM, ""});
  addTop<int>(table, {Shape::SORTED, "/sorted"});
  addTop<int>(table, {Shape::DESCENDING, "/descending"});
  addTop<int>(table, {Shape::SKEWED, "/skewed"});
  addRunLengths<int>(table, {Shape::RUNS, ""});
  addRunLengths<Long>(table, {Shape::RUNS, ""});
  addRunLengths<int>(table, {Shape::SHORT_RUNS, "/short_runs"});
  table.add<int>("segmented_reduce_new", "/4096", [](Trial& t) {
    auto in = t.input<int>(), offsets = t.offsets(4096);
    t.makes<int>(offsets.size() - 1, [&](int* out) { return sumSegments(in, offsets, out); });
  });
  addHistogram(table, "histogram_even", [](const Buffer<float>& in, const Buffer<float>&, int* bins) {
    CUB(DeviceHistogram::HistogramEven, in.begin(), bins, BINS + 1, -1.0f, 1.0f, in.size());
  });
  addHistogram(table, "histogram_edges", [](const Buffer<float>& in, const Buffer<float>& edges, int* bins) {
    CUB(DeviceHistogram::HistogramRange, in.begin(), bins, BINS + 1, edges.begin(), in.size());
  });
}

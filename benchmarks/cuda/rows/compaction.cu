#include <thrust/copy.h>
#include <thrust/partition.h>
#include <thrust/remove.h>
#include <thrust/transform.h>
#include <thrust/unique.h>

#include "trial.cuh"

namespace {

template <class T>
void addUnique(const Table& table, const Variant<Shape>& runs) {
  table.addBothForms<T>("unique", runs.suffix, [&](Trial& t, auto time) {
    auto in = t.input<T>(runs.kind);
    time(t.n, [&](T* out) { return thrust::unique_copy(policy(), in.begin(), in.end(), out); });
  });
}

template <class T>
void sized(const Table& table) {
  for (auto& shape : shapes<T>()) {
    table.addBothForms<T>("copy_if", shape.suffix, [&](Trial& t, auto time) {
      auto in = t.input<T>(shape.kind);
      time(t.n, [&](T* out) { return thrust::copy_if(policy(), in.begin(), in.end(), out, IsNegative{}); });
    });
    table.add<T>("remove_if", shape.suffix, [&](Trial& t) {
      t.shrinks(t.input<T>(shape.kind), [](T* first, T* last) {
        return thrust::remove_if(policy(), first, last, IsNegative{});
      });
    });
    table.add<T>("partition", shape.suffix, [&](Trial& t) {
      t.changes(t.input<T>(shape.kind), [](T* first, T* last) {
        thrust::stable_partition(policy(), first, last, IsNegative{});
      });
    });
  }
  addUnique<T>(table, {Shape::SHORT_RUNS, ""});
}

void withStencils(const Table& table) {
  table.add<int>("copy_if_stencil", [](Trial& t) {
    auto in = t.input<int>(), stencil = t.input<int>(Shape::OTHER);
    t.fills<int>(t.n, [&](int* out) {
      return thrust::copy_if(policy(), in.begin(), in.end(), stencil.begin(), out, IsNegative{});
    });
  });
  table.add<int>("remove_if_stencil", [](Trial& t) {
    auto stencil = t.input<int>(Shape::OTHER);
    t.shrinks(t.input<int>(), [&](int* first, int* last) {
      return thrust::remove_if(policy(), first, last, stencil.begin(), IsNegative{});
    });
  });
  table.add<int>("partition_stencil", [](Trial& t) {
    auto stencil = t.input<int>(Shape::OTHER);
    Buffer<bool> flags(t.n);
    thrust::transform(policy(), stencil.begin(), stencil.end(), flags.begin(), IsNegative{});
    t.changes(t.input<int>(), [&](int* first, int* last) {
      thrust::stable_partition(policy(), first, last, flags.begin(), cuda::std::identity{});
    });
  });
}

}  // namespace

void compaction(const Table& table) {
  AT_EVERY_SIZE(sized, table);
  withStencils(table);
  addUnique<int>(table, {Shape::SORTED, "/sorted"});
  addUnique<int>(table, {Shape::SKEWED, "/skewed"});
  addUnique<int>(table, {Shape::LONG_RUNS, "/long_runs"});
  table.add<int>("unique_count", [](Trial& t) {
    auto in = t.input<int>(Shape::SHORT_RUNS);
    t.gives([&] { return thrust::unique_count(policy(), in.begin(), in.end()); });
  });
  table.add<int>("unique_by_key_new", [](Trial& t) {
    auto keys = t.input<int>(Shape::SHORT_RUNS), in = t.input<int>();
    t.makesPairs<int, int>(t.n, [&](int* firsts, int* values) {
      return thrust::unique_by_key_copy(policy(), keys.begin(), keys.end(), in.begin(), firsts, values).first;
    });
  });
  table.add<int>("partition_copy", [](Trial& t) {
    auto in = t.input<int>(), passed = zeros<int>(t.n), failed = zeros<int>(t.n);
    t.time([&] { thrust::stable_partition_copy(policy(), in.begin(), in.end(), passed.begin(), failed.begin(),
        IsNegative{}); },
           [&] { return both(digest(passed), digest(failed)); });
  });
}

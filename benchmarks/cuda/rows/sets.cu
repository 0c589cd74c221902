#include <thrust/merge.h>
#include <thrust/set_operations.h>

#include "trial.cuh"

namespace {

template <class T, class Operation>
void addOperation(const Table& table, const char* row, Operation operation) {
  for (auto& overlap : overlaps<T>()) {
    table.addBothForms<T>(row, overlap.suffix, [&](Trial& t, auto time) {
      auto a = t.left<T>(overlap.kind), b = t.right<T>(overlap.kind);
      time(t.n, [&](T* out) { return operation(policy(), a.begin(), a.end(), b.begin(), b.end(), out); });
    });
  }
}

template <class V, class Operation>
void addKeyed(const Table& table, const char* row, Operation operation) {
  table.addBothPairForms<V, int, V>(row, "", [&](Trial& t, auto time) {
    auto a = t.left<int>(Overlap::RANDOM), b = t.right<int>(Overlap::RANDOM);
    auto in = t.input<V>();
    time([&](int* keys, V* values) {
      return operation(policy(), a.begin(), a.end(), b.begin(), b.end(), in.begin(), in.begin() + a.size(),
          keys, values).first;
    });
  });
}

#define THRUST(function) [](auto... arguments) { return thrust::function(arguments...); }

template <class T>
void sized(const Table& table) {
  addOperation<T>(table, "merge", THRUST(merge));
  addOperation<T>(table, "union", THRUST(set_union));
  addOperation<T>(table, "intersection", THRUST(set_intersection));
}

template <class V>
void keyed(const Table& table) {
  addKeyed<V>(table, "merge_by_key", THRUST(merge_by_key));
  addKeyed<V>(table, "union_by_key", THRUST(set_union_by_key));
  addKeyed<V>(table, "intersection_by_key",
              [](auto on, int* a, int* aEnd, int* b, int* bEnd, V* in, V*, int* keys, V* values) {
                return thrust::set_intersection_by_key(on, a, aEnd, b, bEnd, in, keys, values);
              });
}

}  // namespace

void sets(const Table& table) {
  AT_EVERY_SIZE(sized, table);
  addOperation<int>(table, "difference", THRUST(set_difference));
  addOperation<int>(table, "symmetric_difference", THRUST(set_symmetric_difference));
  keyed<int>(table), keyed<Long>(table), keyed<R16>(table);
  addKeyed<int>(table, "difference_by_key", THRUST(set_difference_by_key));
  addKeyed<int>(table, "symmetric_difference_by_key", THRUST(set_symmetric_difference_by_key));
}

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

template <class Operation>
void addKeyed(const Table& table, const char* row, Operation operation) {
  table.add<int>(row, [&](Trial& t) {
    auto a = t.left<int>(Overlap::RANDOM), b = t.right<int>(Overlap::RANDOM), in = t.input<int>();
    t.makesPairs<int, int>(t.n, [&](int* keys, int* values) {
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

}  // namespace

void sets(const Table& table) {
  AT_EVERY_SIZE(sized, table);
  addOperation<int>(table, "difference", THRUST(set_difference));
  addOperation<int>(table, "symmetric_difference", THRUST(set_symmetric_difference));
  addKeyed(table, "merge_by_key_new", THRUST(merge_by_key));
  addKeyed(table, "union_by_key_new", THRUST(set_union_by_key));
  addKeyed(table, "intersection_by_key_new",
           [](auto on, int* a, int* aEnd, int* b, int* bEnd, int* in, int*, int* keys, int* values) {
             return thrust::set_intersection_by_key(on, a, aEnd, b, bEnd, in, keys, values);
           });
  addKeyed(table, "difference_by_key_new", THRUST(set_difference_by_key));
  addKeyed(table, "symmetric_difference_by_key_new", THRUST(set_symmetric_difference_by_key));
}

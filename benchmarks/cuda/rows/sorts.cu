#include <thrust/sort.h>
#include <thrust/transform.h>

#include "trial.cuh"

namespace {

// An order that Thrust cannot see through, so it sorts by merging.
template <class KeyFunction>
struct By {
  template <class T>
  ANYWHERE bool operator()(const T& a, const T& b) const { return KeyFunction{}(a) < KeyFunction{}(b); }
};

struct Folded {
  ANYWHERE int operator()(int x) const { return x ^ int(unsigned(x) << 16); }
};

template <class KeyFunction, class T>
void byComparator(Trial& t, const Buffer<T>& in) {
  t.changes(in, [](T* first, T* last) { thrust::stable_sort(policy(), first, last, By<KeyFunction>{}); });
}

// Thrust takes no key function. A user compares the keys, or stores them to get the radix sort.
template <class KeyFunction, class T>
void byKeyFunction(Trial& t, const Buffer<T>& in) {
  byComparator<KeyFunction>(t, in);
  t.changes(in, [&](T* first, T* last) {
    Buffer<Key<T>> keys(t.n);
    thrust::transform(policy(), first, last, keys.begin(), KeyFunction{});
    thrust::stable_sort_by_key(policy(), keys.begin(), keys.end(), first);
  });
}

template <class T>
void sized(const Table& table) {
  for (auto& shape : shapes<T>()) {
    table.add<T>("sort", shape.suffix, [&](Trial& t) {
      auto in = t.input<T>(shape.kind);
      if constexpr (IS_RECORD<T>) byKeyFunction<KeyOf>(t, in);
      else t.changes(in, [](T* first, T* last) { thrust::stable_sort(policy(), first, last); });
    });
    table.add<T>("sort_comparator", shape.suffix, [&](Trial& t) { byComparator<KeyOf>(t, t.input<T>(shape.kind)); });
    table.add<T>("sort_by_key", shape.suffix, [&](Trial& t) {
      t.changesBoth(t.input<int>(shape.kind), t.input<T>(Shape::OTHER), [](auto& keys, auto& values) {
        thrust::stable_sort_by_key(policy(), keys.begin(), keys.end(), values.begin());
      });
    });
  }
}

}  // namespace

void sorts(const Table& table) {
  AT_EVERY_SIZE(sized, table);
  table.add<int>("sort_key_function", [](Trial& t) { byKeyFunction<Folded>(t, t.input<int>()); });
  table.add<int>("sort_by_key_comparator", [](Trial& t) {
    t.changesBoth(t.input<int>(), t.input<int>(Shape::OTHER), [](auto& keys, auto& values) {
      thrust::stable_sort_by_key(policy(), keys.begin(), keys.end(), values.begin(), By<KeyOf>{});
    });
  });
}

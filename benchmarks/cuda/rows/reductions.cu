#include <thrust/binary_search.h>
#include <thrust/count.h>
#include <thrust/equal.h>
#include <thrust/extrema.h>
#include <thrust/find.h>
#include <thrust/inner_product.h>
#include <thrust/logical.h>
#include <thrust/mismatch.h>
#include <thrust/partition.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>
#include <thrust/transform_reduce.h>

#include "trial.cuh"

namespace {

// Among the sorted ints of every size.
constexpr int SOUGHT = 1 << 30;

// A row that gives the host a value of one input.
template <class T = int, class Call>
void addValue(const Table& table, const char* row, Shape shape, Call call) {
  table.add<T>(row, [&](Trial& t) {
    auto in = t.input<T>(shape);
    t.gives([&] { return call(in.begin(), in.end()); });
  });
}

// The same for two inputs of ints.
template <class Call>
void addValue(const Table& table, const char* row, Shape first, Shape second, Call call) {
  table.add<int>(row, [&](Trial& t) {
    auto a = t.input<int>(first), b = t.input<int>(second);
    t.gives([&] { return call(a.begin(), a.end(), b.begin()); });
  });
}

// A row that seeks many values in a sorted range.
template <class T, class Answer, class Search>
void addSearches(const Table& table, const char* row, const Variant<Shape>& sought, Search search) {
  table.add<T>(row, sought.suffix, [&](Trial& t) {
    auto sorted = t.input<T>(Shape::SORTED), values = t.input<T>(sought.kind);
    t.writes<Answer>(t.n, [&](Answer* out) {
      search(policy(), sorted.begin(), sorted.end(), values.begin(), values.end(), out);
    });
  });
}

template <class T>
void addSum(const Table& table, Shape shape) {
  addValue<T>(table, "reduce", shape, [](T* first, T* last) {
    return thrust::reduce(policy(), first, last, T{}, Plus<T>{});
  });
}

template <class T>
void sized(const Table& table) {
  addSum<T>(table, Shape::RANDOM);
  addValue<T>(table, "min_element", Shape::RANDOM,
              [](T* first, T* last) { return thrust::min_element(policy(), first, last) - first; });
  addValue<T>(table, "find_if", Shape::LAST_NEGATIVE,
              [](T* first, T* last) { return thrust::find_if(policy(), first, last, IsNegative{}) - first; });
  for (auto& sought : shapes<T>()) {
    addSearches<T, Long>(table, "lower_bounds", sought, [](auto... arguments) { thrust::lower_bound(arguments...); });
  }
}

void reducing(const Table& table) {
  addSum<float>(table, Shape::HALVES);
  addValue(table, "transform_reduce", Shape::RANDOM, [](int* first, int* last) {
    return thrust::transform_reduce(policy(), first, last, Twice{}, 0, Plus<int>{});
  });
  addValue(table, "inner_product", Shape::RANDOM, Shape::OTHER,
           [](int* first, int* last, int* other) { return thrust::inner_product(policy(), first, last, other, 0); });
  addValue(table, "count_if", Shape::RANDOM,
           [](int* first, int* last) { return thrust::count_if(policy(), first, last, IsNegative{}); });
  addValue(table, "max_element", Shape::RANDOM,
           [](int* first, int* last) { return thrust::max_element(policy(), first, last) - first; });
  addValue(table, "minmax_element", Shape::RANDOM, [](int* first, int* last) {
    auto extremes = thrust::minmax_element(policy(), first, last);
    return both(extremes.first - first, extremes.second - first);
  });
}

void stoppingEarly(const Table& table) {
  addValue(table, "all_of", Shape::NOT_NEGATIVE,
           [](int* first, int* last) { return thrust::all_of(policy(), first, last, IsNotNegative{}); });
  addValue(table, "any_of", Shape::LAST_NEGATIVE,
           [](int* first, int* last) { return thrust::any_of(policy(), first, last, IsNegative{}); });
  addValue(table, "none_of", Shape::NOT_NEGATIVE,
           [](int* first, int* last) { return thrust::none_of(policy(), first, last, IsNegative{}); });
  addValue(table, "find_first", Shape::LAST_NEGATIVE,
           [](int* first, int* last) { return valueAt(thrust::find_if(policy(), first, last, IsNegative{})); });
  addValue(table, "mismatch", Shape::NOT_NEGATIVE, Shape::LAST_NEGATIVE, [](int* first, int* last, int* other) {
    return thrust::mismatch(policy(), first, last, other).first - first;
  });
  addValue(table, "equal", Shape::RANDOM, Shape::RANDOM,
           [](int* first, int* last, int* other) { return thrust::equal(policy(), first, last, other); });
  addValue(table, "is_sorted", Shape::SORTED, [](int* first, int* last) {
    return thrust::is_sorted(policy(), first, last);
  });
  addValue(table, "is_sorted_until", Shape::SORTED,
           [](int* first, int* last) { return thrust::is_sorted_until(policy(), first, last) - first; });
  addValue(table, "is_partitioned", Shape::SORTED,
           [](int* first, int* last) { return thrust::is_partitioned(policy(), first, last, IsNegative{}); });
}

void bisecting(const Table& table) {
  addValue(table, "partition_point", Shape::SORTED,
           [](int* first, int* last) { return thrust::partition_point(policy(), first, last, IsNegative{}) - first; });
  addValue(table, "lower_bound", Shape::SORTED,
           [](int* first, int* last) { return thrust::lower_bound(policy(), first, last, SOUGHT) - first; });
  addValue(table, "upper_bound", Shape::SORTED,
           [](int* first, int* last) { return thrust::upper_bound(policy(), first, last, SOUGHT) - first; });
  addValue(table, "binary_search", Shape::SORTED,
           [](int* first, int* last) { return thrust::binary_search(policy(), first, last, SOUGHT); });
  addValue(table, "equal_range", Shape::SORTED, [](int* first, int* last) {
    auto range = thrust::equal_range(policy(), first, last, SOUGHT);
    return both(range.first - first, range.second - first);
  });
  Variant<Shape> random{Shape::RANDOM, ""};
  addSearches<int, Long>(table, "upper_bounds", random, [](auto... arguments) { thrust::upper_bound(arguments...); });
  addSearches<int, bool>(table, "binary_searches", random, [](auto... arguments) {
    thrust::binary_search(arguments...);
  });
}

}  // namespace

void reductions(const Table& table) {
  AT_EVERY_SIZE(sized, table);
  reducing(table);
  stoppingEarly(table);
  bisecting(table);
}

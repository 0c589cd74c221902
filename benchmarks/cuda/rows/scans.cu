#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/transform_scan.h>

#include "trial.cuh"

namespace {

template <class T>
void addRuns(const Table& table, Shape addends, const Variant<Shape>& runs) {
  table.addBothForms<T>("inclusive_scan_by_key", runs.suffix, [&](Trial& t, auto time) {
    auto keys = t.input<int>(runs.kind);
    auto in = t.input<T>(addends);
    time(t.n, [&](T* out) {
      return thrust::inclusive_scan_by_key(policy(), keys.begin(), keys.end(), in.begin(), out);
    });
  });
  table.addBothPairForms<T, int, T>("reduce_by_key", runs.suffix, [&](Trial& t, auto time) {
    auto keys = t.input<int>(runs.kind);
    auto in = t.input<T>(addends);
    time([&](int* firsts, T* sums) {
      return thrust::reduce_by_key(policy(), keys.begin(), keys.end(), in.begin(), firsts, sums).first;
    });
  });
}

template <class T>
void sized(const Table& table, Shape addends = Shape::RANDOM) {
  table.addBothForms<T>("inclusive_scan", "", [&](Trial& t, auto time) {
    auto in = t.input<T>(addends);
    time(t.n, [&](T* out) { return thrust::inclusive_scan(policy(), in.begin(), in.end(), out, Plus<T>{}); });
  });
  addRuns<T>(table, addends, {Shape::RUNS, ""});
}

}  // namespace

void scans(const Table& table) {
  AT_EVERY_SIZE(sized, table);
  sized<float>(table, Shape::HALVES);
  addRuns<int>(table, Shape::RANDOM, {Shape::SHORT_RUNS, "/short_runs"});
  addRuns<int>(table, Shape::RANDOM, {Shape::LONG_RUNS, "/long_runs"});
  table.add<int>("inclusive_scan_initial", [](Trial& t) {
    auto in = t.input<int>();
    t.writes<int>(t.n, [&](int* out) { thrust::inclusive_scan(policy(), in.begin(), in.end(), out, 7, Plus<int>{}); });
  });
  table.addBothForms<int>("exclusive_scan", "", [](Trial& t, auto time) {
    auto in = t.input<int>();
    time(t.n, [&](int* out) { return thrust::exclusive_scan(policy(), in.begin(), in.end(), out, 7, Plus<int>{}); });
  });
  table.add<int>("transform_inclusive_scan", [](Trial& t) {
    auto in = t.input<int>();
    t.writes<int>(t.n, [&](int* out) {
      thrust::transform_inclusive_scan(policy(), in.begin(), in.end(), out, Twice{}, Plus<int>{});
    });
  });
  table.add<int>("transform_exclusive_scan", [](Trial& t) {
    auto in = t.input<int>();
    t.writes<int>(t.n, [&](int* out) {
      thrust::transform_exclusive_scan(policy(), in.begin(), in.end(), out, Twice{}, 7, Plus<int>{});
    });
  });
  table.addBothForms<int>("exclusive_scan_by_key", "", [](Trial& t, auto time) {
    auto keys = t.input<int>(Shape::RUNS), in = t.input<int>();
    time(t.n, [&](int* out) {
      return thrust::exclusive_scan_by_key(policy(), keys.begin(), keys.end(), in.begin(), out, 7);
    });
  });
}

// One case: its inputs, and the ways to time a call by where it leaves its result. Trial.java has the same.
#pragma once

#include <cmath>
#include <functional>

#include "../timing.cuh"
#include "digest.cuh"
#include "inputs.cuh"

struct Trial : Inputs {
  using Step = std::function<void()>;

  double fastestMicros = INFINITY;
  Bits result = 0;

  explicit Trial(int log2count) : Inputs{log2count} {}

  // Keeps the pace of Pace.BRIEF in Java. A case may time several ways to its result, of which the fastest counts.
  void time(const Step& prepare, const Step& call, const std::function<Bits()>& digestOfResult) {
    auto once = [&] {
      prepare();
      check(cudaStreamSynchronize(0));
      double start = micros();
      call();
      check(cudaStreamSynchronize(0));
      return micros() - start;
    };
    once();
    double start = micros(), fastest = INFINITY;
    for (int calls = 1;; calls++) {
      fastest = std::min(fastest, once());
      double elapsed = micros() - start;
      if (calls >= 2 && elapsed >= 30000 && (fastest >= 150 || calls >= 20000 || elapsed >= 250000)) break;
    }
    std::vector<double> samples(int(std::clamp(40000 / fastest, 5.0, 101.0)) | 1);
    std::generate(samples.begin(), samples.end(), once);
    std::sort(samples.begin(), samples.end());
    Bits found = digestOfResult();
    if (fastestMicros != INFINITY && found != result) throw std::runtime_error("its ways give different results");
    result = found;
    fastestMicros = std::min(fastestMicros, samples[samples.size() / 2]);
  }

  void time(const Step& call, const std::function<Bits()>& digestOfResult) { time([] {}, call, digestOfResult); }

  // The call gives the host a value.
  template <class Call>
  void gives(Call call) {
    decltype(call()) value{};
    time([&] { value = call(); }, [&] { return hashOf(value); });
  }

  // The call writes to a target of zeros, and gives the end of what it wrote.
  template <class T, class Call>
  void fills(int size, Call call) {
    auto out = zeros<T>(size);
    T* end;
    time([&] { end = call(out.begin()); }, [&] { return digest(out.begin(), end - out.begin()); });
  }

  // The call writes to a target of zeros, all of which counts.
  template <class T, class Call>
  void writes(int size, Call call) {
    fills<T>(size, [&](T* out) { return call(out), out + size; });
  }

  // As `fills`, with two targets. The call gives the end of the keys.
  template <class K, class V, class Call>
  void fillsPairs(int size, Call call) {
    auto keys = zeros<K>(size);
    auto values = zeros<V>(size);
    Long count;
    time([&] { count = call(keys.begin(), values.begin()) - keys.begin(); },
         [&] { return both(digest(keys.begin(), count), digest(values.begin(), count)); });
  }

  // As `fills`, but the target is taken from the cache and returned on the clock.
  template <class T, class Call>
  void makes(int size, Call call) {
    time([&] { call(Buffer<T>(size).begin()); }, [&] {
      Buffer<T> out(size);
      return digest(out.begin(), call(out.begin()) - out.begin());
    });
  }

  // The same with two targets. The call gives the end of the keys.
  template <class K, class V, class Call>
  void makesPairs(int size, Call call) {
    time([&] { call(Buffer<K>(size).begin(), Buffer<V>(size).begin()); }, [&] {
      Buffer<K> keys(size);
      Buffer<V> values(size);
      Long count = call(keys.begin(), values.begin()) - keys.begin();
      return both(digest(keys.begin(), count), digest(values.begin(), count));
    });
  }

  // The call works in place on a copy of the source, and gives the end of what is left.
  template <class T, class Call>
  void shrinks(const Buffer<T>& source, Call call) {
    Buffer<T> v(source.size());
    T* end;
    time([&] { v.copyFrom(source); }, [&] { end = call(v.begin(), v.end()); },
         [&] { return digest(v.begin(), end - v.begin()); });
  }

  // The call works in place on a copy of the source, all of which counts.
  template <class T, class Call>
  void changes(const Buffer<T>& source, Call call) {
    shrinks(source, [&](T* first, T* last) { return call(first, last), last; });
  }

  // The same for two sources.
  template <class K, class V, class Call>
  void changesBoth(const Buffer<K>& first, const Buffer<V>& second, Call call) {
    Buffer<K> a(first.size());
    Buffer<V> b(second.size());
    time([&] { a.copyFrom(first), b.copyFrom(second); }, [&] { call(a, b); },
         [&] { return both(digest(a), digest(b)); });
  }
};

// Runs the wanted cases of one size, and prints a line for each.
struct Table {
  int log2n;

  template <class T>
  void add(const std::string& row, const std::string& suffix, const std::function<void(Trial&)>& body) const {
    run(row + "/" + NAME<T> + suffix, std::is_same_v<T, R96> ? log2n - 3 : log2n, body);
  }

  template <class T>
  void add(const std::string& row, const std::function<void(Trial&)>& body) const {
    add<T>(row, "", body);
  }

  // A row whose call gives the end of what it wrote, into a target and as `_new` into memory of its own.
  template <class T, class Body>
  void addBothForms(const std::string& row, const std::string& suffix, Body body) const {
    add<T>(row, suffix, [&](Trial& t) { body(t, [&](int size, auto call) { t.fills<T>(size, call); }); });
    if (!suffix.empty()) return;
    add<T>(row + "_new", [&](Trial& t) { body(t, [&](int size, auto call) { t.makes<T>(size, call); }); });
  }

  // A row of the element T whose call writes keys and values, in both forms for every input.
  template <class T, class K, class V, class Body>
  void addBothPairForms(const std::string& row, const std::string& suffix, Body body) const {
    add<T>(row, suffix, [&](Trial& t) { body(t, [&](auto call) { t.fillsPairs<K, V>(t.n, call); }); });
    add<T>(row + "_new", suffix, [&](Trial& t) { body(t, [&](auto call) { t.makesPairs<K, V>(t.n, call); }); });
  }

  void run(const std::string& name, int log2count, const std::function<void(Trial&)>& body) const;
};

void elementwise(const Table& table);
void reductions(const Table& table);
void scans(const Table& table);
void compaction(const Table& table);
void sorts(const Table& table);
void sets(const Table& table);
void beyond(const Table& table);

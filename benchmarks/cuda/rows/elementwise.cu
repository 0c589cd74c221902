#include <thrust/adjacent_difference.h>
#include <thrust/copy.h>
#include <thrust/fill.h>
#include <thrust/for_each.h>
#include <thrust/gather.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/random.h>
#include <thrust/replace.h>
#include <thrust/reverse.h>
#include <thrust/scatter.h>
#include <thrust/sequence.h>
#include <thrust/shuffle.h>
#include <thrust/swap.h>
#include <thrust/tabulate.h>
#include <thrust/transform.h>

#include "trial.cuh"

namespace {

struct StoreTwice {
  const int* in;
  int* out;

  ANYWHERE void operator()(Long i) const { out[i] = in[i] + in[i]; }
};

struct Square {
  ANYWHERE int operator()(Long i) const { return int(i * i); }
};

template <class T>
void sized(const Table& table) {
  table.addBothForms<T>("copy", "", [](Trial& t, auto time) {
    auto in = t.input<T>();
    time(t.n, [&](T* out) { return thrust::copy(policy(), in.begin(), in.end(), out); });
  });
  table.addBothForms<T>("transform", "", [](Trial& t, auto time) {
    auto in = t.input<T>();
    time(t.n, [&](T* out) { return thrust::transform(policy(), in.begin(), in.end(), out, Twice{}); });
  });
  table.add<T>("gather", [](Trial& t) {
    auto in = t.input<T>();
    auto places = t.permutation();
    t.writes<T>(t.n, [&](T* out) { thrust::gather(policy(), places.begin(), places.end(), in.begin(), out); });
  });
  table.add<T>("reverse", [](Trial& t) {
    t.changes(t.input<T>(), [](T* first, T* last) { thrust::reverse(policy(), first, last); });
  });
  table.add<T>("reverse_copy", [](Trial& t) {
    auto in = t.input<T>();
    t.writes<T>(t.n, [&](T* out) { thrust::reverse_copy(policy(), in.begin(), in.end(), out); });
  });
}

void generating(const Table& table) {
  table.add<int>("for_each", [](Trial& t) {
    auto in = t.input<int>();
    t.writes<int>(t.n, [&](int* out) {
      thrust::for_each_n(policy(), thrust::counting_iterator<Long>(0), t.n, StoreTwice{in.begin(), out});
    });
  });
  table.add<int>("fill", [](Trial& t) {
    t.writes<int>(t.n, [&](int* out) { thrust::fill(policy(), out, out + t.n, 7); });
  });
  table.add<int>("sequence", [](Trial& t) {
    t.writes<int>(t.n, [&](int* out) { thrust::sequence(policy(), out, out + t.n, 5, 3); });
  });
  table.add<int>("tabulate", [](Trial& t) {
    t.writes<int>(t.n, [&](int* out) { thrust::tabulate(policy(), out, out + t.n, Square{}); });
  });
}

void mapping(const Table& table) {
  table.add<int>("transform_zip", [](Trial& t) {
    auto a = t.input<int>(), b = t.input<int>(Shape::OTHER);
    t.writes<int>(t.n, [&](int* out) { thrust::transform(policy(), a.begin(), a.end(), b.begin(), out, Plus<int>{}); });
  });
  table.add<int>("transform_if", [](Trial& t) {
    auto in = t.input<int>(), stencil = t.input<int>(Shape::OTHER);
    t.writes<int>(t.n, [&](int* out) {
      thrust::transform_if(policy(), in.begin(), in.end(), stencil.begin(), out, Twice{}, IsNegative{});
    });
  });
  table.add<int>("replace_if", [](Trial& t) {
    t.changes(t.input<int>(), [](int* first, int* last) {
      thrust::replace_if(policy(), first, last, IsNegative{}, 7);
    });
  });
  table.add<int>("replace_if_stencil", [](Trial& t) {
    auto stencil = t.input<int>(Shape::OTHER);
    t.changes(t.input<int>(), [&](int* first, int* last) {
      thrust::replace_if(policy(), first, last, stencil.begin(), IsNegative{}, 7);
    });
  });
  table.add<int>("replace_copy_if", [](Trial& t) {
    auto in = t.input<int>();
    t.writes<int>(t.n, [&](int* out) {
      thrust::replace_copy_if(policy(), in.begin(), in.end(), out, IsNegative{}, 7);
    });
  });
  table.add<int>("adjacent_difference", [](Trial& t) {
    auto in = t.input<int>();
    t.writes<int>(t.n, [&](int* out) { thrust::adjacent_difference(policy(), in.begin(), in.end(), out); });
  });
}

void moving(const Table& table) {
  table.add<int>("gather_if", [](Trial& t) {
    auto in = t.input<int>(), stencil = t.input<int>(Shape::OTHER), places = t.permutation();
    t.writes<int>(t.n, [&](int* out) {
      thrust::gather_if(policy(), places.begin(), places.end(), stencil.begin(), in.begin(), out, IsNegative{});
    });
  });
  table.add<int>("scatter", [](Trial& t) {
    auto in = t.input<int>(), places = t.permutation();
    t.writes<int>(t.n, [&](int* out) { thrust::scatter(policy(), in.begin(), in.end(), places.begin(), out); });
  });
  table.add<int>("scatter_if", [](Trial& t) {
    auto in = t.input<int>(), stencil = t.input<int>(Shape::OTHER), places = t.permutation();
    t.writes<int>(t.n, [&](int* out) {
      thrust::scatter_if(policy(), in.begin(), in.end(), places.begin(), stencil.begin(), out, IsNegative{});
    });
  });
  table.add<int>("swap_ranges", [](Trial& t) {
    t.changesBoth(t.input<int>(), t.input<int>(Shape::OTHER), [](auto& a, auto& b) {
      thrust::swap_ranges(policy(), a.begin(), a.end(), b.begin());
    });
  });
  table.add<int>("shuffle", [](Trial& t) {
    auto v = t.input<int>();
    t.time([&] { thrust::shuffle(policy(), v.begin(), v.end(), thrust::default_random_engine(1)); },
           [&] { return digestInAnyOrder(v); });
  });
  table.add<int>("shuffle_copy", [](Trial& t) {
    auto in = t.input<int>(), out = zeros<int>(t.n);
    t.time([&] { thrust::shuffle_copy(policy(), in.begin(), in.end(), out.begin(), thrust::default_random_engine(1)); },
           [&] { return digestInAnyOrder(out); });
  });
}

}  // namespace

void elementwise(const Table& table) {
  AT_EVERY_SIZE(sized, table);
  generating(table);
  mapping(table);
  moving(table);
}

#include "inputs.cuh"

#include <thrust/scan.h>
#include <thrust/tabulate.h>

namespace {

constexpr Bits SIGN = 1ull << 63;
constexpr Bits STREAM = 1ull << 40;

ANYWHERE Bits runAt(Bits i, Bits mean) { return splitMix(i / mean + (i % mean >= splitMix(i / mean) % mean)); }

ANYWHERE Bits bitsAt(Shape shape, Bits i, int log2count) {
  Bits last = (1ull << log2count) - 1;
  switch (shape) {
    case Shape::RANDOM: return splitMix(i);
    case Shape::OTHER: return splitMix(i + STREAM);
    case Shape::SORTED: return SIGN + (i << (64 - log2count));
    case Shape::DESCENDING: return SIGN + ((last - i) << (64 - log2count));
    case Shape::SKEWED: return splitMix(i) & splitMix(i + STREAM) & splitMix(i + 2 * STREAM) & splitMix(i + 3 * STREAM);
    case Shape::NOT_NEGATIVE: return splitMix(i) >> 1;
    case Shape::LAST_NEGATIVE: return i == last ? SIGN : splitMix(i) >> 1;
    case Shape::HALVES: return ((splitMix(i) & 1) - (splitMix(i) >> 63)) << 62;
    case Shape::SHORT_RUNS: return runAt(i, 4);
    case Shape::RUNS: return runAt(i, 128);
    case Shape::LONG_RUNS: return runAt(i, 16384);
  }
  return 0;
}

template <class T>
struct ElementAt {
  Shape shape;
  int log2count;

  ANYWHERE T operator()(Long i) const {
    return elementOf<T>(bitsAt(shape, i, log2count), shape >= Shape::SHORT_RUNS ? 0 : i);
  }
};

struct GapAt {
  Overlap overlap;
  bool isRight;

  ANYWHERE Long operator()(Long i) const {
    Bits random = splitMix(i + (isRight ? STREAM : 0));
    return overlap == Overlap::SKEWED ? (random & 63) == 0 : 1 + cuda::std::countr_zero(random);
  }
};

template <class T>
struct SideAt {
  const Long* ranks;
  Bits least;
  int shift;
  bool isRight;

  ANYWHERE T operator()(Long i) const { return elementOf<T>(least + (Bits(ranks[i]) << shift), isRight ? ~i : i); }
};

struct PlaceOf {
  int log2count;

  ANYWHERE int operator()(Bits i) const {
    Bits mask = (1ull << log2count) - 1;
    Bits once = i * 0x9E3779B1 & mask;
    return int((once ^ once >> log2count / 2) * 0x85EBCA6B & mask);
  }
};

struct OffsetAt {
  int segments, mean;

  ANYWHERE int operator()(int i) const {
    return i * mean + (i == 0 || i == segments ? 0 : int(splitMix(i) & (mean - 1)));
  }
};

template <class T, class Function>
Buffer<T> tabulated(int size, Function function) {
  Buffer<T> buffer(size);
  thrust::tabulate(policy(), buffer.begin(), buffer.end(), function);
  return buffer;
}

}  // namespace

template <class T>
Buffer<T> Inputs::input(Shape shape) const {
  return tabulated<T>(n, ElementAt<T>{shape, log2count});
}

template <class T>
Buffer<T> Inputs::side(Overlap overlap, bool isRight) const {
  auto ranks = tabulated<Long>(n / 2, GapAt{overlap, isRight});
  thrust::inclusive_scan(policy(), ranks.begin(), ranks.end(), ranks.begin());
  Bits least = overlap == Overlap::DISJOINT && isRight ? 0 : SIGN;
  return tabulated<T>(n / 2, SideAt<T>{ranks.begin(), least, 62 - log2count, isRight});
}

Buffer<int> Inputs::permutation() const { return tabulated<int>(n, PlaceOf{log2count}); }

Buffer<int> Inputs::offsets(int mean) const {
  int length = std::min(mean, n);
  return tabulated<int>(n / length + 1, OffsetAt{n / length, length});
}

#define INSTANTIATE(T)                           \
  template Buffer<T> Inputs::input(Shape) const; \
  template Buffer<T> Inputs::side(Overlap, bool) const;
INSTANTIATE(Byte) INSTANTIATE(int) INSTANTIATE(Long) INSTANTIATE(float)
INSTANTIATE(R12) INSTANTIATE(R16) INSTANTIATE(R96)

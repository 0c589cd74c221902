#include "digest.cuh"

#include <thrust/iterator/counting_iterator.h>
#include <thrust/transform_reduce.h>

namespace {

template <class T>
struct Term {
  const T* elements;
  bool placed;

  ANYWHERE Bits operator()(Long i) const { return splitMix(hashOf(elements[i]) + (placed ? splitMix(i) : 0)); }
};

template <class T>
Bits sum(Term<T> term, Long count) {
  thrust::counting_iterator<Long> indices(0);
  return thrust::transform_reduce(policy(), indices, indices + count, term, Bits{0}, Plus<Bits>{});
}

}  // namespace

template <class T>
Bits digest(const T* elements, Long count) {
  return sum(Term<T>{elements, true}, count);
}

Bits digestInAnyOrder(const Buffer<int>& buffer) { return sum(Term<int>{buffer.begin(), false}, buffer.size()); }

#define INSTANTIATE(T) template Bits digest(const T*, Long);
INSTANTIATE(bool) INSTANTIATE(Byte) INSTANTIATE(int) INSTANTIATE(Long) INSTANTIATE(float)
INSTANTIATE(R12) INSTANTIATE(R16) INSTANTIATE(R96)

// A result in 64 bits, as Digest.java computes them.
#pragma once

#include "memory.cuh"

template <class T> Bits digest(const T* elements, Long count);

template <class T> Bits digest(const Buffer<T>& buffer) { return digest(buffer.begin(), buffer.size()); }

Bits digestInAnyOrder(const Buffer<int>& buffer);

inline Bits both(Bits first, Bits second) { return splitMix(first) + second; }

// The element types, as Element.java has them. Records add field by field, and are ordered by their keys.
#pragma once

#include <cuda/std/bit>
#include <cuda/std/functional>

#include <type_traits>

#include "../data.cuh"

#define ANYWHERE __host__ __device__

using Byte = signed char;
using Long = long long;
using Bits = unsigned long long;

// A record's size decides its alignment, so that it moves in the widest accesses.
template <class Field, int FIELDS>
struct alignas(sizeof(Field) * FIELDS % 16 == 0 ? 16 : sizeof(Field)) Record {
  Field fields[FIELDS];

  ANYWHERE friend Record operator+(Record a, const Record& b) {
    for (int i = 0; i < FIELDS; i++) a.fields[i] += b.fields[i];
    return a;
  }
  ANYWHERE friend bool operator<(const Record& a, const Record& b) { return a.fields[0] < b.fields[0]; }
  ANYWHERE friend bool operator==(const Record& a, const Record& b) {
    for (int i = 0; i < FIELDS; i++) {
      if (a.fields[i] != b.fields[i]) return false;
    }
    return true;
  }
};

using R12 = Record<int, 3>;
using R16 = Record<Long, 2>;
using R96 = Record<Long, 12>;

template <class T> inline constexpr const char* NAME = nullptr;
template <> inline constexpr const char* NAME<Byte> = "i8";
template <> inline constexpr const char* NAME<int> = "i32";
template <> inline constexpr const char* NAME<Long> = "i64";
template <> inline constexpr const char* NAME<float> = "f32";
template <> inline constexpr const char* NAME<R12> = "r12";
template <> inline constexpr const char* NAME<R16> = "r16";
template <> inline constexpr const char* NAME<R96> = "r96";

template <class T> inline constexpr bool IS_RECORD = std::is_class_v<T>;

// Whether the rows whose time depends on the data also run on other inputs than random ones.
template <class T> inline constexpr bool VARIED = std::is_same_v<T, int> || std::is_same_v<T, Long>;

// Calls a function template for the element of each size.
#define AT_EVERY_SIZE(rows, table) \
  (rows<Byte>(table), rows<int>(table), rows<Long>(table), rows<R12>(table), rows<R16>(table), rows<R96>(table))

struct KeyOf {
  template <class T>
  ANYWHERE auto operator()(const T& x) const {
    if constexpr (IS_RECORD<T>) return x.fields[0];
    else return x;
  }
};

template <class T> using Key = decltype(KeyOf{}(T{}));

// The key is the highest of the bits, so it keeps their order. The tag tells records of one key apart.
template <class T>
ANYWHERE T elementOf(Long bits, Long tag) {
  if constexpr (IS_RECORD<T>) {
    T record;
    record.fields[0] = elementOf<Key<T>>(bits, tag);
    for (int i = 1; i < int(sizeof(T) / sizeof(Key<T>)); i++) record.fields[i] = Key<T>(tag + i);
    return record;
  } else if constexpr (std::is_same_v<T, float>) {
    return float(bits >> 40) * 0x1p-23f;
  } else {
    return T(bits >> (64 - 8 * sizeof(T)));
  }
}

template <class T>
ANYWHERE Bits hashOf(const T& x) {
  if constexpr (IS_RECORD<T>) {
    Bits hash = 0;
    for (auto field : x.fields) hash = hash * 31 + Bits(field);
    return hash;
  } else if constexpr (std::is_same_v<T, float>) {
    return Bits(cuda::std::bit_cast<int>(x));
  } else {
    return Bits(x);
  }
}

// The libraries know these two, and choose their tuned forms by them.
template <class T> using Plus = cuda::std::plus<T>;
template <class T> using Less = cuda::std::less<T>;

struct IsNegative {
  template <class T>
  ANYWHERE bool operator()(const T& x) const { return KeyOf{}(x) < 0; }
};

struct IsNotNegative {
  ANYWHERE bool operator()(int x) const { return x >= 0; }
};

struct Twice {
  template <class T>
  ANYWHERE T operator()(const T& x) const { return T(x + x); }
};

// The inputs. Shape.java, Overlap.java and Inputs.java say what each is for.
#pragma once

#include <string>
#include <vector>

#include "memory.cuh"

enum class Shape {
  RANDOM, OTHER, SORTED, DESCENDING, SKEWED, NOT_NEGATIVE, LAST_NEGATIVE, HALVES, SHORT_RUNS, RUNS, LONG_RUNS
};

enum class Overlap { RANDOM, SKEWED, DISJOINT };

// An input, with the end of its case's name.
template <class Kind>
struct Variant {
  Kind kind;
  std::string suffix;
};

template <class T>
std::vector<Variant<Shape>> shapes() {
  if (!VARIED<T>) return {{Shape::RANDOM, ""}};
  return {{Shape::RANDOM, ""}, {Shape::SORTED, "/sorted"}, {Shape::SKEWED, "/skewed"}};
}

template <class T>
std::vector<Variant<Overlap>> overlaps() {
  if (!VARIED<T>) return {{Overlap::RANDOM, ""}};
  return {{Overlap::RANDOM, ""}, {Overlap::SKEWED, "/skewed"}, {Overlap::DISJOINT, "/disjoint"}};
}

struct Inputs {
  const int log2count;
  const int n = 1 << log2count;

  template <class T> Buffer<T> input(Shape shape = Shape::RANDOM) const;
  template <class T> Buffer<T> left(Overlap overlap) const { return side<T>(overlap, false); }
  template <class T> Buffer<T> right(Overlap overlap) const { return side<T>(overlap, true); }
  template <class T> Buffer<T> side(Overlap overlap, bool isRight) const;
  Buffer<int> permutation() const;
  Buffer<int> offsets(int mean) const;
};

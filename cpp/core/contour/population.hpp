// Particles, stored so that a vector loop runs across them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>
#include <xsimd/xsimd.hpp>

#include "core/contour/lineage.hpp"

namespace shapewalk {

using Floats = xsimd::batch<float>;

// One point of each particle in a batch, with the arithmetic of complex numbers.
struct Points {
  Floats x, y;

  Points operator+(Points other) const { return {x + other.x, y + other.y}; }
  Points operator-(Points other) const { return {x - other.x, y - other.y}; }
  Points operator*(Floats factor) const { return {x * factor, y * factor}; }
  Points operator*(Points other) const {
    return {x * other.x - y * other.y, x * other.y + y * other.x};
  }
  Points operator/(Points other) const {
    return *this * Points{other.x, -other.y} * (1.f / other.squared_length());
  }
  // Never quite 0, so that it can divide.
  Floats squared_length() const { return x * x + y * y + 1e-12f; }
};

// A value for each particle, and some spare ones that fill the last batch.
using Row = std::vector<float>;

// Resampling copies no landmark. One is right for the present particles only after `catch_up`,
// so that those which no step reads for a while cost nothing.
struct Population {
  Population(size_t count, size_t landmarks)
      : count(count),
        padded((count + Floats::size - 1) / Floats::size * Floats::size),
        x(landmarks, Row(padded)),
        y(x),
        generations_(landmarks) {}

  Points at(int landmark, size_t first) const {
    return {Floats::load_unaligned(&x[landmark][first]),
            Floats::load_unaligned(&y[landmark][first])};
  }
  void set(int landmark, size_t first, Points points) {
    points.x.store_unaligned(&x[landmark][first]);
    points.y.store_unaligned(&y[landmark][first]);
  }

  // Call for a landmark that has just been placed.
  void mark_placed(int landmark) { generations_[landmark] = lineage.generation(); }
  void catch_up(int landmark) {
    if (generations_[landmark] == lineage.generation()) return;
    const Indices& ancestors = lineage.ancestors_in(generations_[landmark]);
    for (Row* row : {&x[landmark], &y[landmark]})
      inherit(*row, ancestors, spare_), row->swap(spare_);
    mark_placed(landmark);
  }

  size_t count, padded;
  std::vector<Row> x, y;
  Lineage lineage;

 private:
  std::vector<int> generations_;
  Row spare_;
};

inline void add_to(Row& row, size_t first, Floats values) {
  (Floats::load_unaligned(&row[first]) + values).store_unaligned(&row[first]);
}

// The whole number below each value, kept within 0 to `size` - 1 even for NaN.
inline xsimd::batch<int32_t> index_below(Floats value, int size) {
  const Floats inside = xsimd::select(value > 0.f, value, Floats(0.f));
  return xsimd::to_int(xsimd::min(inside, Floats(size - 1.f)));
}

}  // namespace shapewalk

// The imaging likelihood of eq. 7, one landmark's clusters at a time.
#pragma once

#include "core/contour/evidence.hpp"
#include "core/contour/population.hpp"
#include "core/contour/spans.hpp"

namespace shapewalk {

class Potentials {
 public:
  Potentials(const Structure& structure, const Evidence& evidence, float handedness);

  // Eq. 16: adds the log potentials of the clusters that landmark t completes. While a shape is
  // `growing`, a longer triangle only takes pixels from those still to come, so it gains by its
  // width alone. Otherwise the torso would swallow the legs.
  void add(const Population& particles, int t, bool growing, Row& sum);

  // Follows a resampling.
  void inherit(std::span<const int32_t> ancestors, Row& spare);
  // Call after landmarks of finished parts have moved.
  void forget_covers();

 private:
  // For each particle and row, the span that some earlier parts fill. `owner` says which of the
  // particles that existed then each present particle descends from.
  struct Cover {
    std::vector<int32_t> spans;
    Row owner;
  };
  using Histogram = std::array<Floats, 2 * kColourPlanes>;

  Triangles triangles(const Population& particles, int t, size_t first) const;
  const Cover& cover(const Population& particles, int index);
  Histogram histogram(const Population& particles, int t, size_t first) const;
  void add_regions(const Population& particles, int t, bool growing, Row& sum);
  void add_edges(const Population& particles, int t, Row& sum) const;
  void add_appearance(const Population& particles, int t, Row& sum) const;
  void add_size(const Population& particles, int t, Row& sum) const;
  void add_anchor(const Population& particles, int t, Row& sum) const;
  void add_own_cues(const Population& particles, int t, Row& sum) const;

  const Structure& structure_;
  const Evidence& evidence_;
  float handedness_;
  std::vector<Cover> covers_;
};

}  // namespace shapewalk

// Draws landmarks from the shape prior, and gives their density under it.
#pragma once

#include "core/contour/population.hpp"
#include "core/contour/shape_prior.hpp"

namespace shapewalk {

class Grower {
 public:
  // `handedness` is 1 for the shape as it was learned, and -1 for its mirror image.
  Grower(const ShapePrior& prior, float handedness) : prior_(prior), handedness_(handedness) {}

  // Eq. 15: draws landmark t of each particle.
  void grow(Population& particles, int t, uint64_t& seed) const;

  // Eq. 6: adds the log density of landmark t's deformation to `density`, and to `stretch` what
  // turns that into a density over the landmark's position.
  void add_log_density(const Population& particles, int t, Row& density, Row& stretch) const;

  // The inverse of growth: the (a, b) that put landmark t where it is.
  Points deformation(const Population& particles, int t, size_t first) const;

 private:
  using Ints = xsimd::batch<int32_t>;
  Ints bin_of(int t, int axis, Floats value) const;
  Ints second_table(const Population& particles, int t, size_t first, Floats a) const;
  Floats draw(int t, int axis, Ints table, Floats fraction) const;

  const ShapePrior& prior_;
  float handedness_;
};

}  // namespace shapewalk

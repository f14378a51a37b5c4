// A shape as a sequence of growth steps, with their probability tables (Zhang et al., §2.1).
#pragma once

#include <array>
#include <complex>
#include <vector>

namespace shapewalk {

constexpr int kBins = 16;  // Along each axis of a table
constexpr int kNone = -1;

// How one landmark grows from its parent edge. With d = edge[1] - edge[0] as a complex number, and
// a deformation (a, b), the landmark lies at
//   edge[0] + d * reference * a * exp(ib)                            at a joint (eq. 3),
//   edge[0] + d * (reference + a + ib) + shear * (apex - edge[0])    elsewhere (eq. 5).
// The second is the similarity case where `shear` is 0.
struct Growth {
  std::array<int, 2> edge;
  int apex;  // The parent triangle's third vertex
  bool is_joint;
  std::array<int, 2> angle_parents;  // Earlier joints that this one's angle depends on, or kNone
  std::complex<float> reference;
  float shear;
  std::array<float, 2> low, bin_width;  // Of the tables' axes, a and b
  // Rows of ShapePrior::cumulative. That of a is `table`; those of b follow it, one for each bin
  // of a or, at a joint, for each combination of the parent angles' bins.
  int table;
};

struct ShapePrior {
  std::vector<Growth> steps;  // One for each landmark; the first two, the root edge, are unused.
  std::vector<float> cumulative;  // Rows of kBins + 1, rising from 0 to 1
};

// The deformation (a, b) of each landmark of one unmirrored shape. Both are x, y pairs.
void measure_deformations(const ShapePrior& prior, const float* shape, float* deformations);

}  // namespace shapewalk

// What each particle's triangle covers: the sums of eqs. 11 and 12, and the histogram of eq. 13.
#pragma once

#include <vector>

#include "core/contour/evidence.hpp"
#include "core/contour/population.hpp"

namespace shapewalk {

// For each particle and row, the span that some finished parts fill.
class Cover {
 public:
  struct Span {
    int16_t left, right;
  };

  Cover(const Structure& structure, Population& particles, std::span<const int> triangles,
        int width, int height);

  const Span* rows_of(size_t particle) const { return &spans_[first_row_[particle]]; }
  void follow(const Indices& parents) { inherit(Indices(first_row_), parents, first_row_); }

 private:
  std::vector<Span> spans_;
  Indices first_row_;  // Particles with the same parts share their spans.
};

// Planes of row sums, any of which may be null.
struct Regions {
  const int32_t* own;
  const int32_t* shared;  // Counts only outside the cover, if there is one
  const Cover* cover;
};

// Rasterises triangle t of each particle once. Fills `sums` with its total of both regions, and
// `counts`, unless that is null, with its pixels of each colour.
void sum_triangles(const Structure& structure, const Evidence& evidence,
                   const Population& particles, int t, Regions regions, int32_t* sums,
                   ColourCounts* counts);

}  // namespace shapewalk

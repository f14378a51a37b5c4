// The border of a connected region of pixels, as a polygon with sub-pixel corners.
#pragma once

#include <complex>
#include <cstdint>
#include <vector>

namespace shapewalk {

using Polygon = std::vector<std::complex<float>>;

// Walks round the pixels whose `members` has `bit`, from `start`, the first of them in reading
// order. None may touch the picture's sides. Where the region meets the background, the border
// follows the zero crossing of `field`; elsewhere it is smoothed, and overlaps its neighbour a
// little so that no crack opens between them.
Polygon border_of(const uint16_t* members, uint16_t bit, const float* field, int width, int start);

}  // namespace shapewalk

// The exact Euclidean distance to the nearest edge pixel, and that pixel's orientation.
#pragma once

#include <cstdint>

namespace shapewalk {

// The squares of distances within a picture of this side, and of the mark for "no edge", fit 31
// bits.
constexpr int kMaxFieldSide = 16384;

// All four arrays are height x width. With no edge at all, every distance is infinite. Returns
// false if the orientation of an edge pixel is not finite.
bool oriented_distance_transform(const uint8_t* edges, const float* orientation, int width,
                                 int height, float* distance, float* nearest_orientation);

}  // namespace shapewalk

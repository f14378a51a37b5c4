// Shares a foreground among an object's parts, so that the union of their polygons is the
// foreground.
#pragma once

#include <complex>
#include <span>
#include <vector>

#include "core/network/region_border.hpp"

namespace shapewalk {

constexpr int kMaxParts = 16;

// The pixels within `radius` of a segment belong to its part even where another part covers them.
struct Bone {
  std::complex<float> start, end;
  float radius;
  float least_pixels;  // A part that shows fewer than this is left out.
  float least_inside;  // With less of its core than this share in the foreground, it is kept whole.
};

// Logits of which part shows, `height` x `width` x `channels`, a channel for each bone. Pixel p of
// the foreground lies at `origin + p * step` among them.
struct PartLogits {
  const float* values;
  int width, height, channels;
  std::complex<float> origin;
  float step;
  float bone_pull;  // Taken off a part's logit for each foreground pixel of distance from its bone
};

// A polygon for each bone, empty where the part is left out. The foreground is where `field` is
// positive, less a rim of one pixel; pieces of it that touch no part are dropped.
std::vector<Polygon> part_polygons(const float* field, int width, int height,
                                   const PartLogits& logits, std::span<const Bone> bones);

}  // namespace shapewalk

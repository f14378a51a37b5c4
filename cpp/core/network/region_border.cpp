#include "core/network/region_border.hpp"

#include <algorithm>
#include <array>

namespace shapewalk {
namespace {

using Point = Polygon::value_type;

// How far from a pixel's centre toward the next an inner border runs. Smoothing and simplifying
// take back less than this.
constexpr float kOverlap = 0.8f;
constexpr float kTolerancePx = 0.25f;

// Douglas and Peucker: appends the points from `first` up to, but without, `last`.
void simplify(const Polygon& points, size_t first, size_t last, Polygon& kept) {
  const Point from = points[first], chord = points[last] - from;
  const float inverse = 1 / std::max(std::norm(chord), 1e-12f);
  float worst = kTolerancePx * kTolerancePx;
  size_t split = first;
  for (size_t k = first + 1; k < last; ++k) {
    const Point to = points[k] - from;
    const float along = (to.real() * chord.real() + to.imag() * chord.imag()) * inverse;
    const float error = std::norm(to - std::clamp(along, 0.f, 1.f) * chord);
    if (error > worst) worst = error, split = k;
  }
  if (split == first) return kept.push_back(from);
  simplify(points, first, split, kept);
  simplify(points, split, last, kept);
}

}  // namespace

Polygon border_of(const uint16_t* members, uint16_t bit, const float* field, int width, int start) {
  // Up, right, down, left. The walk goes clockwise, with the outside in direction `out`.
  const std::array<int, 4> offsets{-width, 1, width, -1};
  const std::array<Point, 4> directions{Point(0, -1), Point(1, 0), Point(0, 1), Point(-1, 0)};
  Polygon points;
  std::vector<bool> inner;
  Point centre(static_cast<float>(start % width), static_cast<float>(start / width));
  int at = start, out = 0;
  do {
    const float here = field[at], there = field[at + offsets[out]];
    const bool outer = here > 0 && there <= 0;
    const float crossing = outer ? std::clamp(here / (here - there), 0.1f, 0.9f) : kOverlap;
    points.push_back(centre + crossing * directions[out]);
    inner.push_back(!outer);
    const int ahead = (out + 1) % 4;
    if (!(members[at + offsets[ahead]] & bit)) {
      out = ahead;
      continue;
    }
    at += offsets[ahead], centre += directions[ahead];
    if (members[at + offsets[out]] & bit) {
      at += offsets[out], centre += directions[out];
      out = (out + 3) % 4;
    }
  } while (at != start || out != 0);

  const size_t count = points.size();
  Polygon smooth = points;
  for (size_t k = 0; k < count; ++k) {
    const Point before = points[k ? k - 1 : count - 1], after = points[k + 1 < count ? k + 1 : 0];
    if (inner[k]) smooth[k] = (before + points[k] + after) / 3.f;
  }
  smooth.push_back(smooth.front());
  // Pieces of bounded length keep the work linear, and leave at least a triangle.
  const size_t piece = std::min<size_t>(count / 3, 128);
  Polygon kept;
  for (size_t k = 0; k < count; k += piece) simplify(smooth, k, std::min(k + piece, count), kept);
  return kept;
}

}  // namespace shapewalk

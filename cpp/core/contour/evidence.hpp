// What a picture says about a shape, and which landmarks each cue reads (Zhang et al., §2.2).
#pragma once

#include <array>
#include <complex>
#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "core/contour/row_sums.hpp"
#include "core/contour/shape_prior.hpp"

namespace shapewalk {

constexpr float kRegionUnit = 1.f / 65536;  // Of the log potentials in a region plane
// A colour's count has 16 bits, which bounds the picture's area.
constexpr int kMaxCanvasPixels = 65535, kMaxCanvasSide = 320;

// The clusters that landmark t completes. Its triangle is its parent edge and itself.
struct Clusters {
  int part;
  float orientation;  // The sign of the triangle's area in the reference shape
  // The usual distances to the two ends of its parent edge, and the spreads of their logarithms
  std::array<float, 2> lengths, length_sds;
  int cover;               // Which of Structure::covers has counted some of its pixels, or kNone
  std::vector<int> edges;  // The other ends of its boundary edges
  std::vector<int> alike, unlike;  // Earlier triangles to compare colours with
};

struct Structure {
  ShapePrior prior;
  std::vector<Clusters> clusters;
  std::vector<std::vector<int>> covers;  // Sets of triangles

  std::array<int, 3> triangle(int t) const {
    return {prior.steps[t].edge[0], prior.steps[t].edge[1], t};
  }
};

// Writes a log potential for each of `count` triangles, given as x, y three times.
using OwnCue = std::function<void(const float* triangles, size_t count, int part, float* out)>;

// An estimate of where one landmark lies. An infinite spread says nothing.
struct Anchor {
  float x, y, sd_x, sd_y;
};

struct Evidence {
  const RowSums& planes;
  float scale;                   // Pixels to a unit of Clusters::lengths; 0 if unknown
  int foreground;                // The plane that the union of all triangles sums, or kNone
  std::span<const int> by_part;  // The plane that each part's own triangles sum, or kNone
  std::span<const ColourCounts> colours;  // From colour_row_sums, or none
  float colour_sharpness;                 // 1 / sigma squared, eq. 13
  const float* edges;                     // The vector u of eq. 8 at each pixel, or null
  float edge_sharpness;                   // 1 / sigma squared, eq. 9
  std::span<const Anchor> anchors;        // One for each landmark, or none
  // Users' cues see the point p at `origin + p * step`.
  std::span<const OwnCue> own_cues;
  std::complex<float> origin;
  float step;
};

}  // namespace shapewalk

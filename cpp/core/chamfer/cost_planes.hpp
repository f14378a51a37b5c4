// Eq. 2 of Dimitrijevic et al. (2006), tabulated at each pixel for each orientation that a
// silhouette's point may have. A chamfer cost is then a sum of bytes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>

namespace shapewalk {

// Long loops call this now and then. It throws to stop them.
using Poll = std::function<void()>;

constexpr int kFullCost = 255;   // The byte that stands for a cost of 1.
constexpr int kCell = 4;         // Bounds cover squares of this many positions a side.
constexpr int kStripCells = 64;  // Bounds are summed this many at a time, on every processor.

struct OrientedPoint {
  int32_t x, y, bin;
  int32_t table = 0;  // Which of a ShapeTree's tables, if it has any, converts this point's cost.
};

struct CostFormula {
  float scale;               // k
  float orientation_weight;  // K
  float cutoff;              // Tukey's c
};

// What stands for the costs in a cell of positions. The least is a bound. The mean is only an
// estimate, but unlike the least it tells an outline from dense texture.
enum class Pooling { kLeast, kMean };

struct PlaneLayout {
  int width, height, bins;
  int margin;  // How far off the picture a point may fall.

  // The planes lie one under another as one tall picture. A margin serves both its neighbours.
  ptrdiff_t stride() const { return whole_cells(width) + whole_cells(margin); }
  ptrdiff_t plane_rows() const { return whole_cells(height) + whole_cells(margin); }
  // Above the first plane there is also room for a strip of bounds that starts in the margin.
  ptrdiff_t top() const {
    return whole_cells(margin) + kCell * (2 + kStripCells * kCell / stride());
  }
  ptrdiff_t rows() const { return top() + bins * plane_rows(); }
  static ptrdiff_t whole_cells(ptrdiff_t pixels) { return (pixels + kCell - 1) / kCell * kCell; }
  bool operator==(const PlaneLayout&) const = default;
};

class CostPlanes {
 public:
  // Points off the picture cost `outside`. With a margin, the planes are also pooled into bounds.
  CostPlanes(const float* distance, const float* orientation, PlaneLayout layout,
             CostFormula formula, uint8_t outside, Pooling pooling);

  const PlaneLayout& layout() const { return layout_; }

  // costs()[offset(point) + y * stride + x] is what the point costs when moved by (x, y).
  const uint8_t* costs() const { return costs_.get(); }
  ptrdiff_t offset(OrientedPoint point) const { return row(point) * layout_.stride() + point.x; }

  // bounds()[bound_offset(point) + row * stride / kCell + column] pools what the point
  // costs when moved to each position in that cell. Points in one 2 x 2 block share their bounds.
  const uint8_t* bounds() const { return bounds_.get(); }
  ptrdiff_t bound_offset(OrientedPoint point) const {
    const ptrdiff_t y = row(point), phase = (y & 2) + ((point.x & 2) >> 1);
    return phase * phase_size() + (y >> 2) * (layout_.stride() / kCell) + (point.x >> 2);
  }

  // Eq. 1 with the origin at each of `columns` x `rows` positions, at which all points must fit.
  void cost_map(std::span<const OrientedPoint> points, int columns, int rows, float* map,
                const Poll& poll) const;

 private:
  ptrdiff_t row(OrientedPoint point) const {
    return layout_.top() + point.bin * layout_.plane_rows() + point.y;
  }
  ptrdiff_t phase_size() const { return layout_.rows() * layout_.stride() / (kCell * kCell); }
  void tabulate(const float* distance, const float* orientation, CostFormula formula);
  void fill_margins(uint8_t outside);
  void pool(Pooling pooling);

  PlaneLayout layout_;
  std::unique_ptr<uint8_t[]> costs_, bounds_;
};

}  // namespace shapewalk

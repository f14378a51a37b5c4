// Lower bounds on a template's cost in each cell of positions, a strip of cells at a time.
#pragma once

#include <span>
#include <vector>

#include "core/chamfer/shape_tree.hpp"

namespace shapewalk {

// Cells are numbered row by row, margins included, so that a strip may run on into the next row.
class ShapeBounds {
 public:
  // Only the silhouettes within `side` of the middle one count.
  ShapeBounds(const ShapeTree& tree, std::span<const CostPlanes* const> frames, int side);

  void select(int shape);

  // Fills sums[kStripCells] with bounds on the summed cost of all the selected shape's points, and
  // returns the least.
  int strip(int index, uint16_t* sums);

 private:
  struct Silhouette {
    std::vector<Tap> taps;
    std::vector<uint16_t> sums;  // Of the strips from -lead_, where `summed_for` names this shape.
    std::vector<int> summed_for;
  };

  void add_least_nearby(int silhouette, int index, uint16_t* sums);

  const ShapeTree& tree_;
  std::span<const CostPlanes* const> frames_;
  std::vector<Silhouette> silhouettes_;
  int side_, row_cells_, lead_, shape_ = -1;
};

}  // namespace shapewalk

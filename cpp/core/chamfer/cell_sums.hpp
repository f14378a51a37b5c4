// The exact costs that a search falls back on where its bounds leave a cell open.
#pragma once

#include <algorithm>
#include <vector>

#include "core/chamfer/plane_sums.hpp"
#include "core/chamfer/shape_tree.hpp"

namespace shapewalk {

// One silhouette's exact sums over a cell and `area` pixels around it.
struct CellSums {
  using ShortWords = xsimd::make_sized_batch_t<uint16_t, 8>;
  static constexpr int kShortRun = 2 * ShortWords::size;

  void fill(const CostPlanes& planes, const ShapeTree& tree, int shape, int silhouette,
            Pixels corner) {
    area = silhouette == tree.silhouettes() / 2 ? 0 : tree.shapes()[shape].area;
    const int side = kCell + 2 * area;
    pitch = (side + kShortRun - 1) / kShortRun * kShortRun;
    sums.resize(static_cast<size_t>(pitch) * (side + kCell));
    tree.fill_taps(shape, silhouette, [&](auto point) { return planes.offset(point); }, taps);
    const ptrdiff_t stride = planes.layout().stride();
    const uint8_t* first = planes.costs() + (corner.y - area) * stride + corner.x - area;
    for (int y = 0; y < side; y += kCell) {
      for (int x = 0; x < side; x += kShortRun) {
        uint16_t* to = &sums[y * pitch + x];
        sum_runs<ShortWords, kCell>(first + y * stride + x, taps, stride, to, pitch);
      }
    }
  }

  int at(int x, int y) const { return sums[(y + area) * pitch + x + area]; }

  // Eq. 4 for the position (x, y) within the cell.
  int least_around(int x, int y) const {
    uint16_t least = 0xffff;
    for (int row = y; row <= y + 2 * area; ++row) {
      for (int column = x; column <= x + 2 * area; ++column) {
        least = std::min(least, sums[row * pitch + column]);
      }
    }
    return least;
  }

  Pixels place_of_least(int x, int y) const {
    const int least = least_around(x, y);
    for (int row = y;; ++row) {
      for (int column = x; column <= x + 2 * area; ++column) {
        if (sums[row * pitch + column] == least) return {column - area, row - area};
      }
    }
  }

  std::vector<Tap> taps;
  std::vector<uint16_t> sums;
  int area = 0, pitch = 0;
};

}  // namespace shapewalk

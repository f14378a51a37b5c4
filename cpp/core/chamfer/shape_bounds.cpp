#include "core/chamfer/shape_bounds.hpp"

#include <algorithm>

#include "core/chamfer/plane_sums.hpp"

namespace shapewalk {
namespace {

using Words = xsimd::batch<uint16_t>;
constexpr int kRun = 2 * Words::size;

int cells_reached(int area) { return (area + kCell - 1) / kCell; }

void sum_strip(const uint8_t* bounds, std::span<const Tap> taps, uint16_t* sums) {
  sum_runs<Words, kStripCells / kRun>(bounds, taps, kRun, sums, kRun);
}

}  // namespace

ShapeBounds::ShapeBounds(const ShapeTree& tree, std::span<const CostPlanes* const> frames, int side)
    : tree_(tree), frames_(frames), silhouettes_(frames.size()), side_(side) {
  const PlaneLayout& layout = frames[0]->layout();
  row_cells_ = static_cast<int>(layout.stride() / kCell);
  const int reach = cells_reached(std::ranges::max_element(tree.shapes(), {}, &Shape::area)->area);
  lead_ = reach * (row_cells_ + 1) / kStripCells + 1;
  const size_t strips = 2 * lead_ + 2 + layout.plane_rows() / kCell * row_cells_ / kStripCells;
  const int middle = tree.silhouettes() / 2;
  for (int index = middle - side; index <= middle + side; ++index) {
    if (index == middle) continue;
    silhouettes_[index].sums.resize(strips * kStripCells);
    silhouettes_[index].summed_for.resize(strips, -1);
  }
}

void ShapeBounds::select(int shape) {
  shape_ = shape;
  const int middle = tree_.silhouettes() / 2;
  for (int index = middle - side_; index <= middle + side_; ++index) {
    const auto locate = [planes = frames_[0]](auto point) { return planes->bound_offset(point); };
    tree_.fill_taps(shape, index, locate, silhouettes_[index].taps);
  }
}

int ShapeBounds::strip(int index, uint16_t* sums) {
  const int middle = tree_.silhouettes() / 2;
  sum_strip(frames_[middle]->bounds() + index * kStripCells, silhouettes_[middle].taps, sums);
  for (int silhouette = middle - side_; silhouette <= middle + side_; ++silhouette) {
    if (silhouette != middle) add_least_nearby(silhouette, index, sums);
  }
  uint16_t least = 0xffff;
  for (int cell = 0; cell < kStripCells; ++cell) least = std::min(least, sums[cell]);
  return least;
}

// Eq. 4 on the bounds. The sum saturates, which leaves it a lower bound.
void ShapeBounds::add_least_nearby(int silhouette, int index, uint16_t* sums) {
  auto& [taps, own_sums, summed_for] = silhouettes_[silhouette];
  const int reach = cells_reached(tree_.shapes()[shape_].area);
  const int first = (index + lead_) * kStripCells, span = reach * (row_cells_ + 1);
  for (int near = (first - span) / kStripCells;
       near <= (first + span + kStripCells - 1) / kStripCells; ++near) {
    if (summed_for[near] == shape_) continue;
    summed_for[near] = shape_;
    const uint8_t* bounds = frames_[silhouette]->bounds() + (near - lead_) * kStripCells;
    sum_strip(bounds, taps, &own_sums[near * kStripCells]);
  }
  for (int cell = 0; cell < kStripCells; cell += Words::size) {
    Words least(uint16_t{0xffff});
    for (int dy = -reach; dy <= reach; ++dy) {
      const uint16_t* row = &own_sums[first + cell + dy * row_cells_];
      for (int dx = -reach; dx <= reach; ++dx) {
        least = xsimd::min(least, Words::load_unaligned(row + dx));
      }
    }
    xsimd::sadd(least, Words::load_unaligned(sums + cell)).store_unaligned(sums + cell);
  }
}

}  // namespace shapewalk

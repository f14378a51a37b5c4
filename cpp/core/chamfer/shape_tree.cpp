#include "core/chamfer/shape_tree.hpp"

#include <algorithm>
#include <cstdlib>
#include <iterator>
#include <numeric>
#include <tuple>

namespace shapewalk {
namespace {

constexpr int kAlikePx = 2;  // A point lies along an outline within this, and within one bin.

// For each pixel about the centre, a bit for each orientation that lies along one outline.
class Stencil {
 public:
  Stencil(int reach, int bins) : reach_(reach), side_(2 * reach + 1), bins_(bins) {}

  void draw(std::span<const OrientedPoint> points) {
    bits_.assign(static_cast<size_t>(side_) * side_, 0);
    for (const auto [x, y, bin, table] : points) {
      const uint32_t alike = 1u << bin | 1u << (bin + 1) % bins_ | 1u << (bin + bins_ - 1) % bins_;
      for (int dy = -kAlikePx; dy <= kAlikePx; ++dy) {
        for (int dx = -kAlikePx; dx <= kAlikePx; ++dx) bits_[at(x + dx, y + dy)] |= alike;
      }
    }
  }

  bool covers(std::span<const OrientedPoint> points, float share) const {
    int misses_left = static_cast<int>((1 - share) * static_cast<float>(points.size()));
    for (const auto [x, y, bin, table] : points) {
      misses_left -= !(bits_[at(x, y)] >> bin & 1);
      if (misses_left < 0) return false;
    }
    return true;
  }

 private:
  size_t at(int x, int y) const { return static_cast<size_t>(y + reach_) * side_ + x + reach_; }

  int reach_, side_, bins_;
  std::vector<uint32_t> bits_;
};

// Points that read the same bounds compare equal.
bool reads_earlier_bounds(OrientedPoint a, OrientedPoint b) {
  return std::tuple(a.bin, a.y >> 1, a.x >> 1, a.table) <
         std::tuple(b.bin, b.y >> 1, b.x >> 1, b.table);
}

}  // namespace

ShapeTree::ShapeTree(std::vector<Shape> shapes, std::vector<CostTable> tables, int silhouettes,
                     int bins, float likeness, const Poll& poll)
    : shapes_(std::move(shapes)),
      tables_(std::move(tables)),
      silhouettes_(silhouettes),
      bins_(bins) {
  for (Shape& shape : shapes_) {
    const ptrdiff_t count = std::ssize(shape.points) / silhouettes;
    for (auto first = shape.points.begin(); first != shape.points.end(); first += count) {
      std::sort(first, first + count, reads_earlier_bounds);
    }
    for (const OrientedPoint point : shape.points) {
      const int reach = std::max(std::abs(point.x), std::abs(point.y));
      margin_ = std::max(margin_, reach + shape.area + 2 * kCell);
    }
  }
  Stencil stencil(margin_, bins);
  std::vector<int> waiting(shapes_.size());
  std::iota(waiting.begin(), waiting.end(), 0);
  while (!waiting.empty()) {
    poll();
    const int leader = waiting.front();
    stencil.draw(silhouette(leader, silhouettes / 2));
    std::vector<Member>& group = groups_.emplace_back();
    std::erase_if(waiting, [&](int shape) {
      const bool joins =
          shape == leader || (shapes_[shape].area == shapes_[leader].area &&
                              stencil.covers(silhouette(shape, silhouettes / 2), likeness));
      if (joins) group.push_back({shape, unshared(leader, shape)});
      return joins;
    });
  }
}

int ShapeTree::unshared(int leader, int shape) const {
  std::vector<OrientedPoint> only_leaders;
  for (int index = 0; index < silhouettes_; ++index) {
    std::ranges::set_difference(silhouette(leader, index), silhouette(shape, index),
                                std::back_inserter(only_leaders), reads_earlier_bounds);
  }
  return static_cast<int>(only_leaders.size());
}

}  // namespace shapewalk

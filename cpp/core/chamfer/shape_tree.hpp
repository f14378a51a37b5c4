// Templates in groups of look-alikes, so that a search can pass over a group where its leader
// fails.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "core/chamfer/cost_planes.hpp"
#include "core/chamfer/plane_sums.hpp"

namespace shapewalk {

struct Pixels {
  int32_t x, y;
};

struct Shape {
  std::vector<OrientedPoint> points;  // Each silhouette's in turn, about the template's centre.
  int area;         // How far a silhouette other than the middle one may shift: eq. 4.
  Pixels suppress;  // How near a better match must be to replace one of this shape: eq. 5.
};

struct Member {
  int shape;
  // How many of the leader's points have no twin here that reads the same bounds. This shape's
  // bound is no lower than the leader's less the full cost of that many points.
  int unshared;
};

class ShapeTree {
 public:
  // A shape joins a leader if `likeness` of its middle silhouette lies along the leader's. With
  // `tables`, which must not fall, a point costs what its table says: eq. 6.
  ShapeTree(std::vector<Shape> shapes, std::vector<CostTable> tables, int silhouettes, int bins,
            float likeness, const Poll& poll);

  const std::vector<Shape>& shapes() const { return shapes_; }
  const std::vector<std::vector<Member>>& groups() const { return groups_; }  // Leaders first.
  int silhouettes() const { return silhouettes_; }
  int bins() const { return bins_; }
  int margin() const { return margin_; }  // What cost planes need, to be searched for these shapes.

  std::span<const OrientedPoint> silhouette(int shape, int index) const {
    const size_t count = shapes_[shape].points.size() / silhouettes_;
    return std::span(shapes_[shape].points).subspan(index * count, count);
  }

  // A tap for each point of a silhouette, at the offset that `locate` gives it.
  template <class Locate>
  void fill_taps(int shape, int index, Locate locate, std::vector<Tap>& taps) const {
    const auto points = silhouette(shape, index);
    taps.resize(points.size());
    std::ranges::transform(points, taps.begin(), [&](OrientedPoint point) {
      return Tap{locate(point), tables_.empty() ? nullptr : &tables_[point.table]};
    });
  }

 private:
  int unshared(int leader, int shape) const;

  std::vector<Shape> shapes_;
  std::vector<CostTable> tables_;
  std::vector<std::vector<Member>> groups_;
  int silhouettes_, bins_, margin_ = 0;
};

}  // namespace shapewalk

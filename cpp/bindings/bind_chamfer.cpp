#include <pybind11/stl.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "bindings/arrays.hpp"
#include "bindings/signals.hpp"
#include "core/chamfer/distance_transform.hpp"
#include "core/chamfer/gradients.hpp"
#include "core/chamfer/shape_search.hpp"

namespace shapewalk {
namespace {

constexpr int kMaxBins = 32;
constexpr int kMaxReach =
    1024;  // Of a searched shape from its centre. Larger ones go up a pyramid.
constexpr int kMaxArea = 64;
constexpr int kMaxShortlist = 16;
constexpr int kMaxPoints = 256;  // In a searched silhouette: their costs add up in 16 bits.
constexpr int kMaxSilhouettes = 15;
constexpr ptrdiff_t kMaxPlaneBytes = ptrdiff_t{1} << 31;

bool between(double value, double low, double high) { return low <= value && value <= high; }

std::pair<int, int> field_size(const py::array& values, const py::array& orientation) {
  require_shape(values, {kAny, kAny}, "the field");
  require_shape(orientation, {values.shape(0), values.shape(1)}, "orientation");
  require(values.size() > 0 && std::max(values.shape(0), values.shape(1)) <= kMaxFieldSide,
          "the field is empty or too large");
  return {static_cast<int>(values.shape(1)), static_cast<int>(values.shape(0))};
}

std::vector<OrientedPoint> points_from(std::span<const int32_t> values, int low, Pixels high,
                                       int bins) {
  std::vector<OrientedPoint> points;
  bool fit = true;
  for (size_t at = 0; at < values.size(); at += 3) {
    const auto [x, y, bin, table] =
        points.emplace_back(OrientedPoint{values[at], values[at + 1], values[at + 2]});
    fit = fit && between(x, low, high.x) && between(y, low, high.y) && between(bin, 0, bins - 1);
  }
  require(fit, "points are out of range");
  return points;
}

py::tuple gradients(Array<uint8_t> image) {
  require_shape(image, {kAny, kAny, kAny}, "image");
  const py::ssize_t height = image.shape(0), width = image.shape(1), channels = image.shape(2);
  require(image.size() > 0 && std::max(width, height) <= 2 * kMaxFieldSide &&
              (channels == 1 || channels == 3),
          "image is empty, too large, or neither grey nor colour");
  Array<int16_t> gx({height, width}), gy({height, width});
  {
    py::gil_scoped_release released;
    steepest_gradients(image.data(), static_cast<int>(width), static_cast<int>(height),
                       static_cast<int>(channels), gx.mutable_data(), gy.mutable_data());
  }
  return py::make_tuple(gx, gy);
}

py::tuple transform(Array<uint8_t> edges, Array<float> orientation) {
  const auto [width, height] = field_size(edges, orientation);
  Array<float> distance({height, width}), nearest({height, width});
  bool finite;
  {
    py::gil_scoped_release released;
    finite = oriented_distance_transform(edges.data(), orientation.data(), width, height,
                                         distance.mutable_data(), nearest.mutable_data());
  }
  return py::make_tuple(distance, nearest, finite);
}

CostPlanes make_planes(Array<float> distance, Array<float> orientation, int bins, int margin,
                       std::array<float, 3> formula, float outside, bool mean_pooled) {
  const auto [width, height] = field_size(distance, orientation);
  require(between(bins, 1, kMaxBins) && between(margin, 0, 2 * kMaxReach) && between(outside, 0, 1),
          "bins, margin or outside is out of range");
  const PlaneLayout layout{width, height, bins, margin};
  require(layout.rows() * layout.stride() < kMaxPlaneBytes, "the field is too large to match on");
  py::gil_scoped_release released;
  return {distance.data(),
          orientation.data(),
          layout,
          {formula[0], formula[1], formula[2]},
          static_cast<uint8_t>(std::lround(outside * kFullCost)),
          mean_pooled ? Pooling::kMean : Pooling::kLeast};
}

Array<float> cost_map(const CostPlanes& planes, Array<int32_t> oriented) {
  require_shape(oriented, {kAny, 3}, "points");
  require(oriented.size() > 0, "points is empty");
  const auto [width, height, bins, margin] = planes.layout();
  const auto points = points_from(values_of(oriented), 0, {width - 1, height - 1}, bins);
  const int columns = width - std::ranges::max(points, {}, &OrientedPoint::x).x;
  const int rows = height - std::ranges::max(points, {}, &OrientedPoint::y).y;
  Array<float> map({rows, columns});
  {
    py::gil_scoped_release released;
    planes.cost_map(points, columns, rows, map.mutable_data(), signal_poll());
  }
  return map;
}

std::vector<CostTable> tables_from(const Array<uint8_t>& rows) {
  require_shape(rows, {kAny, kLevels}, "tables");
  std::vector<CostTable> tables(rows.shape(0));
  for (size_t k = 0; k < tables.size(); ++k) {
    auto& costs = tables[k].costs;
    for (size_t at = 0; at < costs.size(); ++at) costs[at] = rows.at(k, at % kLevels);
  }
  return tables;
}

// `table_of` names a row of `tables` for each point, and is not read if there is no row.
ShapeTree make_tree(Array<int32_t> points, Array<int32_t> areas, Array<int32_t> suppress,
                    Array<uint8_t> tables, Array<int32_t> table_of, int bins, float likeness) {
  require_shape(points, {kAny, kAny, kAny, 3}, "points");
  const py::ssize_t count = points.shape(0), silhouettes = points.shape(1);
  require_shape(areas, {count}, "areas");
  require_shape(suppress, {count, 2}, "suppress");
  require(points.size() > 0 && silhouettes <= kMaxSilhouettes && points.shape(2) <= kMaxPoints,
          "points is empty or too large");
  require(between(bins, 1, kMaxBins) && between(likeness, 0, 1),
          "bins or likeness is out of range");
  auto converters = tables_from(tables);
  if (tables.size()) require_shape(table_of, {count, silhouettes, points.shape(2)}, "table_of");
  std::vector<Shape> shapes;
  const size_t each = points.size() / count;
  for (py::ssize_t k = 0; k < count; ++k) {
    const Pixels reach{suppress.at(k, 0), suppress.at(k, 1)};
    require(between(areas.at(k), 0, kMaxArea) && reach.x >= 0 && reach.y >= 0,
            "areas or suppress is out of range");
    const auto values = values_of(points).subspan(k * each, each);
    shapes.push_back(
        {points_from(values, -kMaxReach, {kMaxReach, kMaxReach}, bins), areas.at(k), reach});
    if (converters.empty()) continue;
    const int32_t* table = table_of.data(k);
    for (OrientedPoint& point : shapes.back().points) {
      point.table = *table++;
      require(between(point.table, 0, tables.shape(0) - 1), "a point names a missing table");
    }
  }
  py::gil_scoped_release released;
  return {std::move(shapes), std::move(converters), static_cast<int>(silhouettes), bins,
          likeness,          signal_poll()};
}

py::tuple search(const ShapeTree& tree, py::tuple planes, std::array<int, 4> region, float max_cost,
                 int max_matches, std::tuple<float, int, float, int, bool> shortcuts) {
  const auto [group_slack, strips_per_member, bound_share, shapes_per_cell, middle_first] =
      shortcuts;
  require(std::ssize(planes) == tree.silhouettes(), "each silhouette needs its planes");
  std::vector<const CostPlanes*> frames;
  for (const py::handle frame : planes) frames.push_back(&frame.cast<const CostPlanes&>());
  const PlaneLayout& layout = frames[0]->layout();
  require(std::ranges::all_of(frames, [&](auto frame) { return frame->layout() == layout; }) &&
              layout.bins == tree.bins() && layout.margin >= tree.margin(),
          "the planes do not suit these shapes");
  const auto [left, top, right, bottom] = region;
  require(0 <= left && left < right && right <= layout.width && 0 <= top && top < bottom &&
              bottom <= layout.height,
          "region is empty or off the picture");
  require(between(max_cost, 0, 1) && between(group_slack, 0, 1) && between(bound_share, 0, 2),
          "a cost or share is out of range");
  require(between(shapes_per_cell, 0, kMaxShortlist) && strips_per_member >= 0,
          "a count is out of range");
  std::vector<ShapeMatch> matches;
  {
    py::gil_scoped_release released;
    const Shortcuts taken{group_slack, strips_per_member, bound_share, shapes_per_cell,
                          middle_first};
    matches = search_shapes(tree, frames, {left, top, right, bottom, max_cost, max_matches, taken},
                            signal_poll());
  }
  const py::ssize_t count = std::ssize(matches);
  Array<int32_t> shapes(count), places({count, std::ssize(frames), py::ssize_t{2}});
  Array<float> costs(count);
  for (py::ssize_t k = 0; k < count; ++k) {
    shapes.mutable_at(k) = matches[k].shape;
    costs.mutable_at(k) = matches[k].cost;
    for (int index = 0; index < tree.silhouettes(); ++index) {
      places.mutable_at(k, index, 0) = matches[k].places[index].x;
      places.mutable_at(k, index, 1) = matches[k].places[index].y;
    }
  }
  return py::make_tuple(shapes, costs, places);
}

}  // namespace

void bind_chamfer(py::module_ module) {
  module.attr("LEVELS") = kLevels;
  module.def("steepest_gradients", &gradients);
  module.def("oriented_distance_transform", &transform);
  py::class_<CostPlanes>(module, "CostPlanes", py::module_local())
      .def(py::init(&make_planes))
      .def("cost_map", &cost_map);
  py::class_<ShapeTree>(module, "ShapeTree", py::module_local())
      .def(py::init(&make_tree))
      .def_property_readonly("margin", &ShapeTree::margin)
      .def_property_readonly("groups", [](const ShapeTree& tree) { return tree.groups().size(); })
      .def("search", &search);
}

}  // namespace shapewalk

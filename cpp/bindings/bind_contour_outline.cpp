#include <pybind11/stl.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "bindings/arrays.hpp"
#include "core/network/matting.hpp"
#include "core/network/part_regions.hpp"

namespace shapewalk {
namespace {

void require_picture(const py::array& array, py::ssize_t least_side, const char* name) {
  require(std::min(array.shape(0), array.shape(1)) >= least_side && array.size() < (1 << 28),
          std::string(name) + " is too small or too large");
}

bool ordinary(float value) { return std::abs(value) < 1e7f; }

Array<float> sharpen(Array<float> log_odds, Array<uint8_t> image,
                     std::optional<Array<uint8_t>> plate, int radius, float sure, float local_gain,
                     float plate_gain, float noise) {
  require_shape(log_odds, {kAny, kAny}, "log_odds");
  require_picture(log_odds, 1, "log_odds");
  const py::ssize_t height = log_odds.shape(0), width = log_odds.shape(1);
  require_shape(image, {height, width, 3}, "image");
  if (plate) require_shape(*plate, {height, width, 4}, "plate");
  require(radius >= 0 && radius <= 16, "radius is out of range");
  Array<float> sharp({height, width}, log_odds.data());
  float* into = sharp.mutable_data();
  {
    py::gil_scoped_release released;
    sharpen_foreground(image.data(), plate ? plate->data() : nullptr, width, height,
                       {radius, sure, local_gain, plate_gain, noise}, into);
  }
  return sharp;
}

// Every polygon's points in one array, and where each polygon ends in it.
py::tuple trace(Array<float> field, Array<float> logits, float origin_x, float origin_y, float step,
                float bone_pull, Array<float> bone_rows) {
  require_shape(field, {kAny, kAny}, "field");
  require_picture(field, 3, "field");
  require_shape(logits, {kAny, kAny, kAny}, "logits");
  require_picture(logits, 2, "logits");
  require_shape(bone_rows, {logits.shape(2), 7}, "bones");
  require(bone_rows.shape(0) >= 1 && bone_rows.shape(0) <= kMaxParts, "bones has too many rows");
  require(std::ranges::all_of(values_of(bone_rows), ordinary) && ordinary(origin_x) &&
              ordinary(origin_y) && ordinary(step) && step > 0,
          "bones and their place among the logits must be finite");
  std::vector<Bone> bones;
  for (py::ssize_t p = 0; p < bone_rows.shape(0); ++p) {
    const float* row = bone_rows.data(p);
    bones.push_back({{row[0], row[1]}, {row[2], row[3]}, row[4], row[5], row[6]});
  }
  const auto side = [](const py::array& array, int axis) { return int(array.shape(axis)); };
  const PartLogits scores{logits.data(),   side(logits, 1),      side(logits, 0),
                          side(logits, 2), {origin_x, origin_y}, step,
                          bone_pull};
  std::vector<Polygon> polygons;
  {
    py::gil_scoped_release released;
    polygons = part_polygons(field.data(), side(field, 1), side(field, 0), scores, bones);
  }
  Polygon all;
  std::vector<size_t> ends;
  for (const Polygon& polygon : polygons) {
    all.insert(all.end(), polygon.begin(), polygon.end());
    ends.push_back(all.size());
  }
  const auto* points = reinterpret_cast<const float*>(all.data());
  return py::make_tuple(Array<float>({py::ssize_t(all.size()), py::ssize_t{2}}, points), ends);
}

}  // namespace

void bind_contour_outline(py::module_ module) {
  module.def("sharpen_foreground", &sharpen);
  module.def("part_polygons", &trace);
}

}  // namespace shapewalk

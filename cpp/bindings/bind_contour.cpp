#include "bindings/arrays.hpp"
#include "core/contour/resampling.hpp"
#include "core/contour/row_sums.hpp"

namespace shapewalk {
namespace {

py::object resample(Array<double> weights, int64_t size, uint64_t seed) {
  require_shape(weights, {kAny}, "weights");
  require(weights.size() <= kMaxDraws && size >= 0 && size <= kMaxDraws, "too many particles");
  Array<int64_t> drawn(size);
  const std::span<int64_t> into(drawn.mutable_data(), size);
  bool done;
  {
    py::gil_scoped_release released;
    done = stratified_resample(values_of(weights), seed, into);
  }
  return done ? py::object(drawn) : py::none();
}

RowSums mask_table(Array<uint8_t> mask) {
  require_shape(mask, {kAny, kAny}, "mask");
  require(mask.size() > 0 && mask.size() < (1 << 29), "mask is empty or too large");
  py::gil_scoped_release released;
  RowSums table(static_cast<int>(mask.shape(1)), static_cast<int>(mask.shape(0)), 1);
  table.set_mask(0, mask.data());
  return table;
}

py::object count(const RowSums& table, Array<double> triangles) {
  require_shape(triangles, {kAny, 3, 2}, "triangles");
  Array<int64_t> counts({triangles.shape(0), py::ssize_t{2}});
  int64_t* into = counts.mutable_data();
  bool done;
  {
    py::gil_scoped_release released;
    done = count_pixels(table, values_of(triangles), into);
  }
  return done ? py::object(counts) : py::none();
}

}  // namespace

void bind_contour_outline(py::module_ module);
void bind_contour_sweep(py::module_ module);

void bind_contour(py::module_ module) {
  bind_contour_outline(module);
  bind_contour_sweep(module);
  module.attr("MAX_DRAWS") = kMaxDraws;
  module.attr("MAX_COORDINATE") = kMaxCoordinate;
  module.def("stratified_resample", &resample);
  py::class_<RowSums>(module, "MaskSums", py::module_local())
      .def(py::init(&mask_table))
      .def("count", &count);
}

}  // namespace shapewalk

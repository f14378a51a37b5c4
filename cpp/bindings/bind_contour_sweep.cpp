#include <pybind11/complex.h>
#include <pybind11/stl.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "bindings/arrays.hpp"
#include "bindings/signals.hpp"
#include "core/contour/compass.hpp"
#include "core/contour/sweep.hpp"

namespace shapewalk {
namespace {

// As cue.pxd declares it.
using CompiledCue = void (*)(const float*, py::ssize_t, int, float*, void*);
constexpr const char* kCueCapsule = "shapewalk.cue";

bool within(int index, int low, int end) { return index >= low && index < end; }

bool all_finite(const Array<float>& array) {
  return std::ranges::all_of(values_of(array), [](float value) { return std::isfinite(value); });
}

template <class T>
Array<T> array_of(std::vector<T>&& values, std::vector<py::ssize_t> shape) {
  auto* kept = new std::vector<T>(std::move(values));
  const py::capsule owner(kept, [](void* held) { delete static_cast<std::vector<T>*>(held); });
  return Array<T>(std::move(shape), kept->data(), owner);
}

bool all_within(std::span<const int> indices, int low, int end) {
  return std::ranges::all_of(indices, [=](int index) { return within(index, low, end); });
}

void check_growth(const Growth& step, int t, py::ssize_t tables) {
  require(all_within(step.edge, 0, t) && within(step.apex, 0, t),
          "a landmark grows from a later one");
  int conditions = step.is_joint ? 1 : kBins;
  for (const int parent : step.angle_parents) {
    require(parent == kNone || within(parent, 2, t), "an angle depends on a later one");
    if (step.is_joint && parent != kNone) conditions *= kBins;
  }
  require(step.table >= 0 && step.table < tables - conditions, "a table is missing");
}

// The first two of `steps`, for the root edge, are not read.
Structure make_structure(std::vector<Growth> steps, std::vector<Clusters> clusters,
                         Array<float> cumulative, std::vector<std::vector<int>> covers) {
  require(steps.size() >= 3 && steps.size() <= kMaxLandmarks && clusters.size() == steps.size(),
          "too few or too many landmarks");
  const int landmarks = static_cast<int>(steps.size());
  require_shape(cumulative, {kAny, kBins + 1}, "tables");
  require(all_finite(cumulative), "the model holds NaN or infinity");
  require(covers.size() <= kMaxCovers && cumulative.size() < (1 << 28), "the model is too large");
  for (const auto& cover : covers) {
    require(all_within(cover, 2, landmarks), "a cover names a missing triangle");
  }
  for (int t = 0; t < landmarks; ++t) {
    const Clusters& own = clusters[t];
    if (t >= 2) check_growth(steps[t], t, cumulative.shape(0));
    require(own.part >= 0 && within(own.cover, kNone, int(covers.size())), "a part is missing");
    require(own.cover == kNone || all_within(covers[own.cover], 2, t),
            "a part overlaps a later one");
    require(all_within(own.edges, 0, t), "an edge is out of order");
    require(all_within(own.alike, 2, t) && all_within(own.unlike, 2, t), "a pair is out of order");
  }
  const auto tables = values_of(cumulative);
  return {
      {std::move(steps), {tables.begin(), tables.end()}}, std::move(clusters), std::move(covers)};
}

Array<float> deformations(const Structure& structure, Array<float> shapes) {
  const py::ssize_t landmarks = structure.clusters.size();
  require_shape(shapes, {kAny, landmarks, 2}, "shapes");
  Array<float> result({shapes.shape(0), landmarks, py::ssize_t{2}});
  for (py::ssize_t k = 0; k < shapes.shape(0); ++k) {
    measure_deformations(structure.prior, shapes.data(k), result.mutable_data(k));
  }
  return result;
}

// The caller keeps `cue` alive.
OwnCue own_cue(py::handle cue) {
  if (PyCapsule_IsValid(cue.ptr(), kCueCapsule)) {
    const auto function =
        reinterpret_cast<CompiledCue>(PyCapsule_GetPointer(cue.ptr(), kCueCapsule));
    return [function, data = PyCapsule_GetContext(cue.ptr())](const float* triangles, size_t count,
                                                              int part, float* out) {
      function(triangles, count, part, out, data);
    };
  }
  return [cue](const float* triangles, size_t count, int part, float* out) {
    py::gil_scoped_acquire held;
    const auto length = static_cast<py::ssize_t>(count);
    const Array<float> said(
        cue(Array<float>({length, py::ssize_t{3}, py::ssize_t{2}}, triangles), part));
    require_shape(said, {length}, "a cue's result");
    std::copy_n(said.data(), count, out);
  };
}

py::tuple run_sweep(const Structure& structure, Array<float> roots, Array<int32_t> planes,
                    float scale, int foreground, std::vector<int> by_part,
                    std::optional<Array<uint8_t>> colours, float colour_sharpness,
                    std::optional<Array<float>> edges, float edge_sharpness,
                    std::optional<Array<float>> anchors, py::tuple cues,
                    std::array<float, 2> origin, float step, uint64_t seed, bool mirrored,
                    float resample_below, int move_rounds, float move_sd, bool record_steps) {
  const py::ssize_t landmarks = structure.clusters.size();
  require_shape(roots, {kAny, 2, 2}, "roots");
  const py::ssize_t count = roots.shape(0);
  require(count >= 1 && size_t(count) <= kMaxParticles, "too few or too many particles");
  require_shape(planes, {kAny, kAny, kAny}, "planes");
  const py::ssize_t channels = planes.shape(0), height = planes.shape(1), width = planes.shape(2);
  require(std::min(width, height) >= 1 && std::max(width, height) <= kMaxCanvasSide &&
              width * height <= kMaxCanvasPixels && size_t(channels) <= kMaxLandmarks,
          "planes is empty or too large");
  const auto is_plane = [&](int index) { return within(index, kNone, channels); };
  require(is_plane(foreground) && std::ranges::all_of(by_part, is_plane),
          "a cue names a missing plane");
  for (const Clusters& clusters : structure.clusters) {
    require(size_t(clusters.part) < by_part.size(), "by_part is too short");
  }
  if (colours) {
    require_shape(*colours, {height, width}, "colours");
    require(std::ranges::max(values_of(*colours)) < kColours, "there are too many colours");
  }
  if (edges) require_shape(*edges, {height, width, 2}, "edges");
  std::vector<Anchor> estimates;
  if (anchors) require_shape(*anchors, {landmarks, 4}, "anchors");
  for (py::ssize_t t = 0; anchors && t < landmarks; ++t) {
    estimates.push_back(
        {anchors->at(t, 0), anchors->at(t, 1), anchors->at(t, 2), anchors->at(t, 3)});
  }
  std::vector<OwnCue> own_cues;
  for (const py::handle cue : cues) own_cues.push_back(own_cue(cue));

  SweepResult result;
  {
    py::gil_scoped_release released;
    RowSums sums(width, height, channels);
    for (int c = 0; c < channels; ++c) sums.set_values(c, planes.data() + c * width * height);
    std::vector<ColourCounts> colour_sums;
    if (colours) colour_sums = colour_row_sums(colours->data(), width, height);
    const Evidence evidence{sums,
                            scale,
                            foreground,
                            by_part,
                            colour_sums,
                            colour_sharpness,
                            edges ? edges->data() : nullptr,
                            edge_sharpness,
                            estimates,
                            own_cues,
                            {origin[0], origin[1]},
                            step};
    result =
        sweep(structure, evidence, values_of(roots),
              {seed, mirrored, resample_below, move_rounds, move_sd, record_steps, signal_poll()});
  }
  return py::make_tuple(
      array_of(std::move(result.shapes), {count, landmarks, 2}),
      array_of(std::move(result.weights), {count}),
      array_of(std::move(result.log_posterior), {count}),
      array_of(std::move(result.effective_sizes), {landmarks}),
      array_of(std::move(result.steps), {record_steps ? landmarks : 0, landmarks, 5}),
      result.log_evidence);
}

Array<float> compass(Array<uint8_t> colours, Array<float> halves, Array<float> ground) {
  require_shape(colours, {kAny, kAny}, "colours");
  require_shape(halves, {kAny, kAny}, "halves");
  require_shape(ground, {kCompassColours, kCompassColours}, "ground");
  const py::ssize_t side = halves.shape(0);
  const py::ssize_t height = colours.shape(0) - side + 1, width = colours.shape(1) - side + 1;
  require(side == halves.shape(1) && side >= 1 && side < 100 && std::min(width, height) >= 1 &&
              colours.size() < (1 << 28) && all_finite(ground),
          "the disc does not fit the picture");
  Array<float> distances({height, width});
  float* into = distances.mutable_data();
  {
    py::gil_scoped_release released;
    compass_distances(colours.data(), width, height, halves.data(), side, ground.data(), into);
  }
  return distances;
}

}  // namespace

void bind_contour_sweep(py::module_ module) {
  using namespace py::literals;
  module.attr("BINS") = kBins;
  module.attr("COLOURS") = kColours;
  module.attr("COMPASS_COLOURS") = kCompassColours;
  module.attr("MAX_LANDMARKS") = kMaxLandmarks;
  module.attr("MAX_PARTICLES") = kMaxParticles;
  module.attr("REGION_UNIT") = kRegionUnit;
  module.def("compass_distances", &compass);
  using Two = std::array<int, 2>;
  using Pair = std::array<float, 2>;
  using List = std::vector<int>;
  py::class_<Growth>(module, "Growth", py::module_local())
      .def(py::init<Two, int, bool, Two, std::complex<float>, float, Pair, Pair, int>(),
           py::kw_only(), "edge"_a, "apex"_a, "is_joint"_a, "angle_parents"_a, "reference"_a,
           "shear"_a, "low"_a, "bin_width"_a, "table"_a);
  py::class_<Clusters>(module, "Clusters", py::module_local())
      .def(py::init<int, float, Pair, Pair, int, List, List, List>(), py::kw_only(), "part"_a,
           "orientation"_a, "lengths"_a, "length_sds"_a, "cover"_a, "edges"_a, "alike"_a,
           "unlike"_a);
  py::class_<Structure>(module, "Structure", py::module_local())
      .def(py::init(&make_structure))
      .def("deformations", &deformations)
      .def("sweep", &run_sweep, "roots"_a, py::kw_only(), "planes"_a, "scale"_a, "foreground"_a,
           "by_part"_a, "colours"_a, "colour_sharpness"_a, "edges"_a, "edge_sharpness"_a,
           "anchors"_a, "cues"_a, "origin"_a, "step"_a, "seed"_a, "mirrored"_a, "resample_below"_a,
           "move_rounds"_a, "move_sd"_a, "record_steps"_a);
}

}  // namespace shapewalk

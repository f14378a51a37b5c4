#include <pybind11/stl.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "bindings/arrays.hpp"
#include "core/network/cropping.hpp"
#include "core/network/median.hpp"
#include "core/network/network.hpp"
#include "core/network/plate_features.hpp"
#include "core/network/reader.hpp"

namespace shapewalk {
namespace {

// source, onto, stride, rectified, weights, bias
using LayerArguments = std::tuple<int, int, int, bool, Array<float>, Array<float>>;

Network make_network(std::tuple<int, int, int> shape, const std::vector<LayerArguments>& given) {
  std::vector<Layer> layers;
  for (const auto& [source, onto, stride, rectified, weights, bias] : given) {
    require_shape(weights, {kAny, kAny, kAny, kAny}, "weights");
    const auto length = [&weights = weights](int axis) { return int(weights.shape(axis)); };
    layers.push_back({source, onto, length(0), stride, length(2), length(3), rectified,
                      AlignedFloats(values_of(weights)), AlignedFloats(values_of(bias))});
  }
  return Network({get<0>(shape), get<1>(shape), get<2>(shape)}, std::move(layers));
}

Array<float> array_of(Extent extent) {
  return Array<float>({extent.height, extent.width, extent.channels});
}

py::list run_network(const Network& network, Array<float> input, const std::vector<int>& wanted) {
  const std::vector<Extent>& extents = network.extents();
  require_shape(input, {extents[0].height, extents[0].width, extents[0].channels}, "input");
  for (const int n : wanted)
    require(n >= 0 && n < int(extents.size()), "wanted names a missing layer");
  Padded padded(extents[0]);
  padded.fill(input.data());
  const std::vector<Padded> outputs = network.run(std::move(padded), wanted);
  py::list arrays;
  for (const int n : wanted) {
    Array<float> array = array_of(extents[n]);
    copy_out(outputs[n], array.mutable_data());
    arrays.append(array);
  }
  return arrays;
}

Reader make_reader(std::tuple<int, int, int> shape, const std::vector<LayerArguments>& layers,
                   std::tuple<int, int, int, int> heads, Array<float> tables, Array<float> weights,
                   Array<float> bias) {
  require_shape(bias, {kAny, kAny}, "bias");
  require(bias.size() < (1 << 24), "bias is too large");
  return Reader(make_network(shape, layers),
                {get<0>(heads), get<1>(heads), get<2>(heads), get<3>(heads)}, values_of(tables),
                {int(bias.shape(0)), int(bias.shape(1)), values_of(weights), values_of(bias)});
}

// The first `count` of: whole, peaks, and foreground with parts.
py::tuple read_crop(const Reader& reader, Array<uint8_t> image, Array<uint8_t> plate, bool mirrored,
                    int count) {
  const Extent in = reader.extent(0), pixels = reader.extent(reader.heads().pixels);
  require_shape(image, {in.height, in.width, 3}, "image");
  require_shape(plate, {in.height, in.width, 4}, "plate");
  py::list arrays;
  const auto added = [&](bool wanted, std::vector<int> shape) -> float* {
    if (!wanted) return nullptr;
    Array<float> array(shape);
    arrays.append(array);
    return array.mutable_data();
  };
  const ReadingOutputs outputs{
      added(true, {reader.extent(reader.heads().whole).channels}),
      added(count > 1, {reader.readout().points, reader.readout().outputs}),
      added(count > 2, {in.height, in.width}),
      added(count > 2, {pixels.height, pixels.width, pixels.channels - kSubpixels})};
  {
    py::gil_scoped_release released;
    reader.read(image.data(), plate.data(), mirrored, outputs);
  }
  return arrays;
}

Array<uint8_t> cropped(py::array_t<uint8_t, py::array::c_style> picture, double x, double y,
                       double step, int samples, int width, int height) {
  require(picture.ndim() == 2 || picture.ndim() == 3, "picture has the wrong shape");
  std::vector<py::ssize_t> shape(picture.shape(), picture.shape() + picture.ndim());
  const py::ssize_t channels = picture.ndim() == 3 ? shape[2] : 1;
  require(picture.size() > 0 && std::max(shape[0], shape[1]) < (1 << 24) &&
              channels <= kMaxCropChannels,
          "picture has the wrong shape");
  require(std::min(width, height) > 0 && std::max(width, height) < (1 << 24), "bad size");
  require(std::abs(x) + std::abs(y) + step < 1e12 && step > 0, "the place must be finite");
  require(samples >= 1 && samples <= kMaxCropSamples, "samples is out of range");
  const Extent extent{int(shape[0]), int(shape[1]), int(channels)};
  shape[0] = height, shape[1] = width;
  Array<uint8_t> piece(shape);
  uint8_t* into = piece.mutable_data();
  {
    py::gil_scoped_release released;
    crop(picture.data(), extent, {x, y, step, samples}, into, width, height);
  }
  return piece;
}

Array<float> features(Array<uint8_t> image, Array<uint8_t> plate, Array<float> tables) {
  require_shape(image, {kAny, kAny, 3}, "image");
  require_shape(plate, {image.shape(0), image.shape(1), 4}, "plate");
  require_shape(tables, {kPlateFeatures, 256}, "tables");
  Array<float> result({image.shape(0), image.shape(1), py::ssize_t{kPlateFeatures}});
  const size_t pixels = image.size() / 3;
  float* into = result.mutable_data();
  {
    py::gil_scoped_release released;
    plate_features(image.data(), plate.data(), pixels,
                   reinterpret_cast<const float (*)[256]>(tables.data()), into);
  }
  return result;
}

Array<uint8_t> plate_of(const std::vector<Array<uint8_t>>& layers, Array<uint8_t> alpha) {
  require_shape(alpha, {kAny, kAny}, "alpha");
  require(!layers.empty() && layers.size() <= kMaxMedianLayers, "there must be 1 to 16 layers");
  std::vector<const uint8_t*> starts;
  for (const auto& layer : layers) {
    require_shape(layer, {alpha.shape(0), alpha.shape(1), 3}, "a layer");
    starts.push_back(layer.data());
  }
  Array<uint8_t> plate({alpha.shape(0), alpha.shape(1), py::ssize_t{4}});
  uint8_t* into = plate.mutable_data();
  {
    py::gil_scoped_release released;
    median_plate(starts, alpha.data(), alpha.size(), into);
  }
  return plate;
}

}  // namespace

void bind_network_training(py::module_ module);

void bind_network(py::module_ module) {
  bind_network_training(module);
  py::class_<Network>(module, "Network", py::module_local())
      .def(py::init(&make_network))
      .def("run", &run_network);
  py::class_<Reader>(module, "Reader", py::module_local())
      .def(py::init(&make_reader))
      .def("read", &read_crop);
  module.def("crop", &cropped);
  module.def("median_plate", &plate_of);
  module.def("plate_features", &features);
}

}  // namespace shapewalk

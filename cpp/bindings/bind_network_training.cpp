// A 3 x 3 convolution of a batch of pictures, and its gradient, for PyTorch to train with.
#include "bindings/arrays.hpp"
#include "core/network/winograd.hpp"

namespace shapewalk {
namespace {

Extent extent_of(const Array<float>& batch) {
  require_shape(batch, {kAny, kAny, kAny, kAny}, "batch");
  require(batch.size() > 0 && batch.size() < (1 << 30), "batch has the wrong size");
  const Extent extent{int(batch.shape(1)), int(batch.shape(2)), int(batch.shape(3))};
  require(suits_winograd(3, 1, extent), "batch has the wrong shape");
  return extent;
}

Activations view(Extent extent, const float* values) {
  return {extent, const_cast<float*>(values), extent.width * extent.channels};
}

Array<float> convolved(Array<float> batch, Array<float> weights) {
  const Padded in(extent_of(batch));
  require_shape(weights, {3, 3, batch.shape(3), kAny}, "weights");
  Array<float> result({batch.shape(0), batch.shape(1), batch.shape(2), weights.shape(3)});
  const Extent out = extent_of(result);
  py::gil_scoped_release released;
  const AlignedFloats transformed = winograd_weights(AlignedFloats(values_of(weights)));
  const std::vector<float> bias(out.channels);
  for (py::ssize_t n = 0; n < batch.shape(0); ++n) {
    in.fill(batch.data(n));
    convolve_winograd({3, 1, false, transformed.data(), bias.data()}, in,
                      view(out, result.data(n)));
  }
  return result;
}

Array<float> weight_gradient(Array<float> batch, Array<float> out_gradient) {
  const Padded in(extent_of(batch));
  const Extent out = extent_of(out_gradient);
  require_shape(out_gradient, {batch.shape(0), batch.shape(1), batch.shape(2), kAny}, "gradient");
  Array<float> result({3, 3, in.extent.channels, out.channels});
  float* into = result.mutable_data();
  py::gil_scoped_release released;
  WeightGradient sum(in.extent.channels, out.channels);
  for (py::ssize_t n = 0; n < batch.shape(0); ++n) {
    in.fill(batch.data(n));
    sum.add(in, view(out, out_gradient.data(n)));
  }
  sum.write(into);
  return result;
}

}  // namespace

void bind_network_training(py::module_ module) {
  module.def("convolved", &convolved);
  module.def("weight_gradient", &weight_gradient);
}

}  // namespace shapewalk

#include "core/network/network.hpp"

#include <algorithm>
#include <stdexcept>
#include <xsimd/xsimd.hpp>

#include "core/network/winograd.hpp"

namespace shapewalk {
namespace {

using Floats = xsimd::batch<float>;

// Activations with a border of zeros, so that no loop tests for the edge.
struct Padded : Activations {
  Padded() = default;
  explicit Padded(Extent e) : values(size_t(e.height + 2) * (e.width + 2) * e.channels) {
    extent = e, row = (e.width + 2) * e.channels, first = values.data() + row + e.channels;
    std::fill_n(at(-1, -1), row + e.channels, 0.f);
    for (int y = 0; y < e.height; ++y) std::fill_n(at(y, e.width), 2 * e.channels, 0.f);
    std::fill_n(at(e.height, -1), row, 0.f);
  }

  AlignedFloats values;
};

// out = base + `added`, which is as large as base or half as large.
void add_onto(Activations base, Activations added, Activations out) {
  const int shift = added.extent.width != base.extent.width;
  for (int y = 0; y < base.extent.height; ++y) {
    for (int x = 0; x < base.extent.width; ++x) {
      const float *a = base.at(y, x), *b = added.at(y >> shift, x >> shift);
      for (int c = 0; c < base.extent.channels; c += Floats::size) {
        const Floats sum = Floats::load_unaligned(a + c) + Floats::load_unaligned(b + c);
        sum.store_unaligned(out.at(y, x) + c);
      }
    }
  }
}

Extent convolved(Extent in, const Layer& layer) {
  return {in.height / layer.stride, in.width / layer.stride, layer.outputs};
}

Padded output_of(const Layer& layer, const std::vector<Padded>& earlier) {
  const Activations in = earlier[layer.source];
  Padded result(convolved(in.extent, layer));
  (suits_winograd(layer.kernel, layer.stride, in.extent) ? convolve_winograd : convolve)(
      {layer.kernel, layer.stride, layer.rectified, layer.weights.data(), layer.bias.data()}, in,
      result);
  if (layer.onto < 0) return result;
  Padded sum(earlier[layer.onto].extent);
  add_onto(earlier[layer.onto], result, sum);
  return sum;
}

void check(bool holds, const char* message) {
  if (!holds) throw std::invalid_argument(message);
}

}  // namespace

Network::Network(Extent input, std::vector<Layer> layers)
    : layers_(std::move(layers)), extents_{input}, last_uses_{0} {
  const auto modest = [](int size) { return size >= 1 && size <= 1024; };
  check(modest(input.height) && modest(input.width) && modest(input.channels), "bad input size");
  for (Layer& layer : layers_) {
    const int known = static_cast<int>(extents_.size());
    check(layer.source >= 0 && layer.source < known && layer.onto < known, "a layer looks ahead");
    check(layer.kernel == 1 || layer.kernel == 3, "a kernel is not 1 or 3 wide");
    check(layer.stride == 1 || layer.stride == 2, "a stride is not 1 or 2");
    const Extent in = extents_[layer.source];
    check(in.channels == layer.inputs && in.height % layer.stride == 0 &&
              in.width % layer.stride == 0 && modest(layer.outputs) &&
              layer.outputs % kChannelGroup == 0 && layer.bias.size() == size_t(layer.outputs) &&
              layer.weights.size() == layer.bias.size() * layer.kernel * layer.kernel * in.channels,
          "a layer's weights do not fit its input");
    Extent out = convolved(in, layer);
    if (layer.onto >= 0) {
      const Extent base = extents_[layer.onto];
      const int factor = base.width == out.width ? 1 : 2;
      check(base.height == factor * out.height && base.width == factor * out.width &&
                base.channels == out.channels,
            "a layer does not fit the one that it is added to");
      out = base;
      last_uses_[layer.onto] = known;
    }
    last_uses_[layer.source] = known;
    last_uses_.push_back(known);
    extents_.push_back(out);
    if (suits_winograd(layer.kernel, layer.stride, in)) {
      layer.weights = winograd_weights(layer.weights);
    }
  }
}

void Network::run(const float* input, const std::vector<float*>& results) const {
  std::vector<Padded> outputs;
  for (size_t n = 0; n < extents_.size(); ++n) {
    outputs.push_back(n ? output_of(layers_[n - 1], outputs) : Padded(extents_[0]));
    const Activations out = outputs[n];
    const size_t row = size_t(out.extent.width) * out.extent.channels;
    for (int y = 0; y < out.extent.height; ++y) {
      if (n == 0) std::copy_n(input + y * row, row, out.at(y, 0));
      if (results[n]) std::copy_n(out.at(y, 0), row, results[n] + y * row);
    }
    // What is freed now is still in the cache when the next layer takes it.
    for (size_t k = 0; k <= n; ++k) {
      if (last_uses_[k] == n) outputs[k] = {};
    }
  }
}

}  // namespace shapewalk

#include "core/network/network.hpp"

#include <algorithm>
#include <stdexcept>
#include <xsimd/xsimd.hpp>

#include "core/network/winograd.hpp"

namespace shapewalk {
namespace {

using Floats = xsimd::batch<float>;

// out = base + `added`, which is as large as base or half as large. `out` may be either.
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

void check(bool holds, const char* message) {
  if (!holds) throw std::invalid_argument(message);
}

}  // namespace

Network::Network(Extent input, std::vector<Layer> layers)
    : layers_(std::move(layers)), extents_{input} {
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
    }
    extents_.push_back(out);
    if (suits_winograd(layer.kernel, layer.stride, in)) {
      layer.weights = winograd_weights(layer.weights);
    }
  }
}

std::vector<Padded> Network::run(Padded input, std::span<const int> wanted) const {
  std::vector<int> uses(extents_.size());
  for (const int n : wanted) ++uses[n];
  for (size_t n = layers_.size(); n > 0; --n) {
    if (!uses[n]) continue;
    ++uses[layers_[n - 1].source];
    if (layers_[n - 1].onto >= 0) ++uses[layers_[n - 1].onto];
  }
  std::vector<Padded> outputs(extents_.size());
  outputs[0] = std::move(input);
  // What is freed now is still in the cache when the next layer takes it.
  const auto release = [&](int n) {
    if (!--uses[n]) outputs[n] = {};
  };
  for (size_t n = 1; n < outputs.size(); ++n) {
    if (!uses[n]) continue;
    const Layer& layer = layers_[n - 1];
    const Activations in = outputs[layer.source];
    Padded result(convolved(in.extent, layer));
    (suits_winograd(layer.kernel, layer.stride, in.extent) ? convolve_winograd : convolve)(
        {layer.kernel, layer.stride, layer.rectified, layer.weights.data(), layer.bias.data()}, in,
        result);
    release(layer.source);
    const Activations added = result;
    if (layer.onto >= 0) {
      const Activations base = outputs[layer.onto];
      if (base.extent.width == added.extent.width) {
        outputs[n] = std::move(result);
      } else {
        outputs[n] = uses[layer.onto] == 1 ? std::move(outputs[layer.onto]) : Padded(base.extent);
      }
      add_onto(base, added, outputs[n]);
      release(layer.onto);
    } else {
      outputs[n] = std::move(result);
    }
  }
  return outputs;
}

}  // namespace shapewalk

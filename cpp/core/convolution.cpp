#include "core/convolution.hpp"

#include <algorithm>
#include <memory>
#include <stdexcept>
#include <xsimd/xsimd.hpp>

namespace shapewalk {
namespace {

using Floats = xsimd::batch<float>;
constexpr int kLanes = Floats::size;
// The sums of one tile stay in registers: 32 of them with AVX-512 and NEON, else 16.
constexpr int kSums = (kLanes == 16 || XSIMD_WITH_NEON64) ? 24 : 12;

// Activations with a border of zeros, so that no loop tests for the edge.
struct Padded {
  Extent extent;
  float* values;

  static size_t size(Extent e) { return size_t(e.height + 2) * (e.width + 2) * e.channels; }
  float* at(int y, int x) const {
    return values + (size_t(y + 1) * (extent.width + 2) + x + 1) * extent.channels;
  }
  void clear_border() const {
    const int row = (extent.width + 2) * extent.channels;
    std::fill_n(at(-1, -1), row + extent.channels, 0.f);
    for (int y = 0; y < extent.height; ++y) {
      std::fill_n(at(y, extent.width), 2 * extent.channels, 0.f);
    }
    std::fill_n(at(extent.height, -1), row, 0.f);
  }
};

// `Rows` x `Columns` pixels by `Vectors` vectors of channels, from (y, x) and channel `first`.
template <int Rows, int Columns, int Vectors>
void convolve_tile(const Layer& layer, Padded in, Padded out, int y, int x, int first) {
  constexpr int kPixels = Rows * Columns;
  Floats sums[kPixels][Vectors];
  for (auto& pixel : sums) {
    for (int v = 0; v < Vectors; ++v) {
      pixel[v] = Floats::load_unaligned(&layer.bias[first + v * kLanes]);
    }
  }
  const int reach = layer.kernel / 2, run = layer.kernel * layer.inputs;
  const ptrdiff_t across = layer.stride * layer.inputs, down = in.at(layer.stride, 0) - in.at(0, 0);
  const float* weights = &layer.weights[first];
  for (int dy = -reach; dy <= reach; ++dy) {
    // One row of the kernel is one contiguous run of inputs.
    const float* input = in.at(y * layer.stride + dy, x * layer.stride - reach);
    for (int k = 0; k < run; ++k, ++input, weights += layer.outputs) {
      Floats weight[Vectors];
      for (int v = 0; v < Vectors; ++v) weight[v] = Floats::load_unaligned(weights + v * kLanes);
#pragma GCC unroll 24
      for (int p = 0; p < kPixels; ++p) {
        const Floats value(input[p / Columns * down + p % Columns * across]);
        for (int v = 0; v < Vectors; ++v) sums[p][v] = xsimd::fma(value, weight[v], sums[p][v]);
      }
    }
  }
#pragma GCC unroll 24
  for (int p = 0; p < kPixels; ++p) {
    float* result = out.at(y + p / Columns, x + p % Columns) + first;
    for (int v = 0; v < Vectors; ++v) {
      const Floats sum = layer.rectified ? xsimd::max(sums[p][v], Floats(0.f)) : sums[p][v];
      sum.store_unaligned(result + v * kLanes);
    }
  }
}

// Convolves with this tile if it divides the output.
template <int Rows, int Columns, int Vectors>
bool convolve_in_tiles(const Layer& layer, Padded in, Padded out) {
  const auto [height, width, channels] = out.extent;
  if (Rows * Columns * Vectors > kSums) return false;
  if (height % Rows || width % Columns || channels % (Vectors * kLanes)) return false;
  for (int first = 0; first < channels; first += Vectors * kLanes) {
    for (int y = 0; y < height; y += Rows) {
      for (int x = 0; x < width; x += Columns) {
        convolve_tile<Rows, Columns, Vectors>(layer, in, out, y, x, first);
      }
    }
  }
  return true;
}

void convolve(const Layer& layer, Padded in, Padded out) {
  convolve_in_tiles<1, 6, 4>(layer, in, out) || convolve_in_tiles<2, 3, 3>(layer, in, out) ||
      convolve_in_tiles<2, 3, 2>(layer, in, out) || convolve_in_tiles<1, 12, 1>(layer, in, out) ||
      convolve_in_tiles<1, 1, 1>(layer, in, out);
}

// out = base + `added`, which is as large as base or half as large. `added` may be `out`.
void add_onto(Padded base, Padded added, Padded out) {
  const int shift = added.extent.width != base.extent.width;
  for (int y = 0; y < base.extent.height; ++y) {
    for (int x = 0; x < base.extent.width; ++x) {
      const float *a = base.at(y, x), *b = added.at(y >> shift, x >> shift);
      for (int c = 0; c < base.extent.channels; c += kLanes) {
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
  for (const Layer& layer : layers_) {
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
  }
}

void Network::run(const float* input, const std::vector<float*>& results) const {
  size_t total = 0, largest = 0;
  for (const Extent extent : extents_) {
    total += Padded::size(extent);
    largest = std::max(largest, Padded::size(extent));
  }
  const std::unique_ptr<float[], void (*)(void*)> memory(
      static_cast<float*>(xsimd::aligned_malloc((total + largest) * sizeof(float), 64)),
      xsimd::aligned_free);
  if (!memory) throw std::bad_alloc();
  std::vector<Padded> outputs;
  float* next = memory.get();
  for (const Extent extent : extents_) {
    outputs.push_back({extent, next});
    next += Padded::size(extent);
  }

  for (size_t n = 0; n < outputs.size(); ++n) {
    const Padded out = outputs[n];
    const size_t row = size_t(out.extent.width) * out.extent.channels;
    out.clear_border();
    if (n == 0) {
      for (int y = 0; y < out.extent.height; ++y) std::copy_n(input + y * row, row, out.at(y, 0));
    } else {
      const Layer& layer = layers_[n - 1];
      const Padded in = outputs[layer.source];
      const Padded result = layer.onto < 0 ? out : Padded{convolved(in.extent, layer), next};
      convolve(layer, in, result);
      if (layer.onto >= 0) add_onto(outputs[layer.onto], result, out);
    }
    for (int y = 0; results[n] && y < out.extent.height; ++y) {
      std::copy_n(out.at(y, 0), row, results[n] + y * row);
    }
  }
}

}  // namespace shapewalk

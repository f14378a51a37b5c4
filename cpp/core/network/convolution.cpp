#include "core/network/convolution.hpp"

#include <xsimd/xsimd.hpp>

namespace shapewalk {
namespace {

using Floats = xsimd::batch<float>;
constexpr int kLanes = Floats::size;
// The sums of one tile stay in registers: 32 of them with AVX-512 and NEON, else 16.
constexpr int kSums = (kLanes == 16 || XSIMD_WITH_NEON64) ? 24 : 12;

// `Rows` x `Columns` pixels by `Vectors` vectors of channels, from (y, x) and channel `first`.
template <int Rows, int Columns, int Vectors>
void convolve_tile(const Filter& filter, const Activations& in, const Activations& out, int y,
                   int x, int first) {
  constexpr int kPixels = Rows * Columns;
  Floats sums[kPixels][Vectors];
  for (int v = 0; v < Vectors; ++v) {
    const Floats bias =
        filter.bias ? Floats::load_unaligned(filter.bias + first + v * kLanes) : 0.f;
    for (auto& pixel : sums) pixel[v] = bias;
  }
  const int reach = filter.kernel / 2, run = filter.kernel * in.extent.channels;
  const ptrdiff_t across = filter.stride * in.extent.channels, down = filter.stride * in.row;
  const ptrdiff_t outputs = out.extent.channels;
  const float* weights = filter.weights + first;
  for (int dy = -reach; dy <= reach; ++dy) {
    // One row of the kernel is one contiguous run of inputs.
    const float* input = in.at(y * filter.stride + dy, x * filter.stride - reach);
    for (int k = 0; k < run; ++k, ++input, weights += outputs) {
      Floats weight[Vectors];
      for (int v = 0; v < Vectors; ++v) weight[v] = Floats::load_unaligned(weights + v * kLanes);
#pragma GCC unroll 24
      for (int p = 0; p < kPixels; ++p) {
        const Floats value(input[p / Columns * down + p % Columns * across]);
        for (int v = 0; v < Vectors; ++v) sums[p][v] = xsimd::fma(value, weight[v], sums[p][v]);
      }
    }
  }
  const Floats least = filter.rectified ? Floats(0.f) : xsimd::minusinfinity<Floats>();
  float* const corner = out.at(y, x) + first;
  const ptrdiff_t row = out.row;
#pragma GCC unroll 24
  for (int p = 0; p < kPixels; ++p) {
    float* result = corner + p / Columns * row + p % Columns * outputs;
    for (int v = 0; v < Vectors; ++v) {
      xsimd::max(sums[p][v], least).store_unaligned(result + v * kLanes);
    }
  }
}

// Convolves with this tile if it divides the output.
template <int Rows, int Columns, int Vectors>
bool convolve_in_tiles(const Filter& filter, const Activations& in, const Activations& out) {
  const auto [height, width, channels] = out.extent;
  if (Rows * Columns * Vectors > kSums) return false;
  if (height % Rows || width % Columns || channels % (Vectors * kLanes)) return false;
  for (int first = 0; first < channels; first += Vectors * kLanes) {
    for (int y = 0; y < height; y += Rows) {
      for (int x = 0; x < width; x += Columns) {
        convolve_tile<Rows, Columns, Vectors>(filter, in, out, y, x, first);
      }
    }
  }
  return true;
}

}  // namespace

void convolve(const Filter& filter, Activations in, Activations out) {
  convolve_in_tiles<1, 6, 4>(filter, in, out) || convolve_in_tiles<2, 3, 3>(filter, in, out) ||
      convolve_in_tiles<2, 3, 2>(filter, in, out) || convolve_in_tiles<1, 12, 1>(filter, in, out) ||
      convolve_in_tiles<2, 6, 1>(filter, in, out) || convolve_in_tiles<1, 1, 1>(filter, in, out);
}

}  // namespace shapewalk

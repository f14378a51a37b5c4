#include "core/network/winograd.hpp"

#include <algorithm>
#include <array>
#include <xsimd/xsimd.hpp>

namespace shapewalk {
namespace {

using Floats = xsimd::batch<float>;
constexpr int kLanes = Floats::size;
constexpr int kTile = 4, kSpan = 6;  // Pixels along a side of a tile, and those that it reads
// Tiles are taken a block at a time, in a shape that `convolve` is quick on.
constexpr int kBlockRows = 2, kBlockColumns = 6, kBlock = kBlockRows * kBlockColumns;

// The three transforms evaluate and interpolate a polynomial at 0, 1, -1, 2, -2 and infinity.
std::array<double, kSpan> of_weights(const std::array<double, 3>& g) {
  const double even = g[0] / 24 + g[2] / 6;
  return {g[0] / 4,         -(g[0] + g[1] + g[2]) / 6, -(g[0] - g[1] + g[2]) / 6,
          even + g[1] / 12, even - g[1] / 12,          g[2]};
}

XSIMD_INLINE std::array<Floats, kSpan> of_inputs(const std::array<Floats, kSpan>& d) {
  const Floats two(2.f), four(4.f);
  const Floats a = xsimd::fnma(four, d[2], d[4]), b = xsimd::fnma(four, d[1], d[3]);
  const Floats c = d[4] - d[2], e = d[3] - d[1];
  return {
      xsimd::fma(four, d[0] - d[2], c), a + b, a - b, xsimd::fma(two, e, c), xsimd::fnma(two, e, c),
      xsimd::fnma(four, e, d[5] - d[3])};
}

XSIMD_INLINE std::array<Floats, kTile> of_products(const std::array<Floats, kSpan>& m) {
  const Floats a = m[1] + m[2], b = m[1] - m[2], c = m[3] + m[4], d = m[3] - m[4];
  return {m[0] + a + c, xsimd::fma(Floats(2.f), d, b), xsimd::fma(Floats(4.f), c, a),
          xsimd::fma(Floats(8.f), d, b + m[5])};
}

// Gradients go back through the transposes of those.
std::array<double, 3> to_weights(const std::array<double, kSpan>& u) {
  const double inner = u[1] + u[2], outer = u[3] + u[4];
  return {u[0] / 4 - inner / 6 + outer / 24, (u[2] - u[1]) / 6 + (u[3] - u[4]) / 12,
          (outer - inner) / 6 + u[5]};
}

XSIMD_INLINE std::array<Floats, kSpan> to_products(const std::array<Floats, kTile>& y) {
  const Floats four(4.f), a = y[0] + y[2], b = y[1] + y[3];
  const Floats c = xsimd::fma(four, y[2], y[0]), d = 2.f * xsimd::fma(four, y[3], y[1]);
  return {y[0], a + b, a - b, c + d, c - d, y[3]};
}

// Transforms the square that `load(y, x)` gives along both its sides, into `store(y, x, value)`.
template <class T, size_t In, size_t Out, std::array<T, Out> (*transform)(const std::array<T, In>&)>
XSIMD_INLINE void both_ways(auto load, auto store) {
  std::array<T, Out> rows[In];
  std::array<T, In> line;
#pragma GCC unroll 6
  for (size_t y = 0; y < In; ++y) {
    for (size_t x = 0; x < In; ++x) line[x] = load(y, x);
    rows[y] = transform(line);
  }
#pragma GCC unroll 6
  for (size_t x = 0; x < Out; ++x) {
    for (size_t y = 0; y < In; ++y) line[y] = rows[y][x];
    const std::array<T, Out> column = transform(line);
    for (size_t y = 0; y < Out; ++y) store(y, x, column[y]);
  }
}

// For each of a tile's 36 points, a small picture with a pixel for each tile of the block.
struct Block {
  Block(int channels, int tiles)
      // A spare group keeps the points from falling into the same few sets of the cache.
      : channels(channels),
        point(kBlock * channels + kChannelGroup),
        values(kSpan * kSpan * point) {
    if (tiles < kBlock) std::fill_n(values.data(), values.size(), 0.f);  // The rest is read too.
  }
  Activations of_point(int n) const {
    return {
        {kBlockRows, kBlockColumns, channels}, values.data() + n * point, kBlockColumns * channels};
  }

  int channels;
  ptrdiff_t point;
  AlignedFloats values;
};

template <size_t In = kSpan, auto transform = of_inputs>
void transform_tile(const float* corner, ptrdiff_t row, const Block& block, int tile) {
  const ptrdiff_t channels = block.channels, point = block.point;
  float* into = block.values.data() + tile * channels;
  for (int c = 0; c < channels; c += kLanes) {
    both_ways<Floats, In, kSpan, transform>(
        [=](int y, int x) { return Floats::load_unaligned(corner + y * row + x * channels + c); },
        [=](int y, int x, Floats v) { v.store_unaligned(into + (y * kSpan + x) * point + c); });
  }
}

void restore_tile(const Filter& filter, const Block& block, int tile, float* corner,
                  ptrdiff_t row) {
  const ptrdiff_t channels = block.channels, point = block.point;
  const float* from = block.values.data() + tile * channels;
  const Floats least = filter.rectified ? Floats(0.f) : xsimd::minusinfinity<Floats>();
  for (int c = 0; c < channels; c += kLanes) {
    const Floats bias = Floats::load_unaligned(filter.bias + c);
    both_ways<Floats, kSpan, kTile, of_products>(
        [=](int y, int x) { return Floats::load_unaligned(from + (y * kSpan + x) * point + c); },
        [=](int y, int x, Floats v) {
          xsimd::max(v + bias, least).store_unaligned(corner + y * row + x * channels + c);
        });
  }
}

// Adds to `sums`, which is inputs x outputs, the outer product of each tile's two pixels.
void add_products(Activations inputs, Activations products, int tiles, float* sums) {
  constexpr int kRows = kLanes / 2, kVectors = kChannelGroup / kLanes;
  const int width = inputs.extent.channels, outputs = products.extent.channels;
  for (int i = 0; i < width; i += kRows) {
    for (int o = 0; o < outputs; o += kChannelGroup) {
      Floats sum[kRows][kVectors];
      const auto each = [&](auto act) {
#pragma GCC unroll 32
        for (int n = 0; n < kRows * kVectors; ++n) {
          act(sum[n / kVectors][n % kVectors], i + n / kVectors, o + n % kVectors * kLanes);
        }
      };
      each([&](Floats& s, int r, int c) { s = Floats::load_unaligned(sums + r * outputs + c); });
      for (int t = 0; t < tiles; ++t) {
        const float *a = inputs.first + t * width, *b = products.first + t * outputs;
        each([&](Floats& s, int r, int c) {
          s = xsimd::fma(Floats(a[r]), Floats::load_unaligned(b + c), s);
        });
      }
      each([&](Floats& s, int r, int c) { s.store_unaligned(sums + r * outputs + c); });
    }
  }
}

}  // namespace

bool suits_winograd(int kernel, int stride, Extent in) {
  return kernel == 3 && stride == 1 && in.height % kTile == 0 && in.width % kTile == 0 &&
         in.channels % kChannelGroup == 0;
}

AlignedFloats winograd_weights(const AlignedFloats& weights) {
  const size_t pairs = weights.size() / 9;
  AlignedFloats transformed(kSpan * kSpan * pairs);
  for (size_t n = 0; n < pairs; ++n) {
    both_ways<double, 3, kSpan, of_weights>(
        [&](int y, int x) { return weights.data()[(3 * y + x) * pairs + n]; },
        [&](int y, int x, double v) {
          transformed.data()[(kSpan * y + x) * pairs + n] = float(v);
        });
  }
  return transformed;
}

void convolve_winograd(const Filter& filter, Activations in, Activations out) {
  const int across = out.extent.width / kTile, tiles = across * out.extent.height / kTile;
  const Block inputs(in.extent.channels, tiles), products(out.extent.channels, tiles);
  const size_t pairs = size_t(inputs.channels) * products.channels;
  for (int first = 0; first < tiles; first += kBlock) {
    const int end = std::min(first + kBlock, tiles);
    for (int n = first; n < end; ++n) {
      transform_tile(in.at(n / across * kTile - 1, n % across * kTile - 1), in.row, inputs,
                     n - first);
    }
    for (int n = 0; n < kSpan * kSpan; ++n) {
      convolve({1, 1, false, filter.weights + n * pairs, nullptr}, inputs.of_point(n),
               products.of_point(n));
    }
    for (int n = first; n < end; ++n) {
      restore_tile(filter, products, n - first, out.at(n / across * kTile, n % across * kTile),
                   out.row);
    }
  }
}

WeightGradient::WeightGradient(int inputs, int outputs)
    : sums_(size_t(kSpan * kSpan) * inputs * outputs) {
  std::fill_n(sums_.data(), sums_.size(), 0.f);
}

void WeightGradient::add(Activations in, Activations out_gradient) {
  const int across = in.extent.width / kTile, tiles = across * in.extent.height / kTile;
  const Block inputs(in.extent.channels, tiles), products(out_gradient.extent.channels, tiles);
  const size_t pairs = sums_.size() / (kSpan * kSpan);
  for (int first = 0; first < tiles; first += kBlock) {
    const int count = std::min(kBlock, tiles - first);
    for (int n = 0; n < count; ++n) {
      const int y = (first + n) / across * kTile, x = (first + n) % across * kTile;
      transform_tile(in.at(y - 1, x - 1), in.row, inputs, n);
      transform_tile<kTile, to_products>(out_gradient.at(y, x), out_gradient.row, products, n);
    }
    for (int n = 0; n < kSpan * kSpan; ++n) {
      add_products(inputs.of_point(n), products.of_point(n), count, sums_.data() + n * pairs);
    }
  }
}

void WeightGradient::write(float* gradient) const {
  const size_t pairs = sums_.size() / (kSpan * kSpan);
  for (size_t n = 0; n < pairs; ++n) {
    both_ways<double, kSpan, 3, to_weights>(
        [&](int y, int x) { return sums_.data()[(kSpan * y + x) * pairs + n]; },
        [&](int y, int x, double v) { gradient[(3 * y + x) * pairs + n] = float(v); });
  }
}

}  // namespace shapewalk

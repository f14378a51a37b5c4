#include "core/chamfer/gradients.hpp"

#include <algorithm>
#include <array>
#include <vector>
#include <xsimd/xsimd.hpp>

namespace shapewalk {
namespace {

using Shorts = xsimd::batch<int16_t>;
constexpr int kLanes = Shorts::size;

// The blur and Sobel's operator in one: five taps along each axis.
template <class T>
T smoothed(T a, T b, T c, T d, T e) {
  return static_cast<T>(a + e + ((b + c + d) << 2) + c + c);
}

template <class T>
T slope(T a, T b, T d, T e) {
  return static_cast<T>(e - a + (d - b) + (d - b));
}

void copy_every_third(const int16_t* __restrict from, int count, int16_t* __restrict to) {
  for (int x = 0; x < count; ++x) to[x] = from[3 * x];
}

}  // namespace

void steepest_gradients(const uint8_t* image, int width, int height, int channels, int16_t* gx,
                        int16_t* gy) {
  const int values = width * channels, border = 2 * channels;
  std::vector<int16_t> level(values + 2 * border + 2 * kLanes), rise(level), across(level),
      down(level);
  for (int y = 0; y < height; ++y, gx += width, gy += width) {
    std::array<const uint8_t*, 5> rows;
    for (int k = 0; k < 5; ++k) {
      rows[k] = image + static_cast<size_t>(std::clamp(y + k - 2, 0, height - 1)) * values;
    }
    const auto [a, b, c, d, e] = rows;
    for (int i = 0; i < values; ++i)
      level[border + i] = smoothed<int16_t>(a[i], b[i], c[i], d[i], e[i]);
    for (int i = 0; i < values; ++i) rise[border + i] = slope<int16_t>(a[i], b[i], d[i], e[i]);
    for (int16_t* row : {&level[border], &rise[border]}) {
      for (int i = 0; i < border; ++i) {
        row[-1 - i] = row[channels - 1 - i];
        row[values + i] = row[values + i - channels];
      }
    }

    for (int i = 0; i < values; i += kLanes) {
      const auto l = [&](int k) { return Shorts::load_unaligned(&level[i + k * channels]); };
      const auto r = [&](int k) { return Shorts::load_unaligned(&rise[i + k * channels]); };
      ((slope(l(0), l(1), l(3), l(4)) + 8) >> 4).store_unaligned(&across[i]);
      ((smoothed(r(0), r(1), r(2), r(3), r(4)) + 8) >> 4).store_unaligned(&down[i]);
    }
    if (channels == 1) {
      std::copy_n(across.data(), width, gx);
      std::copy_n(down.data(), width, gy);
      continue;
    }
    // Each value gives way to a steeper one among the next two, so a pixel's first gets its best.
    for (int i = 0; i < values; i += kLanes) {
      Shorts best_x(int16_t{0}), best_y = best_x, best = best_x;
      for (int channel = 0; channel < 3; ++channel) {
        const Shorts x = Shorts::load_unaligned(&across[i + channel]);
        const Shorts y = Shorts::load_unaligned(&down[i + channel]);
        const Shorts steepness = xsimd::abs(x) + xsimd::abs(y);
        best_x = xsimd::select(steepness > best, x, best_x);
        best_y = xsimd::select(steepness > best, y, best_y);
        best = xsimd::max(steepness, best);
      }
      best_x.store_unaligned(&across[i]);
      best_y.store_unaligned(&down[i]);
    }
    copy_every_third(across.data(), width, gx);
    copy_every_third(down.data(), width, gy);
  }
}

}  // namespace shapewalk

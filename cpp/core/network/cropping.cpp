#include "core/network/cropping.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>
#include <xsimd/xsimd.hpp>

namespace shapewalk {
namespace {

using Pixel = xsimd::make_sized_batch_t<float, kMaxCropChannels>;

// What one row or column of the piece takes from those of the picture.
template <int Samples>
struct Taps {
  Taps(double centre, double step, int length) {
    for (int n = 0; n < 2 * Samples; ++n) {
      const double place = centre + step * ((n / 2 + 0.5) / Samples - 0.5);
      const double index = std::floor(place) + n % 2;
      const bool inside = index >= 0 && index < length;
      at[n] = int(std::clamp(index, 0., length - 1.));
      weight[n] = inside ? float((1 - std::abs(place - index)) / Samples) : 0;
    }
  }

  std::array<int, 2 * Samples> at;
  std::array<float, 2 * Samples> weight;
};

template <int Samples>
void crop_with(const uint8_t* picture, Extent extent, CropPlace place, uint8_t* piece, int width,
               int height) {
  const int channels = extent.channels;
  std::vector<Taps<Samples>> columns;
  for (int i = 0; i < width; ++i)
    columns.emplace_back(place.x + i * place.step, place.step, extent.width);
  const int left = std::ranges::min(columns.front().at);
  const int length = (std::ranges::max(columns.back().at) + 1 - left) * channels,
            wide = width * channels;
  for (auto& column : columns) {
    for (int& at : column.at) at = (at - left) * channels;
  }

  // Rows are mixed first, a whole line at a time, and then that line's columns.
  std::vector<float> line(length + kMaxCropChannels), mixed(wide + kMaxCropChannels);
  for (int j = 0; j < height; ++j, piece += wide) {
    const Taps<Samples> rows(place.y + j * place.step, place.step, extent.height);
    const uint8_t* from[2 * Samples];
    for (int n = 0; n < 2 * Samples; ++n) {
      from[n] = picture + (size_t(rows.at[n]) * extent.width + left) * channels;
    }
    float* __restrict sums = line.data();
    for (int k = 0; k < length; ++k) {
      float sum = 0;
      for (int n = 0; n < 2 * Samples; ++n) sum += rows.weight[n] * from[n][k];
      sums[k] = sum;
    }
    float* __restrict into = mixed.data();
    const Taps<Samples>* column = columns.data();
    for (int k = 0; k < wide; k += channels, ++column) {
      Pixel sum(0.5f);
      for (int n = 0; n < 2 * Samples; ++n) {
        sum += Pixel::load_unaligned(sums + column->at[n]) * column->weight[n];
      }
      sum.store_unaligned(into + k);  // The next pixel overwrites any lanes to spare.
    }
    std::transform(into, into + wide, piece, [](float level) { return uint8_t(int(level)); });
  }
}

// A piece whose pixels are the picture's own, from (x, y).
void copy_piece(const uint8_t* picture, Extent extent, int x, int y, uint8_t* piece, int width,
                int height) {
  const size_t channels = extent.channels;
  std::fill_n(piece, channels * width * height, 0);
  const int left = std::max(x, 0), right = std::min(x + width, extent.width);
  for (int j = std::max(y, 0); left < right && j < std::min(y + height, extent.height); ++j) {
    std::copy_n(picture + (size_t(j) * extent.width + left) * channels, (right - left) * channels,
                piece + (size_t(j - y) * width + left - x) * channels);
  }
}

}  // namespace

void crop(const uint8_t* picture, Extent extent, CropPlace place, uint8_t* piece, int width,
          int height) {
  const int x = int(std::clamp(place.x, -1e9, 1e9)), y = int(std::clamp(place.y, -1e9, 1e9));
  if (place.step == 1 && place.samples == 1 && x == place.x && y == place.y) {
    return copy_piece(picture, extent, x, y, piece, width, height);
  }
  constexpr std::array ways{crop_with<1>, crop_with<2>, crop_with<3>, crop_with<kMaxCropSamples>};
  ways[place.samples - 1](picture, extent, place, piece, width, height);
}

}  // namespace shapewalk

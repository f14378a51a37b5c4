#include "core/contour/row_sums.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "core/contour/spans.hpp"

namespace shapewalk {
namespace {

// Running sums across the lanes of a batch.
template <size_t kBytes = sizeof(int32_t)>
Ints running_sums(Ints values) {
  if constexpr (kBytes >= sizeof(Ints)) {
    return values;
  } else {
    return running_sums<2 * kBytes>(values + xsimd::slide_left<kBytes>(values));
  }
}

// Spelled out, since versions of xsimd disagree on the arguments of make_batch_constant.
template <size_t... kLane>
constexpr auto last_lane(std::index_sequence<kLane...>) {
  return xsimd::batch_constant<uint32_t, xsimd::default_arch, (kLane | (Ints::size - 1))...>();
}

void sum_row(const int32_t* values, int width, int32_t* sums) {
  constexpr int kLanes = Ints::size;
  constexpr auto last = last_lane(std::make_index_sequence<kLanes>());
  sums[0] = 0;
  Ints before(0);
  int x = 0;
  for (; x + kLanes <= width; x += kLanes) {
    const Ints within = running_sums(Ints::load_unaligned(values + x));
    (before + within).store_unaligned(sums + x + 1);
    before += xsimd::swizzle(within, last);
  }
  for (; x < width; ++x) sums[x + 1] = static_cast<uint32_t>(sums[x]) + values[x];
}

}  // namespace

RowSums::RowSums(int width, int height, int channels)
    : width(width),
      height(height),
      channels(channels),
      sums_(new int32_t[channels * plane_size()]) {}

void RowSums::set_values(int channel, const int32_t* values) {
  for (size_t y = 0; y < static_cast<size_t>(height); ++y) {
    sum_row(values + y * width, width, &sums_[channel * plane_size() + y * stride()]);
  }
}

void RowSums::set_mask(int channel, const uint8_t* mask) {
  std::vector<int32_t> row(width);
  for (size_t y = 0; y < static_cast<size_t>(height); ++y) {
    std::transform(mask + y * width, mask + (y + 1) * width, row.begin(),
                   [](uint8_t value) { return value != 0; });
    sum_row(row.data(), width, &sums_[channel * plane_size() + y * stride()]);
  }
}

std::vector<ColourCounts> colour_row_sums(const uint8_t* colours, int width, int height) {
  std::vector<ColourCounts> sums;
  for (int y = 0; y < height; ++y) {
    ColourCounts counts = sums.emplace_back();
    for (int x = 0; x < width; ++x) ++counts[*colours++], sums.push_back(counts);
  }
  return sums;
}

bool count_pixels(const RowSums& table, std::span<const double> triangles, int64_t* counts) {
  const size_t count = triangles.size() / 6;
  const int32_t* plane = table.plane(0);
  const int stride = table.stride();
  for (size_t first = 0; first < count; first += kTriangleLanes) {
    const size_t used = std::min(kTriangleLanes, count - first);
    double corners[6][kTriangleLanes] = {};
    for (size_t lane = 0; lane < used; ++lane) {
      for (size_t k = 0; k < 6; ++k) corners[k][lane] = triangles[6 * (first + lane) + k];
    }
    Triangles batch;
    for (size_t k = 0; k < 3; ++k) {
      batch.x[k] = Doubles::load_unaligned(corners[2 * k]);
      batch.y[k] = Doubles::load_unaligned(corners[2 * k + 1]);
      const auto near = [](Doubles at) { return xsimd::abs(at) <= kMaxCoordinate; };
      if (!xsimd::all(near(batch.x[k]) & near(batch.y[k]))) return false;
    }
    Ends all(0), set(0);
    for_each_span(batch, table.width, table.height, [&](Ints rows, Ends columns) {
      all += columns;
      set += Ints::gather(plane, rows * stride + columns);
    });
    const auto pixels = differences(all), ones = differences(set);
    for (size_t lane = 0; lane < used; ++lane) {
      counts[2 * (first + lane)] = pixels[lane] - ones[lane];
      counts[2 * (first + lane) + 1] = ones[lane];
    }
  }
  return true;
}

}  // namespace shapewalk

#include "core/network/heat_maps.hpp"

#include <algorithm>
#include <cmath>
#include <xsimd/xsimd.hpp>

namespace shapewalk {
namespace {

using Floats = xsimd::batch<float>;
constexpr int kLanes = Floats::size;
constexpr float kColdest = -30;                          // Log heat, from the hottest
constexpr float kLeastLogScale = -4, kMostLogScale = 2;  // As in training

Peak voted(const float* cells, Extent extent, int count, int point, int hottest, float heat,
           float total) {
  const int middle[] = {std::clamp(hottest % extent.width, 1, extent.width - 2),
                        std::clamp(hottest / extent.width, 1, extent.height - 2)};
  double sum = 0, mean[2] = {}, square[2] = {};
  for (int n = 0; n < 9; ++n) {
    const int at[] = {middle[0] + n % 3 - 1, middle[1] + n / 3 - 1};
    const float* cell = cells + size_t(at[1] * extent.width + at[0]) * extent.channels;
    const float* said = cell + count + 4 * point;
    const double weight = std::exp(std::max(cell[point] - heat, kColdest));
    sum += weight;
    for (int axis = 0; axis < 2; ++axis) {
      const double vote = at[axis] + said[axis];
      const float log_scale = std::clamp(said[2 + axis], kLeastLogScale, kMostLogScale);
      mean[axis] += weight * vote;
      square[axis] += weight * (vote * vote + 2 * std::exp(2 * log_scale));
    }
  }
  // Heat that lies elsewhere means that the point may too.
  const auto sd = [&](int axis) {
    return float(std::sqrt(square[axis] / sum - std::pow(mean[axis] / sum, 2)) * total / sum);
  };
  return {float(mean[0] / sum), float(mean[1] / sum), sd(0), sd(1)};
}

}  // namespace

std::vector<Peak> heat_peaks(const float* cells, Extent extent, int count) {
  std::vector<Peak> peaks;
  for (int first = 0; first < count; first += kLanes) {
    const auto heat_of = [&](int cell) {
      return Floats::load_unaligned(cells + size_t(cell) * extent.channels + first);
    };
    Floats most = heat_of(0), where(0.f), total(0.f);
    for (int cell = 1; cell < extent.height * extent.width; ++cell) {
      const auto hotter = heat_of(cell) > most;
      most = xsimd::select(hotter, heat_of(cell), most);
      where = xsimd::select(hotter, Floats(float(cell)), where);
    }
    for (int cell = 0; cell < extent.height * extent.width; ++cell) {
      total += xsimd::exp(xsimd::max(heat_of(cell) - most, Floats(kColdest)));
    }
    for (int lane = 0; lane < std::min(kLanes, count - first); ++lane) {
      peaks.push_back(voted(cells, extent, count, first + lane, int(where.get(lane)),
                            most.get(lane), total.get(lane)));
    }
  }
  return peaks;
}

}  // namespace shapewalk

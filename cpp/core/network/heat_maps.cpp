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

struct Hottest {
  int x, y;
  float heat, total;  // Its log heat, and the sum of all cells' heats over its own
};

void vote(Activations heat, Activations features, const Readout& readout, int point,
          Hottest hottest, float* peak) {
  const int outputs = readout.outputs, channels = features.extent.channels;
  const int middle[] = {std::clamp(hottest.x, 1, heat.extent.width - 2),
                        std::clamp(hottest.y, 1, heat.extent.height - 2)};
  double sum = 0, means[kMaxReadoutOutputs] = {};
  for (int n = 0; n < 9; ++n) {
    const int at[] = {middle[0] + n % 3 - 1, middle[1] + n / 3 - 1};
    float said[kMaxReadoutOutputs];
    std::copy_n(&readout.bias[point * outputs], outputs, said);
    const float* weights = &readout.weights[size_t(point) * channels * outputs];
    for (const float feature : std::span(features.at(at[1], at[0]), channels)) {
      for (int k = 0; k < outputs; ++k) said[k] += feature * *weights++;
    }
    const double weight = std::exp(std::max(heat.at(at[1], at[0])[point] - hottest.heat, kColdest));
    sum += weight;
    for (int axis = 0; axis < 2; ++axis) {
      const double place = at[axis] + double(said[axis]);
      const float log_scale = std::clamp(said[2 + axis], kLeastLogScale, kMostLogScale);
      means[axis] += weight * place;
      means[2 + axis] += weight * (place * place + 2 * std::exp(2 * log_scale));
    }
    for (int k = kPlaceOutputs; k < outputs; ++k) means[k] += weight * said[k];
  }
  for (int k = 0; k < outputs; ++k) peak[k] = float(means[k] /= sum);
  // Heat that lies elsewhere means that the point may too.
  for (int axis = 0; axis < 2; ++axis) {
    peak[2 + axis] =
        float(std::sqrt(means[2 + axis] - std::pow(means[axis], 2)) * hottest.total / sum);
  }
}

}  // namespace

void heat_peaks(Activations heat, Activations features, const Readout& readout, float* peaks) {
  for (int first = 0; first < readout.points; first += kLanes) {
    const auto for_each_cell = [&](auto use) {
      for (int y = 0; y < heat.extent.height; ++y) {
        for (int x = 0; x < heat.extent.width; ++x)
          use(x, y, Floats::load_unaligned(heat.at(y, x) + first));
      }
    };
    Floats most = xsimd::minusinfinity<Floats>(), column(0.f), row(0.f), total(0.f);
    for_each_cell([&](int x, int y, Floats here) {
      const auto hotter = here > most;
      most = xsimd::select(hotter, here, most);
      column = xsimd::select(hotter, Floats(float(x)), column);
      row = xsimd::select(hotter, Floats(float(y)), row);
    });
    for_each_cell([&](int, int, Floats here) {
      total += xsimd::exp(xsimd::max(here - most, Floats(kColdest)));
    });
    for (int lane = 0; lane < std::min(kLanes, readout.points - first); ++lane) {
      const Hottest hottest{int(column.get(lane)), int(row.get(lane)), most.get(lane),
                            total.get(lane)};
      vote(heat, features, readout, first + lane, hottest,
           peaks + (first + lane) * readout.outputs);
    }
  }
}

}  // namespace shapewalk

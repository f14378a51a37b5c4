// Reads points off a network's heat maps.
#pragma once

#include <span>

#include "core/network/convolution.hpp"

namespace shapewalk {

// What a cell says of a point: its offsets along x and y, the logs of their Laplace scales, and
// then anything else. Each is a linear function of the cell's features.
struct Readout {
  int points, outputs;
  std::span<const float> weights;  // points x features x outputs
  std::span<const float> bias;     // points x outputs
};
constexpr int kPlaceOutputs = 4, kMaxReadoutOutputs = 16;

// Each point, by the votes of the 3 x 3 cells around its hottest. Channel n of `heat` is the log
// heat of point n. A row of `peaks` is x, y and their standard deviations, in cells, and then the
// mean of each further output.
void heat_peaks(Activations heat, Activations features, const Readout& readout, float* peaks);

}  // namespace shapewalk

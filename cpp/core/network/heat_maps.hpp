// Reads points off a network's heat maps.
#pragma once

#include <vector>

#include "core/network/convolution.hpp"

namespace shapewalk {

struct Peak {  // In cells
  float x, y, sd_x, sd_y;
};

// Each of `count` points, by the votes of the 3 x 3 cells around its hottest. A cell holds every
// point's log heat; then for each, its offsets along x and y and the logs of their Laplace scales.
std::vector<Peak> heat_peaks(const float* cells, Extent extent, int count);

}  // namespace shapewalk

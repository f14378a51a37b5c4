// Cuts an upright piece out of a picture, at any scale.
#pragma once

#include <cstdint>

#include "core/network/convolution.hpp"

namespace shapewalk {

constexpr int kMaxCropChannels = 4, kMaxCropSamples = 4;

// The piece's pixel (i, j) shows (x + i * step, y + j * step) of the picture. It is the mean of
// `samples` x `samples` bilinear samples, spread evenly over it.
struct CropPlace {
  double x, y, step;
  int samples;
};

// Beyond the picture, all is zero.
void crop(const uint8_t* picture, Extent extent, CropPlace place, uint8_t* piece, int width,
          int height);

}  // namespace shapewalk

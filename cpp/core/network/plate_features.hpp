// What a network is told about each pixel: its colour, and how that differs from the background.
#pragma once

#include <cstddef>
#include <cstdint>

namespace shapewalk {

constexpr int kPlateFeatures = 8;

// From BGR `image` and BGRA `plate`, eight levels a pixel: three colours, their three differences
// about 128, the grey of the differences' sizes, and 255 where the plate is known. Where it is not,
// there is no difference. Feature n's level is looked up in row n of `tables`.
void plate_features(const uint8_t* image, const uint8_t* plate, size_t pixels,
                    const float (*tables)[256], float* features, bool backwards = false);

}  // namespace shapewalk

// The background plate: each byte's median over a few aligned frames.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace shapewalk {

constexpr int kMaxMedianLayers = 16;

// From BGR `layers` and an `alpha` for each pixel, to BGRA. Of two middle values, the lower counts.
void median_plate(std::span<const uint8_t* const> layers, const uint8_t* alpha, size_t pixels,
                  uint8_t* plate);

}  // namespace shapewalk

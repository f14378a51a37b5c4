// The compass operator (Ruzon and Tomasi, 2001): how unlike the colours of two half discs are.
#pragma once

#include <cstdint>

namespace shapewalk {

constexpr int kCompassColours = 16;

// `colours` holds a palette index for each pixel, in a picture that has a margin of `side` / 2
// around the `width` x `height` pixels wanted. `halves` is `side` x `side`: the weights of one half
// disc less those of the other. `ground` is the distance between each two colours of the palette.
// Writes the earth mover's distance between the halves, with the nearest colours matched first.
void compass_distances(const uint8_t* colours, int width, int height, const float* halves, int side,
                       const float* ground, float* distances);

}  // namespace shapewalk

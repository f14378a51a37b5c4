// The slope of a picture, in whichever colour channel it is steepest.
#pragma once

#include <cstdint>

namespace shapewalk {

// Sobel's operator after a 3 x 3 binomial blur. `image` is height x width x channels, with one or
// three channels, and its border repeats. `gx` and `gy` are height x width.
void steepest_gradients(const uint8_t* image, int width, int height, int channels, int16_t* gx,
                        int16_t* gy);

}  // namespace shapewalk

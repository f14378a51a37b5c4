// Moves the boundary of a soft foreground onto the picture's own edges.
#pragma once

#include <cstdint>

namespace shapewalk {

struct MattingOptions {
  int radius;        // Of the window in which local colours are averaged, in pixels
  float sure;        // The log odds from which a pixel counts as an example of its side
  float local_gain;  // The most log odds that the neighbouring background's colour can give
  float plate_gain;  // The same for the background plate
  float noise;       // Squared colour distances below this say little
};

// Adds to each pixel's `log_odds` of being foreground by how much nearer its colour is to the
// foreground around it than to the background around it, and than to the plate. `image` is BGR;
// `plate` is BGRA, opaque where known, or null.
void sharpen_foreground(const uint8_t* image, const uint8_t* plate, int width, int height,
                        const MattingOptions& options, float* log_odds);

}  // namespace shapewalk

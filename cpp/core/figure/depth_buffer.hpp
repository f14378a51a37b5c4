// Draws a triangle mesh with hidden surfaces removed, for the rendered figure.
#pragma once

#include <cstdint>
#include <span>

namespace shapewalk {

// Each vertex is `channels` floats: x, y, depth, then any attributes. Each pixel of `image`
// (height x width x channels) gets those of the nearest face over its centre, and `nearest` gets
// that face's index, or -1.
void draw_faces(std::span<const float> vertices, int channels, std::span<const int32_t> faces,
                int width, int height, float* image, int32_t* nearest);

}  // namespace shapewalk

#include "core/figure/depth_buffer.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace shapewalk {
namespace {

// The pixel centres, from first to past the last, that lie between three coordinates.
std::pair<int, int> centres_between(float a, float b, float c, int size) {
  const auto clamped = [&](float at) { return static_cast<int>(std::clamp(at, 0.f, 1.f * size)); };
  return {clamped(std::ceil(std::min({a, b, c}))), clamped(std::floor(std::max({a, b, c})) + 1)};
}

}  // namespace

void draw_faces(std::span<const float> vertices, int channels, std::span<const int32_t> faces,
                int width, int height, float* image, int32_t* nearest) {
  const size_t pixels = static_cast<size_t>(width) * height;
  std::fill_n(nearest, pixels, -1);
  std::fill_n(image, pixels * channels, 0.f);
  for (size_t face = 0; face < faces.size() / 3; ++face) {
    const auto corner = [&](int k) { return &vertices[size_t(faces[3 * face + k]) * channels]; };
    const float *a = corner(0), *b = corner(1), *c = corner(2);
    const float area = (b[0] - a[0]) * (c[1] - a[1]) - (c[0] - a[0]) * (b[1] - a[1]);
    if (!std::isnormal(area)) continue;
    const auto [left, right] = centres_between(a[0], b[0], c[0], width);
    const auto [top, bottom] = centres_between(a[1], b[1], c[1], height);
    for (int y = top; y < bottom; ++y) {
      for (int x = left; x < right; ++x) {
        const float of_b = ((x - a[0]) * (c[1] - a[1]) - (c[0] - a[0]) * (y - a[1])) / area;
        const float of_c = ((b[0] - a[0]) * (y - a[1]) - (x - a[0]) * (b[1] - a[1])) / area;
        const float of_a = 1 - of_b - of_c;
        // The slack closes cracks that rounding would leave between neighbouring faces.
        if (std::min({of_a, of_b, of_c}) < -1e-4f) continue;
        const auto blend = [&](int k) { return of_a * a[k] + of_b * b[k] + of_c * c[k]; };
        const size_t at = static_cast<size_t>(y) * width + x;
        float* pixel = image + at * channels;
        if (nearest[at] >= 0 && pixel[2] <= blend(2)) continue;
        nearest[at] = static_cast<int32_t>(face);
        for (int k = 0; k < channels; ++k) pixel[k] = blend(k);
      }
    }
  }
}

}  // namespace shapewalk

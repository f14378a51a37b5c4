#include "core/contour/compass.hpp"

#include <algorithm>
#include <array>
#include <tuple>
#include <vector>
#include <xsimd/xsimd.hpp>

namespace shapewalk {

void compass_distances(const uint8_t* colours, int width, int height, const float* halves, int side,
                       const float* ground, float* distances) {
  using Floats = xsimd::batch<float>;
  std::vector<std::tuple<float, int, int>> routes;
  for (int a = 0; a < kCompassColours; ++a) {
    for (int b = 0; b < a; ++b) routes.emplace_back(ground[a * kCompassColours + b], a, b);
  }
  std::ranges::sort(routes);

  const size_t stride = width + side - 1, pixels = stride * (height + side - 1);
  std::vector<float> labels(colours, colours + pixels), row(width + Floats::size);
  labels.resize(pixels + Floats::size);
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; x += Floats::size) {
      std::array<Floats, kCompassColours> surplus;
      surplus.fill(0.f);
      for (int tap = 0; tap < side * side; ++tap) {
        if (halves[tap] == 0) continue;
        const auto label =
            Floats::load_unaligned(&labels[(y + tap / side) * stride + x + tap % side]);
        for (int c = 0; c < kCompassColours; ++c) {
          surplus[c] = xsimd::select(label == float(c), surplus[c] + halves[tap], surplus[c]);
        }
      }
      Floats work = 0.f;
      for (const auto& [length, a, b] : routes) {
        const Floats forward = xsimd::max(xsimd::min(surplus[a], -surplus[b]), Floats(0.f));
        const Floats back = xsimd::max(xsimd::min(-surplus[a], surplus[b]), Floats(0.f));
        surplus[a] -= forward - back, surplus[b] += forward - back;
        work += (forward + back) * length;
      }
      work.store_unaligned(&row[x]);
    }
    std::copy_n(row.begin(), width, distances + static_cast<size_t>(y) * width);
  }
}

}  // namespace shapewalk

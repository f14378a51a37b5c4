#include "core/network/matting.hpp"

#include <algorithm>
#include <array>
#include <vector>
#include <xsimd/xsimd.hpp>

namespace shapewalk {
namespace {

using Floats = xsimd::batch<float>;
using Colour = std::array<Floats, 3>;
constexpr int kLanes = Floats::size;

// A weighted mean of colours.
struct Mean {
  Colour sum{0.f, 0.f, 0.f};
  Floats weight = 1e-9f;

  void add(const Colour& colour, Floats share) {
    for (int c = 0; c < 3; ++c) sum[c] = xsimd::fma(colour[c], share, sum[c]);
    weight += share;
  }
  Colour colour() const {
    const Floats scale = 1.f / weight;
    return {sum[0] * scale, sum[1] * scale, sum[2] * scale};
  }
};

Floats squared_distance(const Colour& a, const Colour& b) {
  Floats sum = 0.f;
  for (int c = 0; c < 3; ++c) sum += (a[c] - b[c]) * (a[c] - b[c]);
  return sum;
}

// A smooth step from nearly 0 to 1. It never reaches 0, so that every window has a mean.
Floats step_up(Floats x) {
  const Floats t = xsimd::clip(x * 0.25f + 0.5f, Floats(0.f), Floats(1.f));
  return t * t * (3.f - 2.f * t) + 1e-4f;
}

}  // namespace

void sharpen_foreground(const uint8_t* image, const uint8_t* plate, int width, int height,
                        const MattingOptions& options, float* log_odds) {
  // Planes of blue, green, red and the two sides' weights, in a border that weighs nothing.
  const int radius = options.radius;
  const ptrdiff_t stride = width + 2 * radius + kLanes, plane = stride * (height + 2 * radius);
  std::vector<float> planes(5 * plane), odds(width + kLanes);
  const auto place = [&](int x, int y) { return &planes[(y + radius) * stride + x + radius]; };
  const auto colour_at = [&](const float* at) {
    return Colour{Floats::load_unaligned(at), Floats::load_unaligned(at + plane),
                  Floats::load_unaligned(at + 2 * plane)};
  };
  for (int y = 0; y < height; ++y) {
    float* row = place(0, y);
    const uint8_t* pixels = image + size_t{3} * y * width;
    for (int c = 0; c < 3; ++c) {
      for (int x = 0; x < width; ++x) row[c * plane + x] = pixels[3 * x + c];
    }
    std::copy_n(log_odds + static_cast<size_t>(y) * width, width, odds.begin());
    for (int x = 0; x < width; x += kLanes) {
      const Floats given = Floats::load_unaligned(&odds[x]);
      step_up(given - options.sure).store_unaligned(row + 3 * plane + x);
      step_up(-given - options.sure).store_unaligned(row + 4 * plane + x);
    }
    for (int side : {3, 4}) std::fill_n(row + side * plane + width, kLanes, 0.f);
  }

  // Further from zero than this, colour cannot change a pixel's side or move the boundary much.
  const float reach = options.local_gain + options.plate_gain + 2;
  for (int y = 0; y < height; ++y) {
    float* row = log_odds + static_cast<size_t>(y) * width;
    std::copy_n(row, width, odds.begin());
    std::fill_n(odds.begin() + width, kLanes, -reach);
    for (int x = 0; x < width; x += kLanes) {
      const Floats given = Floats::load_unaligned(&odds[x]);
      const auto in_doubt = xsimd::abs(given) < reach;
      if (xsimd::none(in_doubt)) continue;
      Mean person, behind;
      for (int dy = -radius; dy <= radius; ++dy) {
        for (const float* at = place(x - radius, y + dy); at <= place(x + radius, y + dy); ++at) {
          const Colour colour = colour_at(at);
          person.add(colour, Floats::load_unaligned(at + 3 * plane));
          behind.add(colour, Floats::load_unaligned(at + 4 * plane));
        }
      }
      const Colour colour = colour_at(place(x, y));
      const Floats to_person = squared_distance(colour, person.colour());
      const auto vote = [&](const Colour& other) {
        const Floats to_other = squared_distance(colour, other);
        return (to_other - to_person) / (to_other + to_person + options.noise);
      };
      Floats change = options.local_gain * vote(behind.colour());
      if (plate) {
        float bgra[4][kLanes] = {};
        const uint8_t* pixels = plate + 4 * (static_cast<size_t>(y) * width + x);
        for (int k = 0; k < std::min(kLanes, width - x); ++k) {
          for (int c = 0; c < 4; ++c) bgra[c][k] = pixels[4 * k + c];
        }
        const auto channel = [&](int c) { return Floats::load_unaligned(bgra[c]); };
        const Floats said = options.plate_gain * vote({channel(0), channel(1), channel(2)});
        change += xsimd::select(channel(3) > 250.f, said, Floats(0.f));
      }
      xsimd::select(in_doubt, given + change, given).store_unaligned(&odds[x]);
    }
    std::copy_n(odds.begin(), width, row);
  }
}

}  // namespace shapewalk

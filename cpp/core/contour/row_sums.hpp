// Prefix sums along each row of a picture, which give the sum over any span in two reads.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace shapewalk {

// Vertices further out than this would lose the precision that decides a pixel.
constexpr double kMaxCoordinate = 1e9;

class RowSums {
 public:
  // Room for `channels` planes. Each must be set before it is read.
  RowSums(int width, int height, int channels);

  // Sums wrap round at 32 bits, so a plane may hold signed values.
  void set_values(int channel, const int32_t* values);
  // Counts the pixels that are not zero.
  void set_mask(int channel, const uint8_t* mask);

  // Entry `y * stride() + x` is the sum over the first x pixels of row y.
  const int32_t* plane(int channel) const { return &sums_[channel * plane_size()]; }
  int stride() const { return width + 1; }

  const int width, height, channels;

 private:
  size_t plane_size() const { return static_cast<size_t>(stride()) * height; }
  std::unique_ptr<int32_t[]> sums_;
};

constexpr int kColours = 8;
using ColourCounts = std::array<uint16_t, kColours>;

// The counts of each colour, laid out as a plane of RowSums. `colours` are below kColours.
std::vector<ColourCounts> colour_row_sums(const uint8_t* colours, int width, int height);

// For each triangle (x, y three times), the pixels inside that are zero and that are not, in a
// table whose first plane is a mask. Returns false if a coordinate is NaN or past kMaxCoordinate.
bool count_pixels(const RowSums& table, std::span<const double> triangles, int64_t* counts);

}  // namespace shapewalk

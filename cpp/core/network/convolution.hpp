// Convolution by its definition, in tiles whose sums stay in registers.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <new>
#include <span>

namespace shapewalk {

// Every filter's number of outputs is a multiple of this, the widest vector of floats.
constexpr int kChannelGroup = 16;

// Uninitialised floats that start on a cache line, so that no vector straddles two.
class AlignedFloats {
 public:
  explicit AlignedFloats(size_t size = 0)
      : size_(size), values_(static_cast<float*>(::operator new(size * sizeof(float), kLine))) {}
  explicit AlignedFloats(std::span<const float> values) : AlignedFloats(values.size()) {
    std::uninitialized_copy(values.begin(), values.end(), data());
  }
  size_t size() const { return size_; }
  float* data() const { return values_.get(); }

 private:
  static constexpr std::align_val_t kLine{kChannelGroup * sizeof(float)};
  struct Free {
    void operator()(float* values) const { ::operator delete(values, kLine); }
  };
  size_t size_;
  std::unique_ptr<float, Free> values_;
};

struct Extent {
  int height, width, channels;
};

// A view of pixels whose channels lie together. A 3 x 3 filter reads a border of one around it.
struct Activations {
  Extent extent;
  float* first;
  ptrdiff_t row;  // Floats from one row to the next

  float* at(int y, int x) const { return first + y * row + x * extent.channels; }
};

// Activations with a border of zeros, so that no loop tests for the edge.
struct Padded : Activations {
  Padded() = default;
  explicit Padded(Extent e) : values(size_t(e.height + 2) * (e.width + 2) * e.channels) {
    extent = e, row = (e.width + 2) * e.channels, first = values.data() + row + e.channels;
    std::fill_n(at(-1, -1), row + e.channels, 0.f);
    for (int y = 0; y < e.height; ++y) std::fill_n(at(y, e.width), 2 * e.channels, 0.f);
    std::fill_n(at(e.height, -1), row, 0.f);
  }

  void fill(const float* unpadded) const {
    const size_t length = size_t(extent.width) * extent.channels;
    for (int y = 0; y < extent.height; ++y) std::copy_n(unpadded + y * length, length, at(y, 0));
  }

  AlignedFloats values;
};

// Copies the pixels, without any border.
inline void copy_out(Activations from, float* unpadded) {
  const size_t length = size_t(from.extent.width) * from.extent.channels;
  for (int y = 0; y < from.extent.height; ++y)
    std::copy_n(from.at(y, 0), length, unpadded + y * length);
}

struct Filter {
  int kernel, stride;
  bool rectified;
  const float* weights;  // kernel x kernel x inputs x outputs
  const float* bias;     // Or null
};

void convolve(const Filter& filter, Activations in, Activations out);

}  // namespace shapewalk

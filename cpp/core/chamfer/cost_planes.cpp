#include "core/chamfer/cost_planes.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <numbers>
#include <tuple>
#include <vector>
#include <xsimd/xsimd.hpp>

namespace shapewalk {
namespace {

using Bytes = xsimd::batch<uint8_t>;
using Floats = xsimd::batch<float>;
using Packed = xsimd::batch<uint32_t>;
constexpr int kRun = Bytes::size;
constexpr ptrdiff_t kOverrun = 512;  // Vector loads may pass the last byte that counts by this.

// A vector's worth of bytes' pixels. Quarter q holds every fourth pixel from the q-th, so that
// shifting the four quarters' costs into one 32-bit lane puts the bytes in order.
class PixelRun {
 public:
  PixelRun(const float* distance, const float* orientation, int count, CostFormula formula)
      : weight_(formula.orientation_weight / formula.cutoff) {
    alignas(64) float pixels[2][kRun] = {}, quarters[2][4][Floats::size];
    std::copy_n(distance, count, pixels[0]);
    std::copy_n(orientation, count, pixels[1]);
    for (size_t lane = 0; lane < Floats::size; ++lane) {
      for (int q = 0; q < 4; ++q) quarters[0][q][lane] = pixels[0][4 * lane + q];
      for (int q = 0; q < 4; ++q) quarters[1][q][lane] = pixels[1][4 * lane + q];
    }
    for (int q = 0; q < 4; ++q) {
      apart_[q] = Floats::load_aligned(quarters[0][q]) / (formula.scale * formula.cutoff);
      near_an_edge_ = near_an_edge_ || xsimd::any(apart_[q] < 1.f);
    }
    for (int q = 0; q < 4 && near_an_edge_; ++q) {
      std::tie(sine_[q], cosine_[q]) = xsimd::sincos(Floats::load_aligned(quarters[1][q]));
    }
  }

  // Eq. 2 for a point whose normal is (cosine, sine).
  Bytes costs(float cosine, float sine) const {
    if (!near_an_edge_) return Bytes(kFullCost);
    const Floats one(1.f), full(kFullCost);
    Packed packed(0u);
    for (int q = 0; q < 4; ++q) {
      const Floats dot = xsimd::fma(cosine_[q], Floats(cosine), sine_[q] * sine);
      const Floats tan_squared = one / xsimd::fma(dot, dot, Floats(1e-12f)) - one;
      const Floats r = xsimd::min(xsimd::fma(tan_squared, Floats(weight_), apart_[q]), one);
      const Floats inside = xsimd::fnma(r, r, one);
      const Floats tukey = xsimd::fnma(inside * inside, inside * full, full);
      packed |= xsimd::bitwise_cast<uint32_t>(xsimd::nearbyint_as_int(tukey)) << (8 * q);
    }
    return xsimd::bitwise_cast<uint8_t>(packed);
  }

 private:
  float weight_;
  bool near_an_edge_ = false;
  std::array<Floats, 4> apart_, sine_{}, cosine_{};
};

// least[x] = the least of five bytes, `step` apart, from bytes[x].
void least_of_five(const uint8_t* bytes, ptrdiff_t step, ptrdiff_t count, uint8_t* least) {
  for (ptrdiff_t x = 0; x < count; x += kRun) {
    Bytes low = Bytes::load_unaligned(bytes + x);
    for (int k = 1; k < 5; ++k) low = xsimd::min(low, Bytes::load_unaligned(bytes + x + k * step));
    low.store_unaligned(least + x);
  }
}

// Likewise their mean, with weights 0, 1, 2, 1, 0.
void mean_of_five(const uint8_t* bytes, ptrdiff_t step, ptrdiff_t count, uint8_t* means) {
  for (ptrdiff_t x = 0; x < count; x += kRun) {
    const auto load = [&](int k) { return Bytes::load_unaligned(bytes + x + k * step); };
    xsimd::avgr(xsimd::avgr(load(1), load(3)), load(2)).store_unaligned(means + x);
  }
}

}  // namespace

CostPlanes::CostPlanes(const float* distance, const float* orientation, PlaneLayout layout,
                       CostFormula formula, uint8_t outside, Pooling pooling)
    : layout_(layout), costs_(new uint8_t[(layout.rows() + kCell) * layout.stride() + kOverrun]) {
  tabulate(distance, orientation, formula);
  fill_margins(outside);
  if (layout.margin > 0) pool(pooling);
}

void CostPlanes::tabulate(const float* distance, const float* orientation, CostFormula formula) {
  const auto [width, height, bins, margin] = layout_;
  std::vector<float> cosine(bins), sine(bins);
  for (int bin = 0; bin < bins; ++bin) {
    cosine[bin] = static_cast<float>(std::cos(std::numbers::pi * bin / bins));
    sine[bin] = static_cast<float>(std::sin(std::numbers::pi * bin / bins));
  }
  const ptrdiff_t plane_size = layout_.plane_rows() * layout_.stride();
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; x += kRun) {
      const size_t at = static_cast<size_t>(y) * width + x;
      const int count = std::min(kRun, width - x);
      const PixelRun run(distance + at, orientation + at, count, formula);
      uint8_t* costs = costs_.get() + offset({x, y, 0});
      // What a whole vector spills past a row's end is written again, unless it is another plane's.
      const bool may_spill = (layout_.plane_rows() - y) * layout_.stride() - x >= kRun;
      for (int bin = 0; bin < bins; ++bin, costs += plane_size) {
        uint8_t last[kRun];
        run.costs(cosine[bin], sine[bin]).store_unaligned(may_spill ? costs : last);
        if (!may_spill) std::memcpy(costs, last, count);
      }
    }
  }
}

void CostPlanes::fill_margins(uint8_t outside) {
  uint8_t* from = costs_.get();
  for (int bin = 0; bin < layout_.bins; ++bin) {
    for (int y = 0; y < layout_.height; ++y) {
      uint8_t* row = costs_.get() + offset({0, y, bin});
      std::fill(from, row, outside);
      from = row + layout_.width;
    }
  }
  std::fill(from, costs_.get() + (layout_.rows() + kCell) * layout_.stride() + kOverrun, outside);
}

// Rounded down to even coordinates, a point and a cell of positions cover 5 x 5 pixels.
void CostPlanes::pool(Pooling pooling) {
  const auto of_five = pooling == Pooling::kLeast ? least_of_five : mean_of_five;
  const ptrdiff_t stride = layout_.stride(), cells = stride / kCell, size = phase_size();
  bounds_.reset(new uint8_t[4 * size + kOverrun]);
  std::fill_n(bounds_.get() + 4 * size, kOverrun, kFullCost);
  std::vector<uint8_t> down(stride + 3 * kRun), across(down);
  for (ptrdiff_t y = 0; y < layout_.rows(); y += 2) {
    of_five(costs_.get() + y * stride, stride, stride + kCell, down.data());
    of_five(down.data(), 1, stride, across.data());
    uint8_t* __restrict even = bounds_.get() + (y & 2) * size + (y >> 2) * cells;
    uint8_t* __restrict odd = even + size;
    const uint8_t* __restrict pooled = across.data();
    for (ptrdiff_t cell = 0; cell < cells; ++cell) {
      even[cell] = pooled[kCell * cell];
      odd[cell] = pooled[kCell * cell + 2];
    }
  }
}

}  // namespace shapewalk

// The inner loop of all chamfer matching: one silhouette at a run of neighbouring positions.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <xsimd/xsimd.hpp>

namespace shapewalk {

constexpr size_t kMaxSummed = 256;  // This many bytes add up within 16 bits.

// The sums of many vectors of bytes. Adding pairs of bytes as words needs no widening: the high
// bytes' share comes off at the end.
template <class Words>
class ByteSums {
 public:
  static constexpr int kLength = 2 * Words::size;

  void add(const uint8_t* bytes) {
    using Bytes = xsimd::batch<uint8_t, typename Words::arch_type>;
    const Words pairs = xsimd::bitwise_cast<uint16_t>(Bytes::load_unaligned(bytes));
    both_ += pairs;
    high_ += pairs >> 8;
  }

  void store(uint16_t* sums) const {
    const Words low = both_ - (high_ << 8);
    xsimd::zip_lo(low, high_).store_unaligned(sums);
    xsimd::zip_hi(low, high_).store_unaligned(sums + Words::size);
  }

 private:
  Words both_ = Words(uint16_t{0}), high_ = Words(uint16_t{0});
};

// For each of kRuns runs of bytes, `step` apart, sums those at all `offsets`. Run r goes to
// sums[r * sums_step].
template <class Words, int kRuns>
inline void sum_runs(const uint8_t* bytes, std::span<const ptrdiff_t> offsets, ptrdiff_t step,
                     uint16_t* sums, ptrdiff_t sums_step) {
  std::array<ByteSums<Words>, kRuns> runs;
  for (const ptrdiff_t offset : offsets) {
    for (int run = 0; run < kRuns; ++run) runs[run].add(bytes + offset + run * step);
  }
  for (int run = 0; run < kRuns; ++run) runs[run].store(sums + run * sums_step);
}

}  // namespace shapewalk

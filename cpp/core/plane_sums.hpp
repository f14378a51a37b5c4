// The inner loop of all chamfer matching: one silhouette at a run of neighbouring positions.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <xsimd/xsimd.hpp>

namespace shapewalk {

constexpr size_t kMaxSummed = 256;  // This many bytes add up within 16 bits.

// For each of kRuns runs, `step` bytes apart and as long as a vector of Words has bytes, sums the
// bytes at all `offsets`. Run r goes to sums[r * sums_step].
template <class Words, int kRuns>
inline void sum_runs(const uint8_t* bytes, std::span<const ptrdiff_t> offsets, ptrdiff_t step,
                     uint16_t* sums, ptrdiff_t sums_step) {
  using Bytes = xsimd::batch<uint8_t, typename Words::arch_type>;
  // Adding pairs of bytes as words needs no widening: the high bytes' share comes off at the end.
  std::array<Words, kRuns> both, high;
  both.fill(Words(uint16_t{0}));
  high.fill(Words(uint16_t{0}));
  for (const ptrdiff_t offset : offsets) {
    for (int run = 0; run < kRuns; ++run) {
      const Words pairs =
          xsimd::bitwise_cast<uint16_t>(Bytes::load_unaligned(bytes + offset + run * step));
      both[run] += pairs;
      high[run] += pairs >> 8;
    }
  }
  for (int run = 0; run < kRuns; ++run) {
    const Words low = both[run] - (high[run] << 8);
    xsimd::zip_lo(low, high[run]).store_unaligned(sums + run * sums_step);
    xsimd::zip_hi(low, high[run]).store_unaligned(sums + run * sums_step + Words::size);
  }
}

}  // namespace shapewalk

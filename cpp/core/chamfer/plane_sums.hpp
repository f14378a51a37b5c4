// The inner loop of all chamfer matching: one silhouette at a run of neighbouring positions.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <xsimd/xsimd.hpp>

namespace shapewalk {

constexpr size_t kMaxSummed = 256;  // This many bytes add up within 16 bits.

// A cost for each sixteenth of eq. 2's range, repeated to fill the widest vector.
constexpr int kLevels = 16;
struct alignas(64) CostTable {
  std::array<uint8_t, 4 * kLevels> costs;
};

// Where one point reads its bytes, and the table that converts them, or null.
struct Tap {
  ptrdiff_t offset;
  const CostTable* table;
};

template <class Bytes>
Bytes look_up(Bytes table, Bytes bytes) {
  const Bytes levels =
      xsimd::bitwise_cast<uint8_t>(xsimd::bitwise_cast<uint16_t>(bytes) >> 4) & Bytes(kLevels - 1);
  // xsimd shuffles these widths a byte at a time.
#if XSIMD_WITH_AVX512BW
  if constexpr (Bytes::size == 64)
    return _mm512_shuffle_epi8(table, levels);
  else
#endif
#if XSIMD_WITH_AVX2
      if constexpr (Bytes::size == 32)
    return _mm256_shuffle_epi8(table, levels);
  else
#endif
    return xsimd::swizzle(table, levels);
}

// The sums of many vectors of bytes. Adding pairs of bytes as words needs no widening: the high
// bytes' share comes off at the end.
template <class Words>
class ByteSums {
 public:
  static constexpr int kLength = 2 * Words::size;
  using Bytes = xsimd::batch<uint8_t, typename Words::arch_type>;

  void add(Bytes bytes) {
    const Words pairs = xsimd::bitwise_cast<uint16_t>(bytes);
    both_ += pairs;
    high_ += pairs >> 8;
  }

  void quadruple() { both_ <<= 2, high_ <<= 2; }

  void store(uint16_t* sums) const {
    const Words low = both_ - (high_ << 8);
    xsimd::zip_lo(low, high_).store_unaligned(sums);
    xsimd::zip_hi(low, high_).store_unaligned(sums + Words::size);
  }

 private:
  Words both_ = Words(uint16_t{0}), high_ = Words(uint16_t{0});
};

// For each of kRuns runs of bytes, `step` apart, sums those of all `taps`. Run r goes to
// sums[r * sums_step].
template <class Words, int kRuns>
inline void sum_runs(const uint8_t* bytes, std::span<const Tap> taps, ptrdiff_t step,
                     uint16_t* sums, ptrdiff_t sums_step) {
  std::array<ByteSums<Words>, kRuns> runs;
  using Bytes = typename ByteSums<Words>::Bytes;
  const auto add_all = [&](auto converted) {
    for (const Tap& tap : taps) {
      for (int run = 0; run < kRuns; ++run) {
        runs[run].add(converted(tap, Bytes::load_unaligned(bytes + tap.offset + run * step)));
      }
    }
  };
  if (taps.front().table) {
    add_all([](const Tap& tap, Bytes costs) {
      return look_up(Bytes::load_aligned(tap.table->costs.data()), costs);
    });
  } else {
    add_all([](const Tap&, Bytes costs) { return costs; });
  }
  for (int run = 0; run < kRuns; ++run) runs[run].store(sums + run * sums_step);
}

}  // namespace shapewalk

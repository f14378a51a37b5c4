#include "core/network/median.hpp"

#include <algorithm>
#include <xsimd/xsimd.hpp>

namespace shapewalk {

void median_plate(std::span<const uint8_t* const> layers, const uint8_t* alpha, size_t pixels,
                  uint8_t* plate) {
  using Bytes = xsimd::batch<uint8_t>;
  constexpr size_t kBlock = 512;  // Pixels, so that all layers' stay in the first cache
  alignas(64) uint8_t rows[kMaxMedianLayers][3 * kBlock] = {};
  const int count = static_cast<int>(layers.size()), middle = (count - 1) / 2;
  for (size_t first = 0; first < pixels; first += kBlock) {
    const size_t length = std::min(kBlock, pixels - first);
    for (int n = 0; n < count; ++n) std::copy_n(layers[n] + 3 * first, 3 * length, rows[n]);
    for (int end = count - 1; end >= middle; --end) {  // Half a bubble sort
      for (size_t k = 0; k < 3 * length; k += Bytes::size) {
        Bytes largest = Bytes::load_aligned(rows[0] + k);
        for (int n = 0; n < end; ++n) {
          const Bytes next = Bytes::load_aligned(rows[n + 1] + k);
          xsimd::min(largest, next).store_aligned(rows[n] + k);
          largest = xsimd::max(largest, next);
        }
        largest.store_aligned(rows[end] + k);
      }
    }
    for (size_t k = 0; k < length; ++k, plate += 4) {
      std::copy_n(rows[middle] + 3 * k, 3, plate);
      plate[3] = alpha[first + k];
    }
  }
}

}  // namespace shapewalk

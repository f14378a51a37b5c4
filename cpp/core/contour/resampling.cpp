#include "core/contour/resampling.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>

#include "core/random_lanes.hpp"

namespace shapewalk {
namespace {

using Doubles = xsimd::batch<double>;

// Sums run in fixed point, 32 bits to a stratum. They are exact, so a zero weight owns nothing.
constexpr int kStratumBits = 32;
// Weights converted at a time: few enough to stay in the first-level cache.
constexpr size_t kChunk = 512;

// The sum, or NaN if a weight is negative. Sixteen partial sums round alike at any vector width.
double checked_sum(std::span<const double> weights) {
  constexpr size_t kPartials = 16;
  std::array<double, kPartials> partial{};
  std::array<Doubles, kPartials / Doubles::size> sums, least;
  sums.fill(0.0), least.fill(0.0);
  size_t i = 0;
  for (; i + kPartials <= weights.size(); i += kPartials) {
    for (size_t k = 0; k < sums.size(); ++k) {
      const auto weight = Doubles::load_unaligned(&weights[i + k * Doubles::size]);
      sums[k] += weight;
      least[k] = xsimd::min(least[k], weight);
    }
  }
  for (size_t k = 0; k < sums.size(); ++k) {
    if (xsimd::any(least[k] < 0.0)) return NAN;
    sums[k].store_unaligned(&partial[k * Doubles::size]);
  }
  double sum = std::accumulate(partial.begin(), partial.end(), 0.0);
  for (; i < weights.size(); ++i) sum += weights[i] < 0 ? NAN : weights[i];
  return sum;
}

void to_fixed_point(std::span<const double> weights, double scale, int64_t* shares) {
  size_t i = 0;
  for (; i + Doubles::size <= weights.size(); i += Doubles::size) {
    const auto share = Doubles::load_unaligned(&weights[i]) * scale + 0.5;
    xsimd::batch_cast<int64_t>(share).store_unaligned(shares + i);
  }
  for (; i < weights.size(); ++i) shares[i] = static_cast<int64_t>(weights[i] * scale + 0.5);
}

}  // namespace

bool stratified_resample(std::span<const double> weights, uint64_t seed, std::span<int64_t> drawn) {
  const size_t size = drawn.size();
  const double total = checked_sum(weights);
  if (!(total > 1e-200 && total < 1e200)) return false;
  const double scale = std::ldexp(static_cast<double>(size), kStratumBits) / total;

  // Draw k lies `offsets[k]` before the end of stratum k. `firsts[k]` becomes the particle that
  // owns it if that particle owns no earlier draw.
  constexpr size_t kWords = xsimd::batch<uint32_t>::size;
  const size_t slots = (size + kWords) / kWords * kWords;
  const std::unique_ptr<uint32_t[]> scratch(new uint32_t[2 * slots]);
  uint32_t *offsets = scratch.get(), *firsts = offsets + slots;
  const uint64_t stream = next_seed(seed);
  for (size_t k = 0; k < slots; k += kWords) random_words(stream, k).store_unaligned(offsets + k);
  std::fill_n(firsts, slots, 0);

  // Particles after the last with any weight must not inherit a draw that rounding left over.
  size_t last = weights.size() - 1;
  while (last > 0 && !(weights[last] > 0)) --last;

  uint64_t sum = 0;
  std::array<int64_t, kChunk> shares;
  for (size_t start = 0; start < last; start += kChunk) {
    const size_t count = std::min(kChunk, last - start);
    to_fixed_point(weights.subspan(start, count), scale, shares.data());
    for (size_t i = 0; i < count; ++i) {
      sum += shares[i];
      const uint64_t stratum = sum >> kStratumBits;
      if (stratum >= size) break;
      const uint64_t draws_before = (sum + offsets[stratum]) >> kStratumBits;
      firsts[draws_before] = static_cast<uint32_t>(start + i + 1);
    }
  }

  uint32_t particle = 0;
  for (size_t k = 0; k < size; ++k) drawn[k] = particle = std::max(particle, firsts[k]);
  return true;
}

}  // namespace shapewalk

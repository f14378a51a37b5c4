// Stratified resampling (Kitagawa, 1996), without a search and without unpredictable branches.
#pragma once

#include <cstdint>
#include <span>

namespace shapewalk {

constexpr int64_t kMaxDraws = int64_t{1} << 28;

// Fills `drawn` with ascending indices into `weights`, one from each equal stratum of their sum.
// Returns false, and draws nothing, unless the weights are non-negative with an ordinary sum.
// Neither span may be longer than kMaxDraws.
bool stratified_resample(std::span<const double> weights, uint64_t seed, std::span<int64_t> drawn);

}  // namespace shapewalk

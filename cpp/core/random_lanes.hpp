// Random numbers that depend only on a seed and a counter, so that no vector width changes them.
#pragma once

#include <array>
#include <cstdint>
#include <numeric>
#include <xsimd/xsimd.hpp>

namespace shapewalk {

// 0, 1, 2, ... across a batch.
template <class T>
xsimd::batch<T> lane_numbers() {
  std::array<T, xsimd::batch<T>::size> numbers;
  std::iota(numbers.begin(), numbers.end(), T{0});
  return xsimd::load_unaligned(numbers.data());
}

// A new, well-mixed seed on each call (SplitMix64).
inline uint64_t next_seed(uint64_t& state) {
  uint64_t z = state += 0x9e3779b97f4a7c15;
  z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
  z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
  return z ^ (z >> 31);
}

// The 32-bit words numbered `first`, `first` + 1, ... of the stream that `seed` names.
inline xsimd::batch<uint32_t> random_words(uint64_t seed, size_t first) {
  auto word = lane_numbers<uint32_t>() + static_cast<uint32_t>(first + seed);
  word = (word ^ (word >> 16)) * 0x21f0aaadu + static_cast<uint32_t>(seed >> 32);
  word = (word ^ (word >> 15)) * 0x735a2d97u;
  word = (word ^ (word >> 15)) * 0x846ca68bu;
  return word ^ (word >> 16);
}

// The same stream as numbers in [0, 1).
inline xsimd::batch<float> random_fractions(uint64_t seed, size_t first) {
  return xsimd::to_float(xsimd::bitwise_cast<int32_t>(random_words(seed, first) >> 8)) * 0x1p-24f;
}

}  // namespace shapewalk

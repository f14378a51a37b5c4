// The span rasteriser: a batch of triangles, row by row, one triangle to a lane.
#pragma once

#include <array>
#include <cstdint>
#include <xsimd/xsimd.hpp>

#include "core/contour/row_sums.hpp"

namespace shapewalk {

using Doubles = xsimd::batch<double>;
using Ints = xsimd::batch<int32_t>;
constexpr size_t kTriangleLanes = Doubles::size;

// Two integers for each triangle, in neighbouring lanes: one for the left end of a span and one
// for the right. A single gather then reads both ends.
using Ends = Ints;

struct Triangles {
  std::array<Doubles, 3> x, y;
};

inline Ends join_ends(xsimd::batch<uint64_t> left, xsimd::batch<uint64_t> right) {
  return xsimd::bitwise_cast<int32_t>((left & uint64_t{0xffffffff}) | (right << 32));
}

inline Ends left_twice(Ends ends) {
  const auto pairs = xsimd::bitwise_cast<uint64_t>(ends);
  return join_ends(pairs, pairs);
}

inline Ends right_twice(Ends ends) {
  const auto right = xsimd::bitwise_cast<uint64_t>(ends) >> 32;
  return join_ends(right, right);
}

// The first pixel centres at or past two coordinates, kept within 0 to `size`, NaN included.
inline Ends centres_from(Doubles left, Doubles right, int size) {
  // Adding kShift leaves the nearest integer in the low bits. kTie keeps a centre that lies on an
  // edge on the same side of it, however the edge's slope was rounded.
  constexpr double kShift = 0x1.8p52, kTie = 0x1p-32;
  const auto bits = [](Doubles at) {
    return xsimd::bitwise_cast<uint64_t>((at + (0.5 - kTie)) + kShift);
  };
  return xsimd::clip(join_ends(bits(left), bits(right)), Ints(0), Ints(size));
}

// Right minus left, for each triangle.
inline std::array<int32_t, kTriangleLanes> differences(Ends ends) {
  std::array<uint32_t, Ints::size> lanes;
  xsimd::bitwise_cast<uint32_t>(ends).store_unaligned(lanes.data());
  std::array<int32_t, kTriangleLanes> result;
  for (size_t k = 0; k < kTriangleLanes; ++k) result[k] = lanes[2 * k + 1] - lanes[2 * k];
  return result;
}

// Calls `visit(rows, columns)` for each row of the triangles that lies in the picture. A span holds
// the pixels whose centres are inside; left and top edges count as inside. Triangles that have run
// out of rows get empty spans. Every row and column is a valid place in a RowSums of this size.
template <class Visit>
void for_each_span(Triangles triangles, int width, int height, Visit&& visit) {
  auto& [x, y] = triangles;
  const auto order = [&x = x, &y = y](int a, int b) {
    const auto swap = y[b] < y[a];
    const Doubles xa = x[a], ya = y[a];
    x[a] = xsimd::select(swap, x[b], xa), y[a] = xsimd::select(swap, y[b], ya);
    x[b] = xsimd::select(swap, xa, x[b]), y[b] = xsimd::select(swap, ya, y[b]);
  };
  order(0, 1), order(1, 2), order(0, 1);
  // Each edge runs downward from its upper end, so two triangles that share it cut it alike.
  const auto slope = [&x = x, &y = y](int a, int b) {
    return (x[b] - x[a]) / xsimd::max(y[b] - y[a], Doubles(1e-100));
  };
  const Doubles whole = slope(0, 2), upper = slope(0, 1), lower = slope(1, 2);

  Doubles row = xsimd::clip(xsimd::ceil(y[0]), Doubles(0.0), Doubles(height));
  const Doubles end = xsimd::min(y[2], Doubles(height));
  Ints rows = centres_from(row, row, height - 1);
  for (int done = 0; done < height; ++done, row += 1.0) {
    const auto open = row < end;
    if (xsimd::none(open)) break;
    const Doubles down = row - y[0], a = xsimd::fma(down, whole, x[0]);
    const Doubles b = xsimd::select(row < y[1], xsimd::fma(down, upper, x[0]),
                                    xsimd::fma(row - y[1], lower, x[1]));
    const Doubles left = xsimd::min(a, b);
    visit(rows, centres_from(left, xsimd::select(open, xsimd::max(a, b), left), width));
    rows = xsimd::min(rows + 1, Ints(height - 1));
  }
}

}  // namespace shapewalk

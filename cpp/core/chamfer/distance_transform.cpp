// Two sweeps find the nearest edge in each column. Along a row, the column that holds the nearest
// edge never moves left as the pixel moves right. So bisection finds that column at the ends of
// each block of pixels, and the block's pixels try only the columns between, all at once.
#include "core/chamfer/distance_transform.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <numeric>
#include <vector>
#include <xsimd/xsimd.hpp>

namespace shapewalk {
namespace {

using Floats = xsimd::batch<float>;
using Ints = xsimd::batch<int32_t>;
constexpr int kLanes = Ints::size;
constexpr int kVectors = 2;  // Two chains of comparisons hide each other's latency.
constexpr int kBlock = kVectors * kLanes;
constexpr float kNoEdge = 2 * kMaxFieldSide - 1;

// A row's last vector would run past its end, so rows pass through buffers of whole blocks.
template <class T>
std::vector<T> row_buffer(int width, T value) {
  return std::vector<T>(static_cast<size_t>(width) + 2 * kBlock, value);
}

// The nearest edge pixel met so far in each column, as rows go by in one direction.
struct ColumnSweep {
  explicit ColumnSweep(int width)
      : gap(row_buffer(width, kNoEdge)), angle(row_buffer(width, 0.f)) {}

  // Moves on by a row, in which the columns have edges `row_gap` away.
  void advance(const float* row_gap, const float* row_angle, int width) {
    int x = 0;
    for (; x + kLanes <= width; x += kLanes) {
      const Floats carried = xsimd::min(Floats::load_unaligned(&gap[x]) + 1, Floats(kNoEdge));
      const Floats own = Floats::load_unaligned(row_gap + x);
      xsimd::select(own < carried, Floats::load_unaligned(row_angle + x),
                    Floats::load_unaligned(&angle[x]))
          .store_unaligned(&angle[x]);
      xsimd::min(own, carried).store_unaligned(&gap[x]);
    }
    for (; x < width; ++x) {
      const float carried = std::min(gap[x] + 1, kNoEdge);
      if (row_gap[x] < carried) angle[x] = row_angle[x];
      gap[x] = std::min(row_gap[x], carried);
    }
  }

  std::vector<float> gap, angle;
};

// At pixel x, column c is at the squared distance x² + (gap² + c²) - 2xc: a line in x, but for x².
class RowEnvelope {
 public:
  explicit RowEnvelope(int width)
      : width_(width),
        blocks_((width + kBlock - 1) / kBlock),
        intercept_(row_buffer<int32_t>(width, 0)),
        column_(intercept_),
        nearest_(blocks_ + 1) {
    std::iota(column_.begin(), column_.end(), 0);
  }

  void solve(const ColumnSweep& columns, float* distance, float* angle) {
    for (int x = 0; x < width_ + kLanes; x += kLanes) {
      const Ints gap = xsimd::to_int(Floats::load_unaligned(&columns.gap[x]));
      (gap * gap + columns_from(x) * columns_from(x)).store_unaligned(&intercept_[x]);
    }
    nearest_[0] = nearest_column(0, 0, width_ - 1);
    nearest_[blocks_] = nearest_column(width_, nearest_[0], width_ - 1);
    for (int step = std::bit_floor(static_cast<unsigned>(blocks_)); step > 0; step /= 2) {
      for (int end = step; end < blocks_; end += 2 * step) {
        const int last = nearest_[std::min(end + step, blocks_)];
        nearest_[end] = nearest_column(end * kBlock, nearest_[end - step], last);
      }
    }
    for (int block = 0; block < blocks_; ++block) {
      solve_block(block, columns.angle.data(), distance, angle);
    }
  }

 private:
  Ints columns_from(int x) const { return Ints::load_unaligned(&column_[x]); }

  int nearest_column(int x, int first, int last) const {
    Ints best(std::numeric_limits<int32_t>::max()), best_column(first);
    for (int c = first; c <= last; c += kLanes) {
      const Ints value = Ints::load_unaligned(&intercept_[c]) - columns_from(c) * (2 * x);
      best_column = xsimd::select(value < best, columns_from(c), best_column);
      best = xsimd::min(value, best);
    }
    const auto lowest = best == Ints(xsimd::reduce_min(best));
    return xsimd::reduce_min(xsimd::select(lowest, best_column, Ints(last)));
  }

  void solve_block(int block, const float* column_angle, float* distance, float* angle) const {
    const int left = block * kBlock, first = nearest_[block], last = nearest_[block + 1];
    std::array<Ints, kVectors> slope, product, best;
    std::array<Floats, kVectors> best_angle;
    for (int v = 0; v < kVectors; ++v) {
      slope[v] = columns_from(left + v * kLanes) * -2;
      product[v] = slope[v] * first;
      best[v] = product[v] + intercept_[first];
      best_angle[v] = Floats(column_angle[first]);
    }
    for (int c = first + 1; c <= last; ++c) {
      for (int v = 0; v < kVectors; ++v) {
        product[v] += slope[v];
        const Ints value = product[v] + intercept_[c];
        const auto closer = xsimd::batch_bool_cast<float>(value < best[v]);
        best_angle[v] = xsimd::select(closer, Floats(column_angle[c]), best_angle[v]);
        best[v] = xsimd::min(value, best[v]);
      }
    }
    for (int v = 0, x = left; v < kVectors; ++v, x += kLanes) {
      const Ints squared = best[v] + columns_from(x) * columns_from(x);
      xsimd::sqrt(xsimd::to_float(squared)).store_unaligned(distance + x);
      best_angle[v].store_unaligned(angle + x);
    }
  }

  int width_, blocks_;
  std::vector<int32_t> intercept_, column_;
  std::vector<int> nearest_;  // The nearest edge's column, at each end of a block.
};

}  // namespace

bool oriented_distance_transform(const uint8_t* edges, const float* orientation, int width,
                                 int height, float* distance, float* nearest_orientation) {
  std::vector<float> row = row_buffer(width, 0.f), row_angle = row;
  ColumnSweep down(width);
  Floats poison(0.f);  // Zero times an angle stays zero unless the angle is not finite.
  for (size_t y = 0, at = 0; y < static_cast<size_t>(height); ++y, at += width) {
    for (int x = 0; x < width; ++x) row[x] = edges[at + x] ? 0 : kNoEdge;
    down.advance(row.data(), orientation + at, width);
    for (int x = 0; x < width; x += kLanes) poison += Floats::load_unaligned(&down.angle[x]) * 0.f;
    std::copy_n(down.gap.data(), width, distance + at);
    std::copy_n(down.angle.data(), width, nearest_orientation + at);
  }
  if (xsimd::any(xsimd::isnan(poison))) return false;
  if (std::ranges::min(down.gap) == kNoEdge) {
    std::fill_n(distance, static_cast<size_t>(width) * height,
                std::numeric_limits<float>::infinity());
    return true;
  }
  ColumnSweep up(width);
  RowEnvelope envelope(width);
  for (int y = height - 1; y >= 0; --y) {
    const size_t at = static_cast<size_t>(y) * width;
    up.advance(distance + at, nearest_orientation + at, width);
    envelope.solve(up, row.data(), row_angle.data());
    std::copy_n(row.data(), width, distance + at);
    std::copy_n(row_angle.data(), width, nearest_orientation + at);
  }
  return true;
}

}  // namespace shapewalk

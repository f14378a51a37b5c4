#include <algorithm>
#include <vector>

#include "core/chamfer/cost_planes.hpp"
#include "core/chamfer/plane_sums.hpp"

namespace shapewalk {
namespace {

using Bytes = xsimd::batch<uint8_t>;
using Words = xsimd::batch<uint16_t>;
constexpr int kRun = Bytes::size;

// Within half a level of the true mean, and unbiased: the first halving rounds up, the second down.
Bytes mean_of_four(Bytes a, Bytes b, Bytes c, Bytes d) {
  return ~xsimd::avgr(~xsimd::avgr(a, b), ~xsimd::avgr(c, d));
}

// Sums of costs over a band of rows that fits the second cache. A few points at a time pass over
// the whole band: the prefetcher can follow that few, and neighbours on an outline share cache
// lines. Averaging four points' bytes before they are widened saves most of the arithmetic.
class Band {
 public:
  Band(int columns, ptrdiff_t stride)
      : runs_((columns + kRun - 1) / kRun), stride_(stride), row_(runs_ * kRun) {}

  int max_rows() const { return std::max(kBandPixels / (runs_ * kRun), 1); }

  void sum(const uint8_t* costs, std::span<const ptrdiff_t> offsets, int rows) {
    sums_.assign(static_cast<size_t>(rows) * runs_, {});
    offsets = add<4>(costs, add<kAtOnce>(costs, offsets, rows), rows);
    for (auto& sum : sums_) sum.quadruple();
    add<1>(costs, offsets, rows);
  }

  const uint16_t* row(int y) {
    for (int run = 0; run < runs_; ++run) sums_[y * runs_ + run].store(&row_[run * kRun]);
    return row_.data();
  }

 private:
  static constexpr int kAtOnce = 12, kBandPixels = 24576;

  // Adds points `kPoints` at a time, and returns those left over.
  template <int kPoints>
  std::span<const ptrdiff_t> add(const uint8_t* costs, std::span<const ptrdiff_t> offsets,
                                 int rows) {
    const ptrdiff_t length = runs_ * kRun, stride = stride_;
    for (; offsets.size() >= kPoints; offsets = offsets.subspan(kPoints)) {
      std::array<const uint8_t*, kPoints> points;
      for (int k = 0; k < kPoints; ++k) points[k] = costs + offsets[k];
      ByteSums<Words>* sums = sums_.data();
      for (ptrdiff_t start = 0; start < rows * stride; start += stride) {
        for (ptrdiff_t at = start; at < start + length; at += kRun, ++sums) {
          const auto load = [&](int k) { return Bytes::load_unaligned(points[k] + at); };
          ByteSums<Words> sum = *sums;
          if constexpr (kPoints == 1) sum.add(load(0));
          for (int k = 0; k + 4 <= kPoints; k += 4) {
            sum.add(mean_of_four(load(k), load(k + 1), load(k + 2), load(k + 3)));
          }
          *sums = sum;
        }
      }
    }
    return offsets;
  }

  int runs_;
  ptrdiff_t stride_;
  std::vector<ByteSums<Words>> sums_;
  std::vector<uint16_t> row_;
};

}  // namespace

void CostPlanes::cost_map(std::span<const OrientedPoint> points, int columns, int rows, float* map,
                          const Poll& poll) const {
  std::vector<ptrdiff_t> offsets;
  for (const OrientedPoint point : points) offsets.push_back(offset(point));
  std::ranges::sort(offsets);
  const float full = static_cast<float>(kFullCost) * static_cast<float>(points.size());
  Band band(columns, layout_.stride());
  for (int top = 0; top < rows; top += band.max_rows()) {
    const int count = std::min(band.max_rows(), rows - top);
    for (size_t first = 0; first < offsets.size(); first += kMaxSummed) {
      poll();
      const size_t some = std::min(kMaxSummed, offsets.size() - first);
      band.sum(costs() + top * layout_.stride(), std::span(offsets).subspan(first, some), count);
      for (int y = 0; y < count; ++y) {
        const uint16_t* sums = band.row(y);
        float* means = map + static_cast<size_t>(top + y) * columns;
        if (first == 0) {
          for (int x = 0; x < columns; ++x) means[x] = sums[x] / full;
        } else {
          for (int x = 0; x < columns; ++x) means[x] = std::min(means[x] + sums[x] / full, 1.f);
        }
      }
    }
  }
}

}  // namespace shapewalk

#include "core/contour/coverage.hpp"

#include <set>

#include "core/contour/spans.hpp"

namespace shapewalk {
namespace {

using Counts = xsimd::make_sized_batch_t<uint16_t, kColours>;
using Lanes = std::array<int32_t, Ints::size>;

Lanes lanes_of(Ints batch) {
  Lanes lanes;
  batch.store_unaligned(lanes.data());
  return lanes;
}

Triangles triangles_of(const Population& particles, std::array<int, 3> corners, size_t first) {
  const auto load = [first](const Row& row) {
    double wide[kTriangleLanes];
    std::copy_n(&row[first], kTriangleLanes, wide);
    return Doubles::load_unaligned(wide);
  };
  Triangles batch;
  for (int k = 0; k < 3; ++k) {
    batch.x[k] = load(particles.x[corners[k]]), batch.y[k] = load(particles.y[corners[k]]);
  }
  return batch;
}

// Spans are found across lanes, but read one triangle at a time: a gather is slower on most CPUs.
template <bool kOwn, bool kShared, bool kCovered, bool kColoured>
void sum_batch(const Triangles& batch, const Evidence& evidence, Regions regions, size_t first,
               int32_t* sums, ColourCounts* counts) {
  const RowSums& planes = evidence.planes;
  const int stride = planes.stride();
  int32_t columns[kMaxCanvasSide][Ints::size];
  Lanes tops{};
  int rows = 0;
  for_each_span(batch, planes.width, planes.height, [&](Ints row, Ends ends) {
    if (rows == 0) tops = lanes_of(row);
    ends.store_unaligned(columns[rows++]);
  });
  for (size_t k = 0; k < kTriangleLanes; ++k) {
    const int top = tops[2 * k], count = std::min(rows, planes.height - top);
    const Cover::Span* covered = kCovered ? regions.cover->rows_of(first + k) + top : nullptr;
    uint32_t sum = 0;
    Counts colours(uint16_t{0});
    for (ptrdiff_t row = 0, start = top * stride; row < count; ++row, start += stride) {
      const auto between = [start](const int32_t* plane, int left, int right) {
        return static_cast<uint32_t>(plane[start + right]) - plane[start + left];
      };
      const int left = columns[row][2 * k], right = columns[row][2 * k + 1];
      if constexpr (kOwn) sum += between(regions.own, left, right);
      if constexpr (kShared) sum += between(regions.shared, left, right);
      if constexpr (kCovered) {  // The union counts a pixel once.
        const auto within = [span = covered[row]](int column) {
          return std::min<int>(std::max<int>(column, span.left), span.right);
        };
        sum -= between(regions.shared, within(left), within(right));
      }
      if constexpr (kColoured) {
        colours += Counts::load_unaligned(evidence.colours[start + right].data()) -
                   Counts::load_unaligned(evidence.colours[start + left].data());
      }
    }
    sums[first + k] = static_cast<int32_t>(sum);
    if constexpr (kColoured) colours.store_unaligned(counts[first + k].data());
  }
}

// The instance of `sum_batch` for flags that are known only now.
template <bool... kChosen, class... Flags>
auto instance_for(bool flag, Flags... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return flag ? &sum_batch<kChosen..., true> : &sum_batch<kChosen..., false>;
  } else {
    return flag ? instance_for<kChosen..., true>(rest...)
                : instance_for<kChosen..., false>(rest...);
  }
}

}  // namespace

Cover::Cover(const Structure& structure, Population& particles, std::span<const int> triangles,
             int width, int height) {
  std::set<int> landmarks;
  for (const int t : triangles) {
    for (const int corner : structure.triangle(t)) landmarks.insert(corner);
  }
  // Resampling keeps a particle's copies side by side.
  std::vector<uint8_t> differs(particles.padded);
  for (const int t : landmarks) {
    particles.catch_up(t);
    const Row &x = particles.x[t], &y = particles.y[t];
    for (size_t i = 1; i < differs.size(); ++i)
      differs[i] |= (x[i] != x[i - 1]) | (y[i] != y[i - 1]);
  }
  Indices distinct;
  for (size_t i = 0; i < differs.size(); ++i) {
    if (i == 0 || differs[i]) distinct.push_back(static_cast<int32_t>(i));
    first_row_.push_back(static_cast<int32_t>(distinct.size() - 1) * height);
  }
  Population parts(distinct.size(), particles.x.size());
  distinct.resize(parts.padded);
  for (const int t : landmarks) {
    inherit(particles.x[t], distinct, parts.x[t]), inherit(particles.y[t], distinct, parts.y[t]);
  }

  spans_.assign(parts.padded * height, {static_cast<int16_t>(width), 0});
  for (size_t i = 0; i < parts.padded; i += kTriangleLanes) {
    const auto widen = [&](Ints rows, Ends columns) {
      const Lanes row = lanes_of(rows), ends = lanes_of(columns);
      for (size_t k = 0; k < kTriangleLanes; ++k) {
        const int left = ends[2 * k], right = ends[2 * k + 1];
        Span& span = spans_[(i + k) * height + row[2 * k]];
        span.left = static_cast<int16_t>(std::min<int>(span.left, left < right ? left : width));
        span.right = static_cast<int16_t>(std::max<int>(span.right, left < right ? right : 0));
      }
    };
    for (const int t : triangles) {
      for_each_span(triangles_of(parts, structure.triangle(t), i), width, height, widen);
    }
  }
}

void sum_triangles(const Structure& structure, const Evidence& evidence,
                   const Population& particles, int t, Regions regions, int32_t* sums,
                   ColourCounts* counts) {
  const auto sum = instance_for(regions.own != nullptr, regions.shared != nullptr,
                                regions.cover != nullptr, counts != nullptr);
  const auto corners = structure.triangle(t);
  for (size_t i = 0; i < particles.padded; i += kTriangleLanes) {
    sum(triangles_of(particles, corners, i), evidence, regions, i, sums, counts);
  }
}

}  // namespace shapewalk

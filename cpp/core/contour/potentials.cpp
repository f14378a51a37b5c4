#include "core/contour/potentials.hpp"

#include <cmath>
#include <numeric>

namespace shapewalk {
namespace {

constexpr int kEdgeSamples = 6;     // Along a boundary edge: about one every two pixels
constexpr float kAnchorTails = 4;   // Student's degrees of freedom: an estimate may be far off.
constexpr double kShortest = 0.8;   // Of its usual length: a shorter triangle has too few pixels.
constexpr float kLargestCue = 1e9;  // Keeps a user's infinities out of the sums

}  // namespace

Potentials::Potentials(const Structure& structure, const Evidence& evidence, float handedness)
    : structure_(structure),
      evidence_(evidence),
      handedness_(handedness),
      covers_(structure.covers.size()) {}

void Potentials::add(const Population& particles, int t, bool growing, Row& sum) {
  if (evidence_.edges) add_edges(particles, t, sum);
  if (!evidence_.anchors.empty()) add_anchor(particles, t, sum);
  if (t < 2) return;
  if (evidence_.scale > 0) add_size(particles, t, sum);
  add_regions(particles, t, growing, sum);
  if (evidence_.colours != kNone) add_appearance(particles, t, sum);
  if (!evidence_.own_cues.empty()) add_own_cues(particles, t, sum);
}

void Potentials::inherit(std::span<const int32_t> ancestors, Row& spare) {
  for (Cover& cover : covers_) {
    if (!cover.owner.empty()) shapewalk::inherit(cover.owner, ancestors, spare);
  }
}

void Potentials::forget_covers() {
  for (Cover& cover : covers_) cover.owner.clear();
}

Triangles Potentials::triangles(const Population& particles, int t, size_t first) const {
  Triangles batch;
  const auto corners = structure_.triangle(t);
  for (int k = 0; k < 3; ++k) {
    batch.x[k] = Doubles::load_unaligned(&particles.x[corners[k]][first]);
    batch.y[k] = Doubles::load_unaligned(&particles.y[corners[k]][first]);
  }
  return batch;
}

const Potentials::Cover& Potentials::cover(const Population& particles, int index) {
  Cover& cover = covers_[index];
  if (!cover.owner.empty()) return cover;
  const int width = evidence_.planes.width, height = evidence_.planes.height;
  cover.owner.resize(particles.padded);
  std::iota(cover.owner.begin(), cover.owner.end(), 0.f);
  cover.spans.resize(2 * particles.padded * height);
  for (size_t k = 0; k < cover.spans.size(); k += 2) cover.spans[k] = width, cover.spans[k + 1] = 0;
  for (size_t i = 0; i < particles.padded; i += kTriangleLanes) {
    for (const int t : structure_.covers[index]) {
      for_each_span(triangles(particles, t, i), width, height, [&](Ints rows, Ends columns) {
        int32_t row[Ints::size], ends[Ints::size];
        rows.store_unaligned(row), columns.store_unaligned(ends);
        for (size_t k = 0; k < kTriangleLanes; ++k) {
          if (ends[2 * k] >= ends[2 * k + 1]) continue;
          int32_t* span = &cover.spans[2 * ((i + k) * height + row[2 * k])];
          span[0] = std::min(span[0], ends[2 * k]), span[1] = std::max(span[1], ends[2 * k + 1]);
        }
      });
    }
  }
  return cover;
}

// Eqs. 11 and 12. Each plane holds alpha or beta at each pixel, or a soft value between.
void Potentials::add_regions(const Population& particles, int t, bool growing, Row& sum) {
  const Clusters& clusters = structure_.clusters[t];
  const RowSums& planes = evidence_.planes;
  const auto plane = [&](int index) { return index == kNone ? nullptr : planes.plane(index); };
  const int32_t *shared = plane(evidence_.foreground),
                *own = plane(evidence_.by_part[clusters.part]);
  if (!shared && !own) return;
  const Cover* counted =
      shared && clusters.cover != kNone ? &cover(particles, clusters.cover) : nullptr;

  for (size_t i = 0; i < particles.padded; i += kTriangleLanes) {
    int32_t starts[Ints::size] = {};
    for (size_t k = 0; counted && k < Ints::size; ++k) {
      starts[k] = 2 * planes.height * static_cast<int>(counted->owner[i + k / 2]) + k % 2;
    }
    const Triangles batch = triangles(particles, t, i);
    Ends total(0);
    for_each_span(batch, planes.width, planes.height, [&](Ints rows, Ends columns) {
      const Ints row = rows * planes.stride();
      if (own) total += Ints::gather(own, row + columns);
      if (shared) total += Ints::gather(shared, row + columns);
      if (!counted) return;
      // The union counts a pixel once: take back the part of the span that is already covered.
      const Ends hull =
          Ints::gather(counted->spans.data(), Ints::load_unaligned(starts) + 2 * rows);
      const Ends overlap = xsimd::min(xsimd::max(columns, left_twice(hull)), right_twice(hull));
      total -= Ints::gather(shared, row + overlap);
    });
    // A triangle that has turned over lies on its neighbour's pixels, and gains nothing by them.
    const auto& [x, y] = batch;
    const Doubles area = (x[1] - x[0]) * (y[2] - y[0]) - (y[1] - y[0]) * (x[2] - x[0]);
    Doubles share = xsimd::select(area * double{clusters.orientation * handedness_} > 0.0,
                                  Doubles(1.0), Doubles(0.0));
    if (growing) {
      const Doubles dx = x[2] - x[0], dy = y[2] - y[0],
                    usual = structure_.prior.steps[t].is_joint
                                ? 0
                                : clusters.lengths[0] * evidence_.scale;
      share *= usual / xsimd::max(xsimd::sqrt(dx * dx + dy * dy), kShortest * usual + 1e-6);
    }
    double shares[kTriangleLanes];
    share.store_unaligned(shares);
    const auto sums = differences(total);
    for (size_t k = 0; k < kTriangleLanes; ++k) {
      sum[i + k] += kRegionUnit * sums[k] * (sums[k] > 0 ? shares[k] : 1);
    }
  }
}

// Eqs. 8 and 9.
void Potentials::add_edges(const Population& particles, int t, Row& sum) const {
  const int width = evidence_.planes.width, height = evidence_.planes.height;
  for (const int other : structure_.clusters[t].edges) {
    for (size_t i = 0; i < particles.padded; i += Floats::size) {
      const Points from = particles.at(other, i), edge = particles.at(t, i) - from;
      Floats along = 0.f;
      for (int k = 0; k < kEdgeSamples; ++k) {
        const auto [x, y] = from + edge * ((k + 0.5f) / kEdgeSamples);
        const Ints at = 2 * (index_below(y + 0.5f, height) * width + index_below(x + 0.5f, width));
        along += xsimd::abs(Floats::gather(evidence_.edges, at) * edge.x +
                            Floats::gather(evidence_.edges + 1, at) * edge.y);
      }
      const Floats lack = 1.f - along / (xsimd::sqrt(edge.squared_length()) * float{kEdgeSamples});
      add_to(sum, i, -lack * lack * evidence_.edge_sharpness);
    }
  }
}

// The square roots of triangle t's normalised colour histogram.
Potentials::Histogram Potentials::histogram(const Population& particles, int t,
                                            size_t first) const {
  const RowSums& planes = evidence_.planes;
  float counts[2 * kColourPlanes][Floats::size];
  for (size_t half = 0; half < Floats::size; half += kTriangleLanes) {
    std::array<Ends, kColourPlanes> totals;
    totals.fill(Ints(0));
    for_each_span(triangles(particles, t, first + half), planes.width, planes.height,
                  [&](Ints rows, Ends columns) {
                    const Ints at = rows * planes.stride() + columns;
                    for (int c = 0; c < kColourPlanes; ++c) {
                      totals[c] += Ints::gather(planes.plane(evidence_.colours + c), at);
                    }
                  });
    for (int c = 0; c < kColourPlanes; ++c) {
      const auto packed = differences(totals[c]);
      for (size_t k = 0; k < kTriangleLanes; ++k) {
        counts[2 * c][half + k] = packed[k] & 0xffff;
        counts[2 * c + 1][half + k] = packed[k] >> 16 & 0xffff;
      }
    }
  }
  Histogram roots;
  Floats pixels = 1e-6f;
  for (size_t c = 0; c < roots.size(); ++c) pixels += roots[c] = Floats::load_unaligned(counts[c]);
  for (Floats& root : roots) root = xsimd::sqrt(root / pixels);
  return roots;
}

// Eq. 13.
void Potentials::add_appearance(const Population& particles, int t, Row& sum) const {
  const Clusters& clusters = structure_.clusters[t];
  if (clusters.alike.empty() && clusters.unlike.empty()) return;
  for (size_t i = 0; i < particles.padded; i += Floats::size) {
    const Histogram own = histogram(particles, t, i);
    const auto distance = [&](int other) {
      const Histogram theirs = histogram(particles, other, i);
      const Floats bhattacharyya =
          std::inner_product(own.begin(), own.end(), theirs.begin(), Floats(0.f));
      return xsimd::sqrt(xsimd::max(1.f - bhattacharyya, Floats(0.f)));
    };
    const auto penalise = [&](Floats d) { add_to(sum, i, -d * d * evidence_.colour_sharpness); };
    for (const int other : clusters.alike) penalise(distance(other));
    for (const int other : clusters.unlike) penalise(1.f - distance(other));
  }
}

// Each landmark is sized by its parent edge alone, so scale would drift along the chain.
void Potentials::add_size(const Population& particles, int t, Row& sum) const {
  const Clusters& clusters = structure_.clusters[t];
  const Growth& step = structure_.prior.steps[t];
  for (int end = 0; end < (step.is_joint ? 1 : 2); ++end) {
    const float usual = std::log(clusters.lengths[end] * evidence_.scale);
    for (size_t i = 0; i < particles.padded; i += Floats::size) {
      const Points side = particles.at(t, i) - particles.at(step.edge[end], i);
      const Floats error =
          (0.5f * xsimd::log(side.squared_length()) - usual) / clusters.length_sds[end];
      add_to(sum, i, -0.5f * error * error);
    }
  }
}

void Potentials::add_anchor(const Population& particles, int t, Row& sum) const {
  const Anchor& anchor = evidence_.anchors[t];

  for (size_t i = 0; i < particles.padded; i += Floats::size) {
    const auto [x, y] = particles.at(t, i) - Points{anchor.x, anchor.y};
    const Floats away = Points{x * (1 / anchor.sd_x), y * (1 / anchor.sd_y)}.squared_length();
    add_to(sum, i, -(kAnchorTails / 2 + 1) * xsimd::log(1.f + away / kAnchorTails));
  }
}

void Potentials::add_own_cues(const Population& particles, int t, Row& sum) const {
  std::vector<float> corners(6 * particles.count), said(particles.count);
  const auto triangle = structure_.triangle(t);
  for (int k = 0; k < 3; ++k) {
    const Row &x = particles.x[triangle[k]], &y = particles.y[triangle[k]];
    for (size_t i = 0; i < particles.count; ++i) {
      corners[6 * i + 2 * k] = evidence_.origin.real() + x[i] * evidence_.step;
      corners[6 * i + 2 * k + 1] = evidence_.origin.imag() + y[i] * evidence_.step;
    }
  }
  for (const OwnCue& cue : evidence_.own_cues) {
    std::ranges::fill(said, 0.f);
    cue(corners.data(), particles.count, structure_.clusters[t].part, said.data());
    for (size_t i = 0; i < particles.count; ++i) {
      sum[i] += std::clamp(said[i], -kLargestCue, kLargestCue);
    }
  }
}

}  // namespace shapewalk

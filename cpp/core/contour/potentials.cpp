#include "core/contour/potentials.hpp"

#include <cmath>
#include <cstring>
#include <utility>

namespace shapewalk {
namespace {

constexpr int kEdgeSamples = 6;     // Along a boundary edge: about one every two pixels
constexpr float kAnchorTails = 4;   // Student's degrees of freedom: an estimate may be far off.
constexpr float kShortest = 0.8f;   // Of its usual length: a shorter triangle has too few pixels.
constexpr float kLargestCue = 1e9;  // Keeps a user's infinities out of the sums

// Bhattacharyya's coefficient for a batch of pairs of histograms.
Floats likeness(const ColourCounts* ours, const ColourCounts* theirs) {
  using Words = xsimd::batch<uint32_t>;
  uint32_t pairs[2][kColours / 2][Words::size];  // Two counts in each, a lane for each histogram
  for (size_t lane = 0; lane < Words::size; ++lane) {
    for (int pair = 0; pair < kColours / 2; ++pair) {
      std::memcpy(&pairs[0][pair][lane], &ours[lane][2 * pair], sizeof(uint32_t));
      std::memcpy(&pairs[1][pair][lane], &theirs[lane][2 * pair], sizeof(uint32_t));
    }
  }
  Floats shared = 0.f, our_pixels = 0.f, their_pixels = 0.f;
  for (int colour = 0; colour < kColours; ++colour) {
    const auto count = [&](int whose) {
      const Words both = Words::load_unaligned(pairs[whose][colour / 2]);
      return xsimd::to_float(xsimd::bitwise_cast<int32_t>(both >> (colour % 2 * 16) & 0xffffu));
    };
    const Floats p = count(0), q = count(1);
    shared += xsimd::sqrt(p * q), our_pixels += p, their_pixels += q;
  }
  return shared / xsimd::sqrt(xsimd::max(our_pixels * their_pixels, Floats(1.f)));
}

}  // namespace

Potentials::Potentials(const Structure& structure, const Evidence& evidence, float handedness)
    : structure_(structure),
      evidence_(evidence),
      handedness_(handedness),
      last_compared_(structure.clusters.size()) {
  for (int t = 0; t < std::ssize(structure.clusters); ++t) {
    for (const int other : structure.clusters[t].alike) last_compared_[other] = t;
    for (const int other : structure.clusters[t].unlike) last_compared_[other] = t;
  }
}

void Potentials::add(Population& particles, int t, bool growing, Row& sum) {
  if (evidence_.edges) add_edges(particles, t, sum);
  if (!evidence_.anchors.empty()) add_anchor(particles, t, sum);
  if (t < 2) return;
  if (evidence_.scale > 0) add_size(particles, t, sum);
  const Regions regions = regions_of(particles, t);
  const bool any_region = regions.own || regions.shared, coloured = !evidence_.colours.empty();
  if (any_region || coloured) rasterise(particles, t, regions);
  if (any_region) add_regions(particles, t, growing, sum);
  if (coloured) add_appearance(particles, t, growing, sum);
  if (!evidence_.own_cues.empty()) add_own_cues(particles, t, sum);
}

void Potentials::follow(const Indices& parents) {
  for (auto& [index, cover] : covers_) cover.follow(parents);
}

Regions Potentials::regions_of(Population& particles, int t) {
  const Clusters& clusters = structure_.clusters[t];
  const RowSums& planes = evidence_.planes;
  const auto plane = [&](int index) { return index == kNone ? nullptr : planes.plane(index); };
  Regions regions{plane(evidence_.by_part[clusters.part]), plane(evidence_.foreground), nullptr};
  if (regions.shared && clusters.cover != kNone) {
    const auto made =
        covers_.try_emplace(clusters.cover, structure_, particles,
                            structure_.covers[clusters.cover], planes.width, planes.height);
    regions.cover = &made.first->second;
  }
  return regions;
}

void Potentials::rasterise(const Population& particles, int t, Regions regions) {
  ColourCounts* counts = nullptr;
  if (!evidence_.colours.empty()) {
    histograms_[t] = {std::vector<ColourCounts>(particles.padded), particles.lineage.generation()};
    counts = histograms_[t].counts.data();
  }
  region_sums_.resize(particles.padded);
  sum_triangles(structure_, evidence_, particles, t, regions, region_sums_.data(), counts);
}

// Eqs. 11 and 12. Each plane holds alpha or beta at each pixel, or a soft value between.
void Potentials::add_regions(const Population& particles, int t, bool growing, Row& sum) const {
  const Clusters& clusters = structure_.clusters[t];
  const Growth& step = structure_.prior.steps[t];
  const float usual = step.is_joint ? 0 : clusters.lengths[0] * evidence_.scale;
  for (size_t i = 0; i < particles.padded; i += Floats::size) {
    const Points from = particles.at(step.edge[0], i);
    const Points edge = particles.at(step.edge[1], i) - from, side = particles.at(t, i) - from;
    // A triangle that has turned over lies on its neighbour's pixels, and gains nothing by them.
    const Floats area = (edge.x * side.y - edge.y * side.x) * (clusters.orientation * handedness_);
    Floats share = xsimd::select(area > 0.f, Floats(1.f), Floats(0.f));
    if (growing) {
      share *= usual / xsimd::max(xsimd::sqrt(side.squared_length()), Floats(kShortest * usual));
    }
    const Floats gain = xsimd::to_float(xsimd::load_unaligned(&region_sums_[i])) * kRegionUnit;
    add_to(sum, i, xsimd::select(gain > 0.f, gain * share, gain));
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
        const auto at = 2 * (index_below(y + 0.5f, height) * width + index_below(x + 0.5f, width));
        along += xsimd::abs(Floats::gather(evidence_.edges, at) * edge.x +
                            Floats::gather(evidence_.edges + 1, at) * edge.y);
      }
      const Floats lack = 1.f - along / (xsimd::sqrt(edge.squared_length()) * float{kEdgeSamples});
      add_to(sum, i, -lack * lack * evidence_.edge_sharpness);
    }
  }
}

// Eq. 13.
void Potentials::add_appearance(Population& particles, int t, bool growing, Row& sum) {
  const auto compare = [&](int other, bool alike) {
    if (!growing) rasterise(particles, other, {});  // It may have moved.
    auto& [theirs, generation] = histograms_.at(other);
    if (generation != particles.lineage.generation()) {
      inherit(std::exchange(theirs, {}), particles.lineage.ancestors_in(generation), theirs);
      generation = particles.lineage.generation();
    }
    const auto& ours = histograms_.at(t).counts;
    for (size_t i = 0; i < particles.padded; i += Floats::size) {
      const Floats distance =
          xsimd::sqrt(xsimd::max(1.f - likeness(&ours[i], &theirs[i]), Floats(0.f)));
      const Floats error = alike ? distance : 1.f - distance;
      add_to(sum, i, -error * error * evidence_.colour_sharpness);
    }
  };
  for (const int other : structure_.clusters[t].alike) compare(other, true);
  for (const int other : structure_.clusters[t].unlike) compare(other, false);
  std::erase_if(histograms_, [&](const auto& kept) { return last_compared_[kept.first] <= t; });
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

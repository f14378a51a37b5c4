#include "core/contour/sweep.hpp"

#include <cmath>
#include <map>
#include <set>

#include "core/contour/growth.hpp"
#include "core/contour/potentials.hpp"
#include "core/contour/resampling.hpp"
#include "core/random_lanes.hpp"

namespace shapewalk {
namespace {

constexpr float kImpossible = -1e20f;  // Stands for a log weight of minus infinity, or NaN
constexpr int kMoveSpacing = 5, kMoveReach = 5;  // In landmarks, and in triangles of the mesh

// The earlier landmarks that step t's prior and potentials read, but for those of other triangles'
// pixels.
std::set<int> parents_of(const Structure& structure, int t) {
  const auto& edges = structure.clusters[t].edges;
  std::set<int> read(edges.begin(), edges.end());
  if (t < 2) return read;
  const Growth& step = structure.prior.steps[t];
  read.insert({step.edge[0], step.edge[1], step.apex});
  for (const int parent : step.angle_parents) {
    if (parent == kNone) continue;
    for (const int corner : structure.triangle(parent)) read.insert(corner);
  }
  return read;
}

// For each landmark, the steps whose prior or potentials read it.
std::vector<std::set<int>> readers_of(const Structure& structure, const Evidence& evidence) {
  std::vector<std::set<int>> readers(structure.clusters.size());
  for (int t = 0; t < static_cast<int>(readers.size()); ++t) {
    readers[t].insert(t);
    for (const int parent : parents_of(structure, t)) readers[parent].insert(t);
    if (evidence.colours.empty()) continue;
    for (const auto* others : {&structure.clusters[t].alike, &structure.clusters[t].unlike}) {
      for (const int other : *others) {
        for (const int corner : structure.triangle(other)) readers[corner].insert(t);
      }
    }
  }
  return readers;
}

// A share for each landmark that fades smoothly with its distance from `centre` along the mesh. The
// prior ties neighbours so closely that a landmark can hardly move alone.
std::map<int, float> bump_around(const Structure& structure, int centre) {
  std::map<int, float> bump{{centre, 1.f}};
  for (int hops = 1; hops < kMoveReach; ++hops) {
    const float fade = 1 - static_cast<float>(hops * hops) / (kMoveReach * kMoveReach);
    const auto reached = bump;
    for (int t = 2; t < static_cast<int>(structure.clusters.size()); ++t) {
      const auto corners = structure.triangle(t);
      if (std::ranges::none_of(corners, [&](int corner) { return reached.contains(corner); }))
        continue;
      for (const int corner : corners) bump.try_emplace(corner, fade * fade);
    }
  }
  return bump;
}

class Sweep {
 public:
  Sweep(const Structure& structure, const Evidence& evidence, size_t count,
        const SweepOptions& options)
      : structure_(structure),
        evidence_(evidence),
        options_(options),
        landmarks_(static_cast<int>(structure.clusters.size())),
        particles_(count, landmarks_),
        grower_(structure.prior, options.mirrored ? -1 : 1),
        potentials_(structure, evidence, options.mirrored ? -1 : 1),
        seed_(options.seed),
        log_weights_(particles_.padded),
        log_posterior_(particles_.padded),
        spare_(particles_.padded) {}

  SweepResult run(std::span<const float> roots) {
    const size_t count = particles_.count;
    for (size_t i = 0; i < count; ++i) {  // 1. Initialisation
      for (int t : {0, 1}) {
        particles_.x[t][i] = roots[4 * i + 2 * t], particles_.y[t][i] = roots[4 * i + 2 * t + 1];
      }
    }
    for (int t = 0; t < landmarks_; ++t) {
      options_.poll();
      for (const int parent : parents_of(structure_, t)) particles_.catch_up(parent);
      if (t >= 2) {  // 2. Importance sampling
        grower_.grow(particles_, t, seed_);
        particles_.mark_placed(t);
      }
      particles_.catch_up(t);
      const float effective_size = weigh(t);
      if (options_.record_steps) record(t);
      // The last weights stay, unless moves will spread the copies that resampling makes.
      const bool due = t + 1 < landmarks_ ? effective_size < options_.resample_below * count
                                          : options_.move_rounds > 0;
      if (due) resample();  // 3. Stratified resampling
    }
    for (int t = 0; t < landmarks_; ++t) particles_.catch_up(t);
    for (int round = 0; round < options_.move_rounds; ++round) move_round(round);

    result_.log_posterior.assign(log_posterior_.begin(), log_posterior_.begin() + count);
    result_.shapes.resize(2 * count * landmarks_);
    for (size_t i = 0, at = 0; i < count; ++i) {
      for (int t = 0; t < landmarks_; ++t) {
        result_.shapes[at++] = particles_.x[t][i], result_.shapes[at++] = particles_.y[t][i];
      }
    }
    return std::move(result_);
  }

 private:
  // Eq. 16. Returns the effective sample size.
  float weigh(int t) {
    const size_t count = particles_.count;
    Row gained(particles_.padded);
    potentials_.add(particles_, t, true, gained);
    if (t >= 2) grower_.add_log_density(particles_, t, log_posterior_, spare_);
    Floats highest = kImpossible;
    for (size_t i = 0; i < particles_.padded; i += Floats::size) {
      const Floats gain = Floats::load_unaligned(&gained[i]);
      const Floats sum = Floats::load_unaligned(&log_weights_[i]) + gain;
      const auto real = (sum > kImpossible) & (sum < -kImpossible) &
                        (lane_numbers<float>() < static_cast<float>(count - i));
      const Floats log_weight = xsimd::select(real, sum, Floats(kImpossible));
      log_weight.store_unaligned(&log_weights_[i]);
      add_to(log_posterior_, i, gain);
      highest = xsimd::max(highest, log_weight);
    }
    const float top = xsimd::reduce_max(highest);
    for (size_t i = 0; i < particles_.padded; i += Floats::size) {
      add_to(log_weights_, i, -top);
      xsimd::exp(Floats::load_unaligned(&log_weights_[i])).store_unaligned(&spare_[i]);
    }
    auto& weights = result_.weights;
    weights.assign(spare_.begin(), spare_.begin() + count);
    double sum = 0, squares = 0;
    for (const double weight : weights) sum += weight, squares += weight * weight;
    for (double& weight : weights) weight *= 1 / sum;
    result_.log_evidence += top + std::log(sum / count / mean_weight_);
    mean_weight_ = sum / count;
    return result_.effective_sizes.emplace_back(sum * sum / squares);
  }

  void resample() {
    std::vector<int64_t> drawn(particles_.count);
    stratified_resample(result_.weights, next_seed(seed_), drawn);
    Indices parents(drawn.begin(), drawn.end());
    parents.resize(particles_.padded);
    inherit(log_posterior_, parents, spare_), log_posterior_.swap(spare_);
    potentials_.follow(parents);
    particles_.lineage.add(std::move(parents));
    std::ranges::fill(log_weights_, 0.f);
    std::ranges::fill(result_.weights, 1.0 / particles_.count);
    mean_weight_ = 1;
  }

  // Fig. 8.
  void record(int t) {
    result_.steps.resize(5 * landmarks_ * (t + 1), NAN);
    const auto& weights = result_.weights;
    for (int placed = 0; placed <= t; ++placed) {
      particles_.catch_up(placed);
      double x = 0, y = 0, xx = 0, xy = 0, yy = 0;
      for (size_t i = 0; i < particles_.count; ++i) {
        const double u = particles_.x[placed][i], v = particles_.y[placed][i], w = weights[i];
        x += w * u, y += w * v, xx += w * u * u, xy += w * u * v, yy += w * v * v;
      }
      const std::array moments{x, y, xx - x * x, xy - x * y, yy - y * y};
      std::ranges::copy(moments, &result_.steps[5 * (landmarks_ * t + placed)]);
    }
  }

  // A step's factors of eq. 14, and what turns them into a density over landmark positions.
  struct Score {
    Row posterior, stretch;
  };

  Score score(int t) {
    Score score{Row(particles_.padded), Row(particles_.padded)};
    potentials_.add(particles_, t, false, score.posterior);
    if (t >= 2) grower_.add_log_density(particles_, t, score.posterior, score.stretch);
    return score;
  }

  // Resampling leaves the early landmarks few distinct values, and Metropolis moves spread them
  // again. Covers stay as they were at the start of the round.
  void move_round(int round) {
    const auto readers = readers_of(structure_, evidence_);
    potentials_.forget_covers();
    std::vector<Score> scores;
    for (int t = 0; t < landmarks_; ++t) options_.poll(), scores.push_back(score(t));
    for (int centre = round % kMoveSpacing; centre < landmarks_; centre += kMoveSpacing) {
      move(bump_around(structure_, centre), readers, scores);
    }
  }

  // Proposes one shift for each particle, which each landmark follows by its share of `bump`.
  void move(const std::map<int, float>& bump, const std::vector<std::set<int>>& readers,
            std::vector<Score>& scores) {
    const uint64_t across = next_seed(seed_), down = next_seed(seed_), luck = next_seed(seed_);
    std::map<int, std::pair<Row, Row>> before;
    std::map<int, Score> proposed;
    for (const auto& [landmark, share] : bump) {
      before[landmark] = {particles_.x[landmark], particles_.y[landmark]};
      const float width = share * options_.move_sd * std::sqrt(12.f);
      for (size_t i = 0; i < particles_.padded; i += Floats::size) {
        add_to(particles_.x[landmark], i, (random_fractions(across, i) - 0.5f) * width);
        add_to(particles_.y[landmark], i, (random_fractions(down, i) - 0.5f) * width);
      }
      for (const int t : readers[landmark]) proposed[t];
    }
    for (auto& [t, after] : proposed) options_.poll(), after = score(t);

    for (size_t i = 0; i < particles_.padded; i += Floats::size) {
      const auto load = [i](const Row& row) { return Floats::load_unaligned(&row[i]); };
      Floats gain = 0.f, stretch = 0.f;
      for (const auto& [t, after] : proposed) {
        gain += load(after.posterior) - load(scores[t].posterior);
        stretch += load(after.stretch) - load(scores[t].stretch);
      }
      const auto accepted = xsimd::log(random_fractions(luck, i)) < gain + stretch;
      const auto choose = [&](const Row& moved, const Row& stayed, Row& into) {
        xsimd::select(accepted, load(moved), load(stayed)).store_unaligned(&into[i]);
      };
      for (const auto& [landmark, old] : before) {
        choose(particles_.x[landmark], old.first, particles_.x[landmark]);
        choose(particles_.y[landmark], old.second, particles_.y[landmark]);
      }
      for (const auto& [t, after] : proposed) {
        choose(after.posterior, scores[t].posterior, scores[t].posterior);
        choose(after.stretch, scores[t].stretch, scores[t].stretch);
      }
      add_to(log_posterior_, i, xsimd::select(accepted, gain, Floats(0.f)));
    }
  }

  const Structure& structure_;
  const Evidence& evidence_;
  const SweepOptions& options_;
  const int landmarks_;
  Population particles_;
  const Grower grower_;
  Potentials potentials_;
  uint64_t seed_;
  Row log_weights_, log_posterior_, spare_;
  double mean_weight_ = 1;  // Of exp(log_weights_)
  SweepResult result_;
};

}  // namespace

SweepResult sweep(const Structure& structure, const Evidence& evidence,
                  std::span<const float> roots, const SweepOptions& options) {
  return Sweep(structure, evidence, roots.size() / 4, options).run(roots);
}

}  // namespace shapewalk

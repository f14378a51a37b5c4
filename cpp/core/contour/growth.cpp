#include "core/contour/growth.hpp"

#include "core/random_lanes.hpp"

namespace shapewalk {
namespace {

constexpr int kRowLength = kBins + 1;
constexpr float kOutsideTable = -30;  // A log density that no move will accept

Points reference_of(const Growth& step) { return {step.reference.real(), step.reference.imag()}; }

}  // namespace

Grower::Ints Grower::bin_of(int t, int axis, Floats value) const {
  const Growth& step = prior_.steps[t];
  return index_below((value - step.low[axis]) * (1 / step.bin_width[axis]), kBins);
}

Grower::Ints Grower::second_table(const Population& particles, int t, size_t first,
                                  Floats a) const {
  const Growth& step = prior_.steps[t];
  if (!step.is_joint) return bin_of(t, 0, a) + (step.table + 1);
  Ints condition(0);
  for (const int parent : step.angle_parents) {  // Fig. 3
    if (parent == kNone) break;
    condition = condition * kBins + bin_of(parent, 1, deformation(particles, parent, first).y);
  }
  return condition + (step.table + 1);
}

Floats Grower::draw(int t, int axis, Ints table, Floats fraction) const {
  const Ints row = table * kRowLength;
  Floats bin = 0.f, below = 0.f, above = 1.f;
  for (int half = kBins / 2; half > 0; half /= 2) {
    const Floats middle = bin + static_cast<float>(half);
    const Floats edge = Floats::gather(prior_.cumulative.data(), row + xsimd::to_int(middle));
    const auto past = edge <= fraction;
    bin = xsimd::select(past, middle, bin);
    below = xsimd::select(past, edge, below);
    above = xsimd::select(past, above, edge);
  }
  const Growth& step = prior_.steps[t];
  return step.low[axis] + (bin + (fraction - below) / (above - below)) * step.bin_width[axis];
}

void Grower::grow(Population& particles, int t, uint64_t& seed) const {
  const Growth& step = prior_.steps[t];
  const uint64_t first_stream = next_seed(seed), second_stream = next_seed(seed);
  for (size_t i = 0; i < particles.padded; i += Floats::size) {
    const Floats a = draw(t, 0, Ints(step.table), random_fractions(first_stream, i));
    const Floats b =
        draw(t, 1, second_table(particles, t, i, a), random_fractions(second_stream, i));
    Points local = reference_of(step) + Points{a, b};  // Eq. 5
    if (step.is_joint) {
      const auto [sine, cosine] = xsimd::sincos(b);
      local = reference_of(step) * Points{cosine, sine} * a;  // Eq. 3
    }
    local.y *= handedness_;
    const Points from = particles.at(step.edge[0], i), edge = particles.at(step.edge[1], i) - from;
    particles.set(t, i, from + edge * local + (particles.at(step.apex, i) - from) * step.shear);
  }
}

Points Grower::deformation(const Population& particles, int t, size_t first) const {
  const Growth& step = prior_.steps[t];
  const Points from = particles.at(step.edge[0], first);
  const Points sheared = (particles.at(step.apex, first) - from) * step.shear;
  Points local =
      (particles.at(t, first) - from - sheared) / (particles.at(step.edge[1], first) - from);
  local.y *= handedness_;
  if (!step.is_joint) return local - reference_of(step);
  const Points turn = local / reference_of(step);
  return {xsimd::sqrt(turn.squared_length()), xsimd::atan2(turn.y, turn.x)};
}

void Grower::add_log_density(const Population& particles, int t, Row& density, Row& stretch) const {
  const Growth& step = prior_.steps[t];
  const auto mass = [&](int axis, Ints table, Floats value) {
    const Ints at = table * kRowLength + bin_of(t, axis, value);
    const float* sums = prior_.cumulative.data();
    const Floats offset = value - step.low[axis];
    return xsimd::select((offset >= 0.f) & (offset <= kBins * step.bin_width[axis]),
                         Floats::gather(sums + 1, at) - Floats::gather(sums, at), Floats(0.f));
  };
  for (size_t i = 0; i < particles.padded; i += Floats::size) {
    const auto [a, b] = deformation(particles, t, i);
    const Floats both = mass(0, Ints(step.table), a) * mass(1, second_table(particles, t, i, a), b);
    add_to(density, i, xsimd::select(both > 0.f, xsimd::log(both), Floats(kOutsideTable)));
    const Points edge = particles.at(step.edge[1], i) - particles.at(step.edge[0], i);
    add_to(stretch, i, -xsimd::log(edge.squared_length() * (step.is_joint ? a : Floats(1.f))));
  }
}

void measure_deformations(const ShapePrior& prior, const float* shape, float* deformations) {
  const int landmarks = static_cast<int>(prior.steps.size());
  Population one(1, landmarks);
  for (int t = 0; t < landmarks; ++t) one.set(t, 0, {shape[2 * t], shape[2 * t + 1]});
  std::fill_n(deformations, 4, 0.f);
  for (int t = 2; t < landmarks; ++t) {
    const auto [a, b] = Grower(prior, 1).deformation(one, t, 0);
    deformations[2 * t] = a.get(0), deformations[2 * t + 1] = b.get(0);
  }
}

}  // namespace shapewalk

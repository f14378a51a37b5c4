// Sequential Monte Carlo along the chain of landmarks (Zhang et al., §3).
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "core/contour/evidence.hpp"

namespace shapewalk {

constexpr size_t kMaxParticles = 100'000, kMaxLandmarks = 400, kMaxCovers = 4;

struct SweepOptions {
  uint64_t seed;
  bool mirrored;
  float resample_below;  // The effective sample size, as a share, under which to resample
  int move_rounds;       // Of Metropolis moves over all landmarks, after the last step
  float move_sd;         // In pixels
  bool record_steps;
  std::function<void()> poll;  // Called often; it may throw to end the sweep.
};

struct SweepResult {
  std::vector<float> shapes;           // particles x landmarks x 2
  std::vector<double> weights;         // They sum to 1.
  std::vector<float> log_posterior;    // Eq. 14, up to a constant
  std::vector<float> effective_sizes;  // After weighting each landmark
  // If recorded: after each step, each landmark's mean x and y and covariance xx, xy and yy.
  std::vector<float> steps;
  double log_evidence = 0;
};

// `roots` holds each particle's first two landmarks, as x, y, x, y.
SweepResult sweep(const Structure& structure, const Evidence& evidence,
                  std::span<const float> roots, const SweepOptions& options);

}  // namespace shapewalk

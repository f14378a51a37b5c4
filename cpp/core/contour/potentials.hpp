// The imaging likelihood of eq. 7, one landmark's clusters at a time.
#pragma once

#include <map>

#include "core/contour/coverage.hpp"

namespace shapewalk {

class Potentials {
 public:
  Potentials(const Structure& structure, const Evidence& evidence, float handedness);

  // Eq. 16: adds the log potentials of the clusters that landmark t completes. While a shape is
  // `growing`, a longer triangle only takes pixels from those still to come, so it gains by its
  // width alone. Otherwise the torso would swallow the legs.
  void add(Population& particles, int t, bool growing, Row& sum);

  // Follows a resampling.
  void follow(const Indices& parents);
  // Call after landmarks of finished parts have moved.
  void forget_covers() { covers_.clear(); }

 private:
  // A triangle's colours, for each particle of the generation in which it was rasterised.
  struct Histograms {
    std::vector<ColourCounts> counts;
    int generation;
  };

  Regions regions_of(Population& particles, int t);
  void rasterise(const Population& particles, int t, Regions regions);
  void add_regions(const Population& particles, int t, bool growing, Row& sum) const;
  void add_edges(const Population& particles, int t, Row& sum) const;
  void add_appearance(Population& particles, int t, bool growing, Row& sum);
  void add_size(const Population& particles, int t, Row& sum) const;
  void add_anchor(const Population& particles, int t, Row& sum) const;
  void add_own_cues(const Population& particles, int t, Row& sum) const;

  const Structure& structure_;
  const Evidence& evidence_;
  float handedness_;
  std::map<int, Cover> covers_;
  std::map<int, Histograms> histograms_;  // Of the triangles that a later step compares with
  std::vector<int> last_compared_;        // For each triangle, the last such step
  std::vector<int32_t> region_sums_;      // Of the triangle that was last rasterised
};

}  // namespace shapewalk

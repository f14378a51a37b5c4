// One whole reading of a crop: its features, the network, and what the network's heads say.
#pragma once

#include <cstdint>
#include <vector>

#include "core/network/heat_maps.hpp"
#include "core/network/network.hpp"

namespace shapewalk {

// Outputs of the network, by number.
struct Heads {
  int pixels;    // At half size: the foreground of a cell's 2 x 2 pixels, then the parts
  int features;  // What the readout reads
  int heat;      // The points' heat maps, of the same size
  int whole;     // To be averaged over the crop
};
constexpr int kSubpixels = 4;

// Where a reading goes. A head with nowhere to go is not run.
struct ReadingOutputs {
  float* whole;
  float* peaks;
  float *foreground, *parts;
};

class Reader {
 public:
  // Throws std::invalid_argument if the heads do not fit the network.
  Reader(Network network, Heads heads, std::span<const float> tables, const Readout& readout);

  Extent extent(int output) const { return network_.extents()[output]; }
  const Heads& heads() const { return heads_; }
  Readout readout() const { return {points_, int(bias_.size()) / points_, weights_, bias_}; }

  // `image` is BGR and `plate` BGRA. With `mirrored`, the network sees both mirrored; foreground
  // and parts are mirrored back, and nothing else is.
  void read(const uint8_t* image, const uint8_t* plate, bool mirrored, ReadingOutputs out) const;

 private:
  Network network_;
  Heads heads_;
  int points_;
  std::vector<float> tables_, weights_, bias_;
};

}  // namespace shapewalk

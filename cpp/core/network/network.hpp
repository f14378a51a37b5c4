// A small convolutional network, whose layers are data.
#pragma once

#include <vector>

#include "core/network/convolution.hpp"

namespace shapewalk {

struct Layer {
  int source;  // 0 is the network's input, and n the output of the nth layer.
  int onto;    // The result is enlarged to this earlier output and added to it; -1 for none.
  int kernel;  // 1 or 3
  int stride;  // 1 or 2
  int inputs;
  int outputs;
  bool rectified;
  AlignedFloats weights;  // kernel x kernel x inputs x outputs
  AlignedFloats bias;
};

class Network {
 public:
  // Throws std::invalid_argument if the layers do not fit together.
  Network(Extent input, std::vector<Layer> layers);

  const std::vector<Extent>& extents() const { return extents_; }

  // Runs only the layers that lead to the `wanted` outputs, and keeps only those.
  std::vector<Padded> run(Padded input, std::span<const int> wanted) const;

 private:
  std::vector<Layer> layers_;    // With Winograd's weights wherever they suit
  std::vector<Extent> extents_;  // Of the input, then of each layer's output
};

}  // namespace shapewalk

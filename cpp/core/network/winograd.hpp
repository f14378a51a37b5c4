// 3 x 3 convolution by Winograd's F(4 x 4, 3 x 3): 36 products for a tile of 16 pixels, not 144.
#pragma once

#include "core/network/convolution.hpp"

namespace shapewalk {

bool suits_winograd(int kernel, int stride, Extent in);

// From 3 x 3 x inputs x outputs to 6 x 6 x inputs x outputs.
AlignedFloats winograd_weights(const AlignedFloats& weights);

// As `convolve`, for a filter that has such weights and a bias.
void convolve_winograd(const Filter& filter, Activations in, Activations out);

// For training: sums the gradient of the weights over pictures.
class WeightGradient {
 public:
  WeightGradient(int inputs, int outputs);
  void add(Activations in, Activations out_gradient);
  void write(float* gradient) const;  // 3 x 3 x inputs x outputs

 private:
  AlignedFloats sums_;  // Of Winograd's weights
};

}  // namespace shapewalk

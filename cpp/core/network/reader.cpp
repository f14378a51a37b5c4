#include "core/network/reader.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>

#include "core/network/plate_features.hpp"

namespace shapewalk {
namespace {

void average(Activations maps, float* means) {
  const auto [height, width, channels] = maps.extent;
  std::fill_n(means, channels, 0.f);
  for (int n = 0; n < height * width; ++n) {
    const float* cell = maps.at(n / width, n % width);
    for (int c = 0; c < channels; ++c) means[c] += cell[c] / float(height * width);
  }
}

void split_pixels(Activations pixels, bool mirrored, float* foreground, float* parts) {
  const auto [height, width, channels] = pixels.extent;
  for (int y = 0; y < height; ++y, foreground += 2 * width) {
    for (int x = 0; x < width; ++x, foreground += 2) {
      const float* cell = pixels.at(y, mirrored ? width - 1 - x : x);
      for (int n = 0; n < kSubpixels; ++n)
        foreground[n / 2 * 2 * width + n % 2] = cell[n ^ mirrored];
      for (int c = kSubpixels; c < channels; ++c) *parts++ = cell[c];
    }
  }
}

}  // namespace

Reader::Reader(Network network, Heads heads, std::span<const float> tables, const Readout& readout)
    : network_(std::move(network)),
      heads_(heads),
      points_(readout.points),
      tables_(tables.begin(), tables.end()),
      weights_(readout.weights.begin(), readout.weights.end()),
      bias_(readout.bias.begin(), readout.bias.end()) {
  const auto exists = [&](int n) { return n > 0 && n < int(network_.extents().size()); };
  const auto fits = [&] {
    const Extent in = extent(0), pixels = extent(heads.pixels), heat = extent(heads.heat),
                 features = extent(heads.features);
    return in.channels == kPlateFeatures && tables.size() == kPlateFeatures * 256 &&
           2 * pixels.height == in.height && 2 * pixels.width == in.width &&
           heat.height == features.height && heat.width == features.width &&
           std::min(heat.height, heat.width) >= 3 && points_ >= 1 && points_ <= heat.channels &&
           readout.outputs >= kPlaceOutputs && readout.outputs <= kMaxReadoutOutputs &&
           bias_.size() == size_t(points_) * readout.outputs &&
           weights_.size() == bias_.size() * features.channels;
  };
  if (!std::ranges::all_of(std::array{heads.pixels, heads.features, heads.heat, heads.whole},
                           exists) ||
      !fits()) {
    throw std::invalid_argument("the heads do not fit the layers");
  }
}

void Reader::read(const uint8_t* image, const uint8_t* plate, bool mirrored,
                  ReadingOutputs out) const {
  Padded input(extent(0));
  const int width = input.extent.width;
  for (int y = 0; y < input.extent.height; ++y) {
    plate_features(image + 3 * y * width, plate + 4 * y * width, width,
                   reinterpret_cast<const float (*)[256]>(tables_.data()),
                   input.at(y, mirrored ? width - 1 : 0), mirrored);
  }
  std::vector<int> wanted{heads_.whole};
  if (out.peaks) wanted.insert(wanted.end(), {heads_.features, heads_.heat});
  if (out.foreground) wanted.push_back(heads_.pixels);
  const std::vector<Padded> outputs = network_.run(std::move(input), wanted);
  average(outputs[heads_.whole], out.whole);
  if (out.peaks) heat_peaks(outputs[heads_.heat], outputs[heads_.features], readout(), out.peaks);
  if (out.foreground) split_pixels(outputs[heads_.pixels], mirrored, out.foreground, out.parts);
}

}  // namespace shapewalk

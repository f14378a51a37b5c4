#include "core/network/plate_features.hpp"

#include <algorithm>
#include <cstdlib>

namespace shapewalk {

void plate_features(const uint8_t* image, const uint8_t* plate, size_t pixels,
                    const float (*tables)[256], float* features, bool backwards) {
  constexpr int kGreyShares[] = {3735, 19235, 9798};  // Rec. 601's, of 2^15
  for (; pixels--;
       image += 3, plate += 4, features += backwards ? -kPlateFeatures : kPlateFeatures) {
    const int known = -(plate[3] > 250);
    int grey = 1 << 14;
    for (int c = 0; c < 3; ++c) {
      const int difference = (image[c] - plate[c]) & known;
      features[c] = tables[c][image[c]];
      features[3 + c] = tables[3 + c][std::clamp(difference + 128, 0, 255)];
      grey += kGreyShares[c] * std::abs(difference);
    }
    features[6] = tables[6][grey >> 15];
    features[7] = tables[7][known & 255];
  }
}

}  // namespace shapewalk

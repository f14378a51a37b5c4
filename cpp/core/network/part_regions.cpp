#include "core/network/part_regions.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "core/random_lanes.hpp"

namespace shapewalk {
namespace {

using Floats = xsimd::batch<float>;
using Point = std::complex<float>;
using PerPart = std::array<float, kMaxParts>;
constexpr int kLanes = Floats::size;
constexpr uint8_t kNobody = 255;

Floats squared_distance(Floats x, Floats y, Floats bone_x, Floats bone_y) {
  const Floats along = (x * bone_x + y * bone_y) / (bone_x * bone_x + bone_y * bone_y + 1e-6f);
  const Floats t = xsimd::clip(along, Floats(0.f), Floats(1.f));
  return (x - t * bone_x) * (x - t * bone_x) + (y - t * bone_y) * (y - t * bone_y);
}

// Says which part shows at a pixel. Cells are scored when first needed, with a part to a lane.
class Labeller {
 public:
  Labeller(const PartLogits& logits, std::span<const Bone> bones)
      : logits_(logits), bones_(bones), cells_(logits.width * logits.height) {
    scores_.reserve(cells_.size() / 2);
    for (size_t p = 0; p < bones.size(); ++p) {
      const Point bone = bones[p].end - bones[p].start;
      x_[p] = bones[p].start.real(), y_[p] = bones[p].start.imag();
      dx_[p] = bone.real(), dy_[p] = bone.imag();
    }
  }

  uint8_t at(int x, int y) {
    const float u = std::clamp(logits_.origin.real() + x * logits_.step, 0.f, logits_.width - 1.f);
    const float v = std::clamp(logits_.origin.imag() + y * logits_.step, 0.f, logits_.height - 1.f);
    const int left = std::min<int>(u, logits_.width - 2),
              top = std::min<int>(v, logits_.height - 2);
    const Cell a = cell(left, top), b = cell(left + 1, top);
    const Cell c = cell(left, top + 1), d = cell(left + 1, top + 1);
    if (a.best == b.best && a.best == c.best && a.best == d.best) return a.best;
    PerPart mixed;
    for (int p = 0; p < kMaxParts; p += kLanes) {
      const auto of = [&](Cell corner) { return Floats::load_unaligned(&scores_[corner.slot][p]); };
      const Floats upper = of(a) + (of(b) - of(a)) * (u - left);
      const Floats lower = of(c) + (of(d) - of(c)) * (u - left);
      (upper + (lower - upper) * (v - top)).store_unaligned(&mixed[p]);
    }
    return best_of(mixed);
  }

 private:
  struct Cell {
    int slot = 0;
    uint8_t best = kNobody;
  };

  uint8_t best_of(const PerPart& scores) const {
    return std::max_element(scores.begin(), scores.begin() + bones_.size()) - scores.begin();
  }

  Cell cell(int column, int row) {
    Cell& known = cells_[row * logits_.width + column];
    if (known.best == kNobody) score(column, row, known);
    return known;
  }

  void score(int column, int row, Cell& into) {
    const float* given = logits_.values + size_t(row * logits_.width + column) * logits_.channels;
    PerPart& scores = scores_.emplace_back();
    std::copy_n(given, bones_.size(), &scores[0]);
    const Point place = (Point(column, row) - logits_.origin) / logits_.step;
    for (int p = 0; p < kMaxParts; p += kLanes) {
      const auto of = [&](const PerPart& values) { return Floats::load_unaligned(&values[p]); };
      const Floats away = xsimd::sqrt(
          squared_distance(place.real() - of(x_), place.imag() - of(y_), of(dx_), of(dy_)));
      (of(scores) - logits_.bone_pull * away).store_unaligned(&scores[p]);
    }
    into = {static_cast<int>(scores_.size() - 1), best_of(scores)};
  }

  const PartLogits& logits_;
  std::span<const Bone> bones_;
  std::vector<Cell> cells_;
  std::vector<PerPart> scores_;
  PerPart x_{}, y_{}, dx_{}, dy_{};
};

// The pixels, inside the rim, that lie within a bone's radius.
std::vector<int> core_of(const Bone& bone, int width, int height) {
  const auto range = [&](float a, float b, int size) {
    const auto inside = [&](float at) { return int(std::clamp(std::ceil(at), 1.f, size - 1.f)); };
    return std::pair(inside(std::min(a, b) - bone.radius), inside(std::max(a, b) + bone.radius));
  };
  const auto [left, right] = range(bone.start.real(), bone.end.real(), width);
  const auto [top, bottom] = range(bone.start.imag(), bone.end.imag(), height);
  const Point along = bone.end - bone.start;
  const Floats lanes = lane_numbers<float>();
  std::vector<int> pixels;
  for (int y = top; y < bottom; ++y) {
    for (int x = left; x < right; x += kLanes) {
      const Floats away = squared_distance(lanes + (x - bone.start.real()), y - bone.start.imag(),
                                           along.real(), along.imag());
      const auto within = (away <= bone.radius * bone.radius) & (lanes < float(right - x));
      for (uint64_t bits = within.mask(); bits; bits &= bits - 1) {
        pixels.push_back(y * width + x + std::countr_zero(bits));
      }
    }
  }
  return pixels;
}

// The largest connected piece of `claimed`, whose pixels have `bit` in `members` and lose it.
std::vector<int> largest_piece(const std::vector<int>& claimed, uint16_t bit, int width,
                               std::vector<uint16_t>& members) {
  std::vector<int> largest, piece;
  for (const int seed : claimed) {
    if (!(members[seed] & bit)) continue;
    // One spare place lets each neighbour be written before it is known to count.
    piece.resize(claimed.size() + 1);
    size_t count = 0;
    const auto visit = [&](int at) {
      piece[count] = at;
      count += (members[at] & bit) != 0;
      members[at] &= ~bit;
    };
    visit(seed);
    for (size_t k = 0; k < count; ++k) {
      const int at = piece[k];
      visit(at - 1), visit(at + 1), visit(at - width), visit(at + width);
    }
    if (count > largest.size()) largest.assign(piece.begin(), piece.begin() + count);
  }
  return largest;
}

}  // namespace

std::vector<Polygon> part_polygons(const float* field, int width, int height,
                                   const PartLogits& logits, std::span<const Bone> bones) {
  Labeller labeller(logits, bones);
  std::vector<uint8_t> shows(static_cast<size_t>(width) * height, kNobody);
  std::vector<std::vector<int>> visible(bones.size());
  for (int y = 1; y < height - 1; ++y) {
    for (int x = 1, at = y * width + 1; x < width - 1; ++x, ++at) {
      if (field[at] > 0) visible[shows[at] = labeller.at(x, y)].push_back(at);
    }
  }

  // Each part keeps one piece of what it shows and of its core.
  std::vector<uint16_t> members(shows.size());
  std::vector<int> firsts(bones.size(), -1);
  for (size_t p = 0; p < bones.size(); ++p) {
    if (visible[p].size() < bones[p].least_pixels) continue;
    std::vector<int> claimed = core_of(bones[p], width, height);
    const auto outside = [&](int at) { return shows[at] == kNobody; };
    const size_t inside = claimed.size() - std::ranges::count_if(claimed, outside);
    if (inside >= bones[p].least_inside * claimed.size()) std::erase_if(claimed, outside);
    claimed.insert(claimed.end(), visible[p].begin(), visible[p].end());
    const uint16_t bit = 1 << p;
    for (const int at : claimed) members[at] |= bit;
    const std::vector<int> piece = largest_piece(claimed, bit, width, members);
    for (const int at : piece) members[at] |= bit;
    if (!piece.empty()) firsts[p] = std::ranges::min(piece);
  }

  // Foreground that no part kept joins the nearest that it touches.
  std::vector<std::pair<int, int>> adoptions;
  const std::array<int, 4> neighbours{-1, 1, -width, width};
  const auto is_orphan = [&](int at) { return shows[at] != kNobody && !members[at]; };
  for (const auto& pixels : visible) {
    for (const int at : pixels) {
      if (members[at]) continue;
      for (const int offset : neighbours) {
        const uint16_t theirs = members[at + offset];
        if (theirs) adoptions.emplace_back(at, std::countr_zero(theirs));
      }
    }
  }
  for (size_t k = 0; k < adoptions.size(); ++k) {
    const auto [at, p] = adoptions[k];
    if (members[at]) continue;
    members[at] = 1 << p;
    firsts[p] = std::min(firsts[p], at);
    for (const int offset : neighbours) {
      if (is_orphan(at + offset)) adoptions.emplace_back(at + offset, p);
    }
  }

  std::vector<Polygon> polygons(bones.size());
  for (size_t p = 0; p < bones.size(); ++p) {
    if (firsts[p] >= 0) polygons[p] = border_of(members.data(), 1 << p, field, width, firsts[p]);
  }
  return polygons;
}

}  // namespace shapewalk

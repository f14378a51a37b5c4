#include "core/network/part_regions.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>

#include "core/random_lanes.hpp"

namespace shapewalk {
namespace {

using Floats = xsimd::batch<float>;
using Point = std::complex<float>;
using PerPart = std::array<float, kMaxParts>;
constexpr int kLanes = Floats::size;
constexpr uint8_t kNobody = 255;
constexpr float kNoScore = -1e30f;  // In the lanes beyond the last part

XSIMD_INLINE Floats squared_distance(Floats x, Floats y, Floats bone_x, Floats bone_y) {
  const Floats along = (x * bone_x + y * bone_y) / (bone_x * bone_x + bone_y * bone_y + 1e-6f);
  const Floats t = xsimd::clip(along, Floats(0.f), Floats(1.f));
  return (x - t * bone_x) * (x - t * bone_x) + (y - t * bone_y) * (y - t * bone_y);
}

// Says which part shows at a pixel. Cells are scored when first needed, with a part to a lane.
class Labeller {
 public:
  Labeller(const PartLogits& logits, std::span<const Bone> bones, int width)
      : logits_(logits), bones_(bones), cells_(logits.width * logits.height) {
    scores_.reserve(cells_.size() / 2);
    for (int x = 0; x < width; ++x) {
      columns_.push_back(between(logits.origin.real() + x * logits.step, logits.width));
    }
    for (size_t p = 0; p < bones.size(); ++p) {
      const Point bone = bones[p].end - bones[p].start;
      x_[p] = bones[p].start.real(), y_[p] = bones[p].start.imag();
      dx_[p] = bone.real(), dy_[p] = bone.imag();
    }
  }

  // The parts that show along a run of row y.
  void label(int y, int first, int end, uint8_t* row) {
    const auto [top, down] = between(logits_.origin.imag() + y * logits_.step, logits_.height);
    for (int x = first; x < end;) {
      const int left = columns_[x].cell;
      const Cell a = cell(left, top), b = cell(left + 1, top);
      const Cell c = cell(left, top + 1), d = cell(left + 1, top + 1);
      const bool agreed = a.best == b.best && a.best == c.best && a.best == d.best;
      for (; x < end && columns_[x].cell == left; ++x) {
        row[x] = agreed ? a.best : best_between(a, b, c, d, columns_[x].share, down);
      }
    }
  }

 private:
  struct Cell {
    int slot = 0;
    uint8_t best = kNobody;
  };
  struct Between {
    int cell;
    float share;  // Of the way to the next
  };

  static Between between(float place, int cells) {
    const float inside = std::clamp(place, 0.f, cells - 1.f);
    const int cell = std::min<int>(inside, cells - 2);
    return {cell, inside - cell};
  }

  uint8_t best_between(Cell a, Cell b, Cell c, Cell d, float across, float down) const {
    PerPart mixed;
    for (int p = 0; p < kMaxParts; p += kLanes) {
      const auto of = [&](Cell corner) { return Floats::load_unaligned(&scores_[corner.slot][p]); };
      const Floats upper = of(a) + (of(b) - of(a)) * across;
      const Floats lower = of(c) + (of(d) - of(c)) * across;
      (upper + (lower - upper) * down).store_unaligned(&mixed[p]);
    }
    return best_of(mixed);
  }

  uint8_t best_of(const PerPart& scores) const {
    const auto of = [&](int p) { return Floats::load_unaligned(&scores[p]); };
    Floats most = of(0);
    for (int p = kLanes; p < kMaxParts; p += kLanes) most = xsimd::max(most, of(p));
    most = xsimd::reduce_max(most);
    uint64_t best = uint64_t{1} << (bones_.size() - 1);  // If a score is not a number
    for (int p = 0; p < kMaxParts; p += kLanes) best |= (of(p) == most).mask() << p;
    return std::countr_zero(best);
  }

  Cell cell(int column, int row) {
    Cell& known = cells_[row * logits_.width + column];
    if (known.best == kNobody) score(column, row, known);
    return known;
  }

  void score(int column, int row, Cell& into) {
    const float* given = logits_.values + size_t(row * logits_.width + column) * logits_.channels;
    PerPart& scores = scores_.emplace_back();
    scores.fill(kNoScore);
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
  std::vector<Between> columns_;
  std::vector<PerPart> scores_;
  PerPart x_{}, y_{}, dx_{}, dy_{};
};

// Pixels of one row, counted from the field's first: from `first` up to, but without, `end`.
struct Run {
  int first, end;
};
using Runs = std::vector<Run>;

int pixels_in(const Runs& runs) {
  int count = 0;
  for (const auto [first, end] : runs) count += end - first;
  return count;
}

// Calls `use` with each longest piece of `run` whose pixels all pass `test`.
void for_each_piece(Run run, auto test, auto use) {
  for (int at = run.first; at < run.end; ++at) {
    if (!test(at)) continue;
    const int first = at;
    while (at < run.end && test(at)) ++at;
    use(Run{first, at});
  }
}

// The pixels, inside the rim, that lie within a bone's radius.
Runs core_of(const Bone& bone, int width, int height) {
  const auto range = [&](float a, float b, int size) {
    const auto inside = [&](float at) { return int(std::clamp(std::ceil(at), 1.f, size - 1.f)); };
    return std::pair(inside(std::min(a, b) - bone.radius), inside(std::max(a, b) + bone.radius));
  };
  const auto [left, right] = range(bone.start.real(), bone.end.real(), width);
  const auto [top, bottom] = range(bone.start.imag(), bone.end.imag(), height);
  const Point along = bone.end - bone.start;
  const Floats lanes = lane_numbers<float>();
  Runs runs;
  for (int y = top; y < bottom; ++y) {
    int first = right, end = left;  // The shape is convex.
    for (int x = left; x < right; x += kLanes) {
      const Floats away = squared_distance(lanes + (x - bone.start.real()), y - bone.start.imag(),
                                           along.real(), along.imag());
      const auto within = (away <= bone.radius * bone.radius) & (lanes < float(right - x));
      if (const uint64_t bits = within.mask()) {
        first = std::min(first, x + std::countr_zero(bits)), end = x + int(std::bit_width(bits));
      }
    }
    if (first < end) runs.push_back({y * width + first, y * width + end});
  }
  return runs;
}

// The largest connected piece of `claimed`, whose runs may overlap.
Runs largest_piece(Runs claimed, int width) {
  std::ranges::sort(claimed, {}, &Run::first);
  Runs runs;
  for (const Run run : claimed) {
    if (runs.empty() || run.first > runs.back().end) runs.push_back(run);
    runs.back().end = std::max(runs.back().end, run.end);
  }
  std::vector<int> parents(runs.size()), sizes(runs.size());
  std::iota(parents.begin(), parents.end(), 0);
  const auto root = [&](size_t n) {
    while (parents[n] != int(n)) n = parents[n] = parents[parents[n]];
    return n;
  };
  for (size_t n = 0, above = 0; n < runs.size(); ++n) {
    while (runs[above].end + width <= runs[n].first) ++above;
    for (size_t k = above; runs[k].first + width < runs[n].end; ++k) {
      const size_t joined = root(k);
      parents[root(n)] = int(joined);
    }
  }
  for (size_t n = 0; n < runs.size(); ++n) sizes[root(n)] += runs[n].end - runs[n].first;
  const size_t largest = std::ranges::max_element(sizes) - sizes.begin();
  Runs piece;
  for (size_t n = 0; n < runs.size(); ++n) {
    if (root(n) == largest) piece.push_back(runs[n]);
  }
  return piece;
}

}  // namespace

std::vector<Polygon> part_polygons(const float* field, int width, int height,
                                   const PartLogits& logits, std::span<const Bone> bones) {
  Labeller labeller(logits, bones, width);
  std::vector<uint8_t> shows(static_cast<size_t>(width) * height, kNobody);
  std::vector<Runs> visible(bones.size());
  for (int y = 1, row = width; y < height - 1; ++y, row += width) {
    const auto label = [&](Run run) {
      labeller.label(y, run.first - row, run.end - row, &shows[row]);
      for (int first = run.first, at = first + 1; first < run.end; ++at) {
        if (shows[at] != shows[first]) visible[shows[first]].push_back({first, at}), first = at;
      }
    };
    for_each_piece({row + 1, row + width - 1}, [&](int at) { return field[at] > 0; }, label);
  }

  // Each part keeps one piece of what it shows and of its core.
  std::vector<uint16_t> members(shows.size());
  std::vector<int> firsts(bones.size(), -1);
  for (size_t p = 0; p < bones.size(); ++p) {
    if (pixels_in(visible[p]) < bones[p].least_pixels) continue;
    const Runs core = core_of(bones[p], width, height);
    Runs claimed;
    for (const Run run : core) {
      for_each_piece(
          run, [&](int at) { return shows[at] != kNobody; },
          [&](Run inside) { claimed.push_back(inside); });
    }
    if (pixels_in(claimed) < bones[p].least_inside * pixels_in(core)) claimed = core;
    claimed.insert(claimed.end(), visible[p].begin(), visible[p].end());
    const Runs piece = largest_piece(std::move(claimed), width);
    for (const auto [first, end] : piece) {
      for (int at = first; at < end; ++at) members[at] |= 1 << p;
    }
    if (!piece.empty()) firsts[p] = piece.front().first;
  }

  // Foreground that no part kept joins the nearest that it touches.
  std::vector<std::pair<int, int>> adoptions;
  const std::array<int, 4> neighbours{-1, 1, -width, width};
  const auto is_orphan = [&](int at) { return shows[at] != kNobody && !members[at]; };
  for (const Runs& runs : visible) {
    for (const auto [first, end] : runs) {
      for (int at = first; at < end; ++at) {
        if (members[at]) continue;
        for (const int offset : neighbours) {
          const uint16_t theirs = members[at + offset];
          if (theirs) adoptions.emplace_back(at, std::countr_zero(theirs));
        }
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

#include "core/shape_search.hpp"

#include <algorithm>
#include <limits>
#include <queue>
#include <tuple>

#include "core/plane_sums.hpp"
#include "core/shape_bounds.hpp"

namespace shapewalk {
namespace {

using ShortWords = xsimd::make_sized_batch_t<uint16_t, 8>;
constexpr int kShortRun = 2 * ShortWords::size;
constexpr size_t kMaxOpen = 1 << 21;  // Past this, open cells are settled early, to bound memory.
constexpr int kNever = std::numeric_limits<int>::max();

// A shape in a cell, with the summed cost of its points or a bound on that.
struct Entry {
  int sum, cell, shape;
  auto operator<=>(const Entry&) const = default;
};

// One silhouette's exact sums over a cell and `area` pixels around it.
struct Block {
  void fill(const CostPlanes& planes, std::span<const OrientedPoint> points, Extent corner,
            int reach) {
    area = reach;
    const int side = kCell + 2 * area;
    pitch = (side + kShortRun - 1) / kShortRun * kShortRun;
    sums.resize(static_cast<size_t>(pitch) * (side + kCell));
    offsets.resize(points.size());
    std::ranges::transform(points, offsets.begin(),
                           [&](auto point) { return planes.offset(point); });
    const ptrdiff_t stride = planes.layout().stride();
    const uint8_t* first = planes.costs() + (corner.y - area) * stride + corner.x - area;
    for (int y = 0; y < side; y += kCell) {
      for (int x = 0; x < side; x += kShortRun) {
        uint16_t* to = &sums[y * pitch + x];
        sum_runs<ShortWords, kCell>(first + y * stride + x, offsets, stride, to, pitch);
      }
    }
  }

  // Eq. 4 for the position (x, y) within the cell.
  int least_around(int x, int y) const {
    uint16_t least = 0xffff;
    for (int row = y; row <= y + 2 * area; ++row) {
      for (int column = x; column <= x + 2 * area; ++column) {
        least = std::min(least, sums[row * pitch + column]);
      }
    }
    return least;
  }

  Extent place_of_least(int x, int y) const {
    const int least = least_around(x, y);
    for (int row = y;; ++row) {
      for (int column = x; column <= x + 2 * area; ++column) {
        if (sums[row * pitch + column] == least) return {column - area, row - area};
      }
    }
  }

  std::vector<ptrdiff_t> offsets;
  std::vector<uint16_t> sums;
  int area = 0, pitch = 0;
};

class Search {
 public:
  Search(const ShapeTree& tree, std::span<const CostPlanes* const> frames,
         const SearchOptions& options, const Poll& poll)
      : tree_(tree),
        frames_(frames),
        options_(options),
        poll_(poll),
        row_cells_(static_cast<int>(frames[0]->layout().stride() / kCell)),
        rows_((options.bottom + kCell - 1) / kCell),
        full_(static_cast<float>(kFullCost * tree.shapes()[0].points.size())),
        limit_(static_cast<int>(options.max_cost * full_)),
        blocks_(frames.size()),
        best_(static_cast<size_t>(rows_) * row_cells_ + kStripCells, {limit_, 0, kNever}),
        closed_(best_.size(), 1) {
    for (int row = options.top / kCell; row < rows_; ++row) {
      const int first = row * row_cells_ + options.left / kCell;
      const int last = row * row_cells_ + (options.right - 1) / kCell;
      std::fill(&closed_[first], &closed_[last] + 1, 0);
      for (int strip = first / kStripCells; strip <= last / kStripCells; ++strip) {
        if (strips_.empty() || strips_.back() != strip) strips_.push_back(strip);
      }
    }
  }

  std::vector<ShapeMatch> run() {
    ShapeBounds bounds(tree_, frames_);
    for (const auto& group : tree_.groups()) open_cells(group, bounds);
    std::ranges::sort(open_);
    for (const Entry& entry : open_) {
      if (!keep_below(entry.sum)) break;
      settle(entry);
    }
    keep_below(kNever);
    return matches_;
  }

 private:
  // The highest bound that a match of this summed cost is taken to have.
  int highest_bound(int sum) const {
    return static_cast<int>(options_.bound_share * static_cast<float>(sum));
  }

  void open_cells(const std::vector<Member>& group, ShapeBounds& bounds) {
    const int bound_limit = highest_bound(limit_);
    const int trusted_slack = static_cast<int>(options_.group_slack * full_);
    leader_least_.assign(strips_.size(), 0);
    for (const auto [shape, unshared] : group) {
      poll_();
      bounds.select(shape);
      const int slack = std::min(unshared * kFullCost, trusted_slack);
      for (size_t k = 0; k < strips_.size(); ++k) {
        if (leader_least_[k] - slack > bound_limit) continue;
        uint16_t sums[kStripCells];
        const int least = bounds.strip(strips_[k], sums);
        if (shape == group[0].shape) leader_least_[k] = least;
        if (least > bound_limit) continue;
        for (int lane = 0, cell = strips_[k] * kStripCells; lane < kStripCells; ++lane, ++cell) {
          if (sums[lane] <= bound_limit && !closed_[cell])
            open_.push_back({sums[lane], cell, shape});
        }
        if (open_.size() < kMaxOpen) continue;
        for (const Entry& entry : open_) settle(entry);
        open_.clear();
      }
    }
  }

  Extent corner_of(int cell) const {
    return {cell % row_cells_ * kCell, cell / row_cells_ * kCell};
  }

  // Eq. 3, but for the division, at the best position in the cell; and that position.
  std::pair<int, Extent> least_in_cell(int shape, int cell) {
    for (int index = 0; index < tree_.silhouettes(); ++index) {
      const int area = index == tree_.silhouettes() / 2 ? 0 : tree_.shapes()[shape].area;
      blocks_[index].fill(*frames_[index], tree_.silhouette(shape, index), corner_of(cell), area);
    }
    std::pair<int, Extent> best{kNever, {}};
    for (int y = 0; y < kCell; ++y) {
      for (int x = 0; x < kCell; ++x) {
        int sum = 0;
        for (const Block& block : blocks_) sum += block.least_around(x, y);
        if (sum < best.first) best = {sum, {x, y}};
      }
    }
    return best;
  }

  void settle(Entry entry) {
    Entry& best = best_[entry.cell];
    if (closed_[entry.cell] || entry.sum > highest_bound(best.sum)) return;
    if (++settled_count_ % 256 == 0) poll_();
    entry.sum = least_in_cell(entry.shape, entry.cell).first;
    if (std::tie(entry.sum, entry.shape) < std::tie(best.sum, best.shape))
      settled_.push(best = entry);
  }

  // Keeps what no cell with this bound can beat. Returns whether more matches are wanted.
  bool keep_below(int bound) {
    while (std::ssize(matches_) < options_.max_matches) {
      if (settled_.empty() || highest_bound(settled_.top().sum) >= bound) return true;
      if (!closed_[settled_.top().cell]) keep(settled_.top());
      settled_.pop();
    }
    return false;
  }

  void keep(Entry entry) {
    const Extent corner = corner_of(entry.cell),
                 within = least_in_cell(entry.shape, entry.cell).second;
    ShapeMatch match{entry.shape, static_cast<float>(entry.sum) / full_, {}};
    for (const Block& block : blocks_) {
      const Extent place = block.place_of_least(within.x, within.y);
      match.places.push_back({corner.x + place.x, corner.y + place.y});
    }
    matches_.push_back(std::move(match));

    const Extent reach = tree_.shapes()[entry.shape].suppress;  // Eq. 5
    const int column = corner.x / kCell, row = corner.y / kCell;
    const int left = std::max(column - reach.x / kCell, 0);
    const int right = std::min(column + reach.x / kCell + 1, row_cells_);
    const int bottom = std::min(row + reach.y / kCell + 1, rows_);
    for (int y = std::max(row - reach.y / kCell, 0); y < bottom; ++y) {
      std::fill_n(&closed_[y * row_cells_ + left], right - left, 1);
    }
  }

  const ShapeTree& tree_;
  std::span<const CostPlanes* const> frames_;
  const SearchOptions& options_;
  const Poll& poll_;
  int row_cells_, rows_;
  float full_;
  int limit_;
  size_t settled_count_ = 0;
  std::vector<Block> blocks_;
  std::vector<Entry> best_, open_;
  std::vector<uint8_t> closed_;  // Cells outside the region, or near a match that was kept.
  std::vector<int> strips_, leader_least_;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> settled_;
  std::vector<ShapeMatch> matches_;
};

}  // namespace

std::vector<ShapeMatch> search_shapes(const ShapeTree& tree,
                                      std::span<const CostPlanes* const> frames,
                                      const SearchOptions& options, const Poll& poll) {
  return Search(tree, frames, options, poll).run();
}

}  // namespace shapewalk

#include "core/chamfer/shape_search.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <queue>
#include <tuple>

#include "core/chamfer/cell_sums.hpp"
#include "core/chamfer/shape_bounds.hpp"

namespace shapewalk {
namespace {

using Words = xsimd::batch<uint16_t>;
constexpr size_t kMaxOpen = 1 << 21;  // Past this, open cells are settled early, to bound memory.
constexpr int kNever = std::numeric_limits<int>::max();

// A shape in a cell, with the summed cost of its points or a bound on that.
struct Entry {
  int sum, cell, shape;
  auto operator<=>(const Entry&) const = default;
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
        side_(options.shortcuts.middle_first ? 0 : tree.silhouettes() / 2),
        full_(full_sum(side_)),
        limit_(static_cast<int>(options.max_cost * full_)),
        blocks_(frames.size()),
        best_(static_cast<size_t>(rows_) * row_cells_ + kStripCells, {limit_, 0, kNever}),
        shortlists_(best_.size() * options.shortcuts.shapes_per_cell, {kNever, 0, 0}),
        ceiling_(best_.size(), 0),
        closed_(best_.size(), 1) {
    for (int row = options.top / kCell; row < rows_; ++row) {
      const int first = row * row_cells_ + options.left / kCell;
      const int last = row * row_cells_ + (options.right - 1) / kCell;
      std::fill(&closed_[first], &closed_[last] + 1, 0);
      std::fill(&ceiling_[first], &ceiling_[last] + 1, std::min(highest_bound(limit_), 0xffff));
      for (int strip = first / kStripCells; strip <= last / kStripCells; ++strip) {
        if (strips_.empty() || strips_.back() != strip) strips_.push_back(strip);
      }
    }
  }

  std::vector<ShapeMatch> run() {
    ShapeBounds bounds(tree_, frames_, side_);
    for (const auto& group : tree_.groups()) open_cells(group, bounds);
    std::ranges::copy_if(shortlists_, std::back_inserter(open_),
                         [](Entry entry) { return entry.sum != kNever; });
    // A heap, since the search may need only the first few.
    std::priority_queue open(std::greater<>(), std::move(open_));
    for (; !open.empty() && keep_below(open.top().sum); open.pop()) settle(open.top());
    keep_below(kNever);
    if (options_.shortcuts.middle_first) {
      std::erase_if(matches_,
                    [&](const ShapeMatch& match) { return match.cost > options_.max_cost; });
    }
    std::ranges::stable_sort(matches_, {}, &ShapeMatch::cost);
    return matches_;
  }

 private:
  // The summed cost of the silhouettes within `side` of the middle one, where nothing matches.
  float full_sum(int side) const {
    return static_cast<float>(kFullCost * (2 * side + 1) * tree_.silhouette(0, 0).size());
  }

  // The highest bound that a match of this summed cost is taken to have.
  int highest_bound(int sum) const {
    return static_cast<int>(options_.shortcuts.bound_share * static_cast<float>(sum));
  }

  void open_cells(const std::vector<Member>& group, ShapeBounds& bounds) {
    const int bound_limit = highest_bound(limit_);
    const int trusted_slack = static_cast<int>(options_.shortcuts.group_slack * full_);
    poll_();
    bounds.select(group[0].shape);
    std::vector<std::pair<int, int>> leads;  // The leader's least bound in each strip
    for (const int strip : strips_)
      leads.emplace_back(open_strip(group[0].shape, strip, bounds), strip);
    if (const size_t most = options_.shortcuts.strips_per_member; most && most < leads.size()) {
      std::ranges::partial_sort(leads, leads.begin() + most);
      leads.resize(most);
    }
    for (const auto [shape, unshared] : std::span(group).subspan(1)) {
      bounds.select(shape);
      const int slack = std::min(unshared * kFullCost, trusted_slack);
      for (const auto& [least, strip] : leads) {
        if (least - slack <= bound_limit) open_strip(shape, strip, bounds);
      }
    }
  }

  // Returns the least bound in the strip.
  int open_strip(int shape, int strip, ShapeBounds& bounds) {
    uint16_t sums[kStripCells];
    const int least = bounds.strip(strip, sums), first = strip * kStripCells;
    if (least > highest_bound(limit_)) return least;
    uint64_t under = 0;
    for (int lane = 0; lane < kStripCells; lane += Words::size) {
      const auto sum = Words::load_unaligned(&sums[lane]);
      under |= (sum <= Words::load_unaligned(&ceiling_[first + lane])).mask() << lane;
    }
    for (; under; under &= under - 1) {
      const int lane = std::countr_zero(under);
      if (!closed_[first + lane]) open({sums[lane], first + lane, shape});
    }
    return least;
  }

  void open(Entry entry) {
    if (const size_t length = options_.shortcuts.shapes_per_cell) {
      const std::span shortlist(&shortlists_[entry.cell * length], length);
      *std::ranges::max_element(shortlist, {}, &Entry::sum) = entry;
      const int worst = std::ranges::max(shortlist, {}, &Entry::sum).sum;
      if (worst <= ceiling_[entry.cell]) ceiling_[entry.cell] = static_cast<uint16_t>(worst);
      return;
    }
    open_.push_back(entry);
    if (open_.size() < kMaxOpen) return;
    for (const Entry& waiting : open_) settle(waiting);
    open_.clear();
  }

  Pixels corner_of(int cell) const {
    return {cell % row_cells_ * kCell, cell / row_cells_ * kCell};
  }

  // Eq. 3, but for the division, at the best position in the cell; and that position.
  std::pair<int, Pixels> least_in_cell(int shape, int cell, int side) {
    const int middle = tree_.silhouettes() / 2;
    for (int index = middle - side; index <= middle + side; ++index) {
      blocks_[index].fill(*frames_[index], tree_, shape, index, corner_of(cell));
    }
    std::pair<int, Pixels> best{kNever, {}};
    for (int y = 0; y < kCell; ++y) {
      for (int x = 0; x < kCell; ++x) {
        int sum = blocks_[middle].at(x, y);
        for (int apart = 1; apart <= side; ++apart) {
          sum += blocks_[middle - apart].least_around(x, y) +
                 blocks_[middle + apart].least_around(x, y);
        }
        if (sum < best.first) best = {sum, {x, y}};
      }
    }
    return best;
  }

  void settle(Entry entry) {
    Entry& best = best_[entry.cell];
    if (closed_[entry.cell] || entry.sum > highest_bound(best.sum)) return;
    if (++settled_count_ % 256 == 0) poll_();
    entry.sum = least_in_cell(entry.shape, entry.cell, side_).first;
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
    const Pixels corner = corner_of(entry.cell);
    const int all = tree_.silhouettes() / 2;
    const auto [sum, within] = least_in_cell(entry.shape, entry.cell, all);
    ShapeMatch match{entry.shape, static_cast<float>(sum) / full_sum(all), {}};
    for (const CellSums& block : blocks_) {
      const Pixels place = block.place_of_least(within.x, within.y);
      match.places.push_back({corner.x + place.x, corner.y + place.y});
    }
    matches_.push_back(std::move(match));

    const Pixels reach = tree_.shapes()[entry.shape].suppress;  // Eq. 5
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
  int side_;  // How many silhouettes on each side of the middle one count in picking matches.
  float full_;
  int limit_;
  size_t settled_count_ = 0;
  std::vector<CellSums> blocks_;
  std::vector<Entry> best_, shortlists_, open_;
  std::vector<uint16_t> ceiling_;  // The highest bound with which a shape opens each cell.
  std::vector<uint8_t> closed_;    // Cells outside the region, or near a match that was kept.
  std::vector<int> strips_;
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

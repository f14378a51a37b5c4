// The best matches of many templates: eqs. 3 to 5 of Dimitrijevic et al. (2006), by branch and
// bound.
#pragma once

#include <span>
#include <vector>

#include "core/chamfer/shape_tree.hpp"

namespace shapewalk {

// Each may lose matches. As they stand here, the result is an exhaustive search's.
struct Shortcuts {
  float group_slack = 1;      // A shape's bound is taken to be within this of its leader's.
  int strips_per_member = 0;  // If not 0, a shape tries only this many strips: its leader's best.
  float bound_share = 1;      // A match's bound is taken to be at most this share of its cost.
  int shapes_per_cell = 0;    // If not 0, a cell tries only this many: those of lowest bound.
  bool middle_first = false;  // The middle silhouette alone picks the matches, as in §3.2.4.
};

struct SearchOptions {
  int left, top, right, bottom;  // The cells that these pixels touch may hold a template's centre.
  float max_cost;
  int max_matches;
  Shortcuts shortcuts;
};

struct ShapeMatch {
  int shape;
  float cost;
  std::vector<Pixels> places;  // The centre of each silhouette.
};

// Each cell offers its best shape and position. From the best down, a match is kept unless its
// cell lies within `suppress` of a kept one's. `frames` has planes for each silhouette.
std::vector<ShapeMatch> search_shapes(const ShapeTree& tree,
                                      std::span<const CostPlanes* const> frames,
                                      const SearchOptions& options, const Poll& poll);

}  // namespace shapewalk

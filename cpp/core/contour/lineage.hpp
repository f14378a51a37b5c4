// Which particle of an earlier generation each present one descends from.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace shapewalk {

using Indices = std::vector<int32_t>;

// Gives each particle its ancestor's value.
template <class T>
void inherit(const std::vector<T>& values, const Indices& ancestors, std::vector<T>& into) {
  into.resize(ancestors.size());
  for (size_t i = 0; i < ancestors.size(); ++i) into[i] = values[ancestors[i]];
}

class Lineage {
 public:
  // The number of resamplings so far.
  int generation() const { return static_cast<int>(parents_.size()); }

  void add(Indices parents) {
    parents_.push_back(std::move(parents));
    traced_count_ = 0;
  }

  // For a generation before the present one.
  const Indices& ancestors_in(int earlier) {
    const size_t skipped = generation() - 1 - earlier;
    if (traced_.size() < skipped) traced_.resize(skipped);
    for (; traced_count_ < skipped; ++traced_count_) {
      const Indices& children = traced_count_ ? traced_[traced_count_ - 1] : parents_.back();
      inherit(parents_[generation() - 2 - traced_count_], children, traced_[traced_count_]);
    }
    return skipped ? traced_[skipped - 1] : parents_.back();
  }

 private:
  std::vector<Indices> parents_;
  std::vector<Indices> traced_;  // Grandparents, their parents, and so on
  size_t traced_count_ = 0;
};

}  // namespace shapewalk

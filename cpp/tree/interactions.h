// Which features a growing tree may still use, under interaction constraints.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "data/feature.h"

namespace tabbyboost {

class Interactions {
 public:
  /// A feature that is in none of the sets makes one of its own.
  Interactions(std::span<const std::vector<FeatureIndex>> sets, std::size_t features)
      : sets_of_(features) {
    for (std::size_t set = 0; set < sets.size(); ++set) {
      for (const FeatureIndex feature : sets[set]) sets_of_.at(feature).push_back(set);
    }
    for (std::size_t feature = 0; feature < features; ++feature) {
      if (sets_of_[feature].empty()) sets_of_[feature] = {sets.size() + feature};
    }
  }

  void start_tree() { open_.clear(); }

  /// Whether one set holds these features and all that the tree has used.
  bool allows(std::span<const FeatureIndex> features) const {
    const auto holds_all = [&](std::size_t set) {
      return std::ranges::all_of(features,
                                 [&](FeatureIndex feature) { return holds(set, feature); });
    };
    return std::ranges::any_of(open_.empty() ? sets_of_[features.front()] : open_, holds_all);
  }
  bool allows(FeatureIndex feature) const { return allows(std::span(&feature, 1)); }

  void use(FeatureIndex feature) {
    if (open_.empty()) open_ = sets_of_[feature];
    std::erase_if(open_, [&](std::size_t set) { return !holds(set, feature); });
  }

 private:
  bool holds(std::size_t set, FeatureIndex feature) const {
    return std::ranges::binary_search(sets_of_[feature], set);
  }

  std::vector<std::vector<std::size_t>> sets_of_;
  std::vector<std::size_t> open_;  ///< The sets that hold all that the tree has used, if anything.
};

}  // namespace tabbyboost

// Chooses the features that each tree sees, so that a wide table costs little more than its useful
// columns do.
//
// A feature's rating follows how near it has come to giving a split. It earns its rating as credit
// with each tree, and those with the most credit spend it to be seen. So the strongest are always
// seen, and even the weakest get a turn.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "data/feature.h"

namespace tabbyboost {

class FeatureScreen {
 public:
  /// All that carries over from tree to tree, by feature. It is empty before the first tree.
  struct Memory {
    std::vector<double> ratings;
    std::vector<double> credits;
  };

  FeatureScreen(std::size_t all_features, std::size_t per_tree)
      : shares_(all_features), per_tree_(per_tree) {}

  const Memory& memory() const { return memory_; }
  void recall(const Memory& memory) { memory_ = memory; }

  /// Those of the `features` that the next tree sees, in the same order. The first tree sees all.
  std::span<const FeatureIndex> start_tree(std::span<const FeatureIndex> features);
  /// Reports a feature's gain at some depth, as a share of the best one there.
  void note(FeatureIndex feature, double share);
  void finish_tree();

 private:
  Memory memory_;
  std::vector<double> shares_;  ///< The greatest in this tree.
  std::size_t per_tree_;
  std::vector<FeatureIndex> seen_;
};

}  // namespace tabbyboost

// What the scores of text and vectors are fitted to, under any loss.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "objective/labels.h"

namespace tabbyboost {

class ScoreTargets {
 public:
  /// `classes` is 0 for a regression or a ranking.
  ScoreTargets(Labels labels, std::size_t classes);

  Labels labels() const { return labels_; }
  /// The classes or targets that get a score: all, unless they are very many. One is enough for two
  /// classes.
  const std::vector<std::uint32_t>& scored() const { return scored_; }

  /// 1 in this class and -1 outside it, or else that target's values, standardised.
  std::vector<float> values(std::uint32_t target) const;

 private:
  Labels labels_;
  bool are_classes_;  ///< And not numbers or probabilities.
  std::vector<std::uint32_t> scored_;
};

}  // namespace tabbyboost

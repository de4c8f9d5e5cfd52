// What each effort spends, apart from the members that it blends.
#pragma once

#include <cstddef>

#include "boosting/options.h"

namespace tabbyboost {

struct Spending {
  std::size_t permutations;
  std::size_t combinations_per_depth;
  std::size_t row_weight;  ///< A row counts this many times, so that fewer folds will do.
  double pace;             ///< The length of a trial's steps.
  double tree_share;       ///< Of the trees that would lose next to no accuracy.
  double trial_steps;      ///< Of a whole pilot, typically. It only paces the progress bar.
};

constexpr Spending spending_of(Effort effort) {
  constexpr Spending kFast = {2, 2, 4, 3, 0.32, 100};
  constexpr Spending kUsual = {3, 4, 1, 1, 1, 800};
  constexpr Spending kBest = {4, 6, 1, 1, 1.3, 3000};
  return effort == Effort::kFast ? kFast : effort == Effort::kBest ? kBest : kUsual;
}

}  // namespace tabbyboost

// From what the trials have shown to each member's tree count and learning rate.
#pragma once

#include <vector>

#include "fit/auto/trials.h"

namespace tabbyboost {

/// A member, and how far it is to be boosted.
struct Choice {
  Trial trial;
  double rate_sum = 0;
  double weight = 1;
  bool was_cut_short = false;  ///< Whether its trial ran out of time while its loss still fell.
};

/// The greatest rate sum that a final fit may have.
double longest_rate_sum(const Options& options);

/// The trees must fit in `seconds`, which may be infinite.
std::vector<Plan> final_plans(const FitContext& context, std::vector<Choice> choices,
                              double seconds);

}  // namespace tabbyboost

// Weighs the members of a blend on the pilot's held-out rows.
#pragma once

#include <span>
#include <vector>

#include "fit/auto/trials.h"

namespace tabbyboost {

/// The weights add up to 1, and a member that is not worth its time gets 0. The `trials` must all
/// be on these `folds`.
std::vector<double> weigh_members(const FitContext& context, std::span<const Fold> folds,
                                  std::span<const Trial> trials);

}  // namespace tabbyboost

// The members that a blend tries beside its first, and the formulas that they see.
#pragma once

#include <span>
#include <vector>

#include "boosting/options.h"
#include "data/binned_table.h"

namespace tabbyboost {

/// Each sets only what the `options` leave open. `gains` are the first member's, by feature.
std::vector<Options> further_members(const Options& options, const BinnedTable& table,
                                     std::size_t outputs, std::span<const double> gains);

/// Those of the `formulas` that have earned their place in a trial. Their `gains` are the last.
std::vector<Formula> proven_formulas(std::span<const Formula> formulas,
                                     std::span<const double> gains);

}  // namespace tabbyboost

// The rules for settings that are chosen from the size of the data. docs/accuracy.md gives
// reasons.
#pragma once

#include "boosting/options.h"
#include "data/binned_table.h"
#include "objective/objective.h"

namespace tabbyboost {

/// The permutations of a fit that needs any.
std::size_t count_permutations(const Options& options, std::size_t rows);

Plan make_plan(const Options& options, const BinnedTable& table, const Objective& objective);

}  // namespace tabbyboost

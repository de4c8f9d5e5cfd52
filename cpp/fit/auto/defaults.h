// The rules for settings that are chosen from the size of the data. docs/accuracy.md gives
// reasons.
#pragma once

#include "boosting/options.h"
#include "data/binned_table.h"
#include "objective/objective.h"

namespace tabbyboost {

/// Whether K values each have 2√K rows or more in the mean. So few values with so many rows are a
/// list, such as of shops or cities, that new rows will draw from again. Customers are many, and
/// have few rows each.
bool is_lookup(std::size_t values, std::size_t rows);

/// The learning rate for a tree count that no pilot chose. It follows the rate sums that the pilot
/// typically finds: larger for more rows, and twice as large for other tasks as for two classes.
double rate_for(std::size_t trees, double rows, const Objective& objective);

/// The permutations of a fit that needs any.
std::size_t count_permutations(const Options& options, std::size_t rows);

Plan make_plan(const Options& options, const BinnedTable& table, const Objective& objective);

}  // namespace tabbyboost

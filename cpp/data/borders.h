// Where a numeric column is cut into bins.
#pragma once

#include <cstddef>
#include <vector>

namespace tabbyboost {

/// At most `count` ascending borders between the distinct values of `sample`, which holds no NaN.
/// The bins get nearly equal numbers of values, as far as repeated values allow.
std::vector<double> choose_borders(std::vector<double>& sample, std::size_t count);

}  // namespace tabbyboost

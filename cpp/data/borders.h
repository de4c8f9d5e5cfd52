// Where a numeric column is cut into bins.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace tabbyboost {

/// At most `count` ascending borders between the distinct values of the ascending `sample`.
/// The bins get nearly equal numbers of values, as far as repeated values allow.
std::vector<double> choose_borders(std::span<const double> sample, std::size_t count);

}  // namespace tabbyboost

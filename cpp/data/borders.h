// Where a numeric column is cut into bins.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace tabbyboost {

/// What a numeric column's borders are chosen from.
struct ValueSample {
  std::vector<double> values;    ///< Ascending, and none missing.
  std::vector<double> weights;   ///< One for each value, or none if all are equal.
  std::vector<double> extremes;  ///< Of all the rows, as far as they are known.
};

/// A border with `below <= border < above`, also when they are neighbours or infinite.
double border_between(double below, double above);

/// At most `count` ascending borders between distinct values. Sentinels get bins of their own, and
/// the other bins get nearly equal weights, as far as repeated values allow.
std::vector<double> choose_borders(const ValueSample& sample, std::size_t count);

/// The weighted median of a sample that is not empty.
double median_of(const ValueSample& sample);

}  // namespace tabbyboost

// Work on the groups of a table, whose rows lie together.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "objective/labels.h"
#include "support/thread_pool.h"

namespace tabbyboost {

/// Calls `work(rows, thread_index)` for each group, and adds up its two results in a fixed order.
/// The ratio of those sums is returned, or 0 if the second is 0.
double for_each_group(ThreadPool& pool, Labels labels,
                      const std::function<std::pair<double, double>(Range, std::size_t)>& work);

double mean_weight(Labels rows);

/// The rows from the highest score down. Tied rows go from the lowest target up, so that a tie
/// earns no credit.
void rank_rows(Labels rows, const double* scores, std::vector<std::uint32_t>& order);

/// The terms of the discounted cumulative gain.
class Gains {
 public:
  Gains(std::size_t top, bool is_exponential) : top_(top), is_exponential_(is_exponential) {}

  double gain(double target) const { return is_exponential_ ? std::exp2(target) - 1 : target; }
  /// For a place counted from 0.
  double discount(std::size_t place) const;
  /// The discounted cumulative gain of the best order. `space` is scratch.
  double ideal(Labels rows, std::vector<double>& space) const;

 private:
  std::size_t top_;
  bool is_exponential_;
};

}  // namespace tabbyboost

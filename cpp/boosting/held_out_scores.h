// The model's scores on a run of the table's rows that it is not trained on, tree by tree.
#pragma once

#include <cstddef>

#include "boosting/booster.h"
#include "objective/metric.h"

namespace tabbyboost {

class HeldOutScores {
 public:
  /// `labels` cover all the table's rows.
  HeldOutScores(const Objective& objective, Labels labels, Range rows);

  void add_last_tree(ThreadPool& pool, const Booster& booster);

  double evaluate(ThreadPool& pool, const Metric& metric) const {
    return metric.evaluate(pool, labels_, {scores_.data(), labels_.size()});
  }

 private:
  Labels labels_;
  std::size_t first_row_;
  Buffer<double> scores_;
};

}  // namespace tabbyboost

// The model's scores on a run of the table's rows, tree by tree.
#pragma once

#include <cstddef>

#include "boosting/blend.h"
#include "objective/metric.h"

namespace tabbyboost {

class HeldOutScores {
 public:
  /// `labels` cover all the table's rows.
  HeldOutScores(const Objective& objective, Labels labels, Range rows);

  void add_last_tree(ThreadPool& pool, const Blend& blend);

  /// By output, then row.
  const Buffer<double>& values() const { return scores_; }
  Scores scores() const { return {scores_.data(), labels_.size()}; }
  double evaluate(ThreadPool& pool, const Metric& metric) const {
    return metric.evaluate(pool, labels_, scores());
  }

 private:
  Labels labels_;
  std::size_t first_row_;
  Buffer<double> scores_;
};

}  // namespace tabbyboost

// The metrics of a fit, tree by tree.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "boosting/held_out_scores.h"
#include "boosting/training_set.h"

namespace tabbyboost {

/// Values by table (the training rows, then each evaluation table), then metric, then tree.
using History = std::vector<std::vector<std::vector<double>>>;
/// By table and metric, the values that were recorded for the last tree.
using LatestValues = std::vector<std::vector<std::optional<double>>>;

class MetricRecorder {
 public:
  /// `eval_metric` is the metric that picks the best tree, on the last evaluation table. It is
  /// recorded there after every tree, and all else after every `period`.
  MetricRecorder(Team& team, const TrainingSet& data, const Objective& objective,
                 std::span<const Metric> metrics, std::size_t eval_metric, std::size_t period);

  void add_last_tree(const Booster& booster);
  /// Records whatever the last tree has not been measured by yet.
  void complete(const Booster& booster);

  /// The record, less any values of a tree beyond `trees` that was interrupted.
  History history(std::size_t trees) const;
  LatestValues latest() const;
  /// The number of trees at which the eval_metric was first at its best, if there is a table to
  /// eval_metric.
  std::optional<std::size_t> best_size() const { return best_size_; }

 private:
  void record(const Booster& booster, std::size_t table, std::size_t metric);

  Team& team_;
  Labels training_labels_;
  std::span<const Metric> metrics_;
  std::size_t eval_metric_;
  std::size_t period_;
  std::vector<HeldOutScores> tables_;
  std::size_t size_ = 0;
  History history_;
  std::vector<std::size_t> recorded_sizes_;  ///< By table, then metric.
  std::optional<std::size_t> best_size_;
};

}  // namespace tabbyboost

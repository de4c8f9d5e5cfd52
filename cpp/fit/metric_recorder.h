// The metrics of a fit, tree by tree, on each dataset: the training rows and the eval sets.
#pragma once

#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "boosting/held_out_scores.h"
#include "boosting/training_set.h"

namespace tabbyboost {

/// Values by dataset (the training rows, then each eval set), then metric, then tree.
using History = std::vector<std::vector<std::vector<double>>>;
/// By dataset and metric, the values that were recorded for the last tree.
using LatestValues = std::vector<std::vector<std::optional<double>>>;

class MetricRecorder {
 public:
  /// `eval_metric` is the index of the metric that picks the best tree, on the last eval set. It is
  /// recorded there after every tree, and all else after every `period` trees.
  MetricRecorder(ThreadPool& pool, const TrainingSet& data, const Objective& objective,
                 const Blend& blend, std::span<const Metric> metrics, std::size_t eval_metric,
                 std::size_t period);

  void add_last_tree(const Blend& blend);
  /// Records every metric that has no value for the last tree yet.
  void complete(const Blend& blend);

  /// The record, less any values of a tree beyond `trees` that was interrupted.
  History history(std::size_t trees) const;
  LatestValues latest() const;
  /// The number of trees at which the eval metric was first at its best, if there is an eval set.
  std::optional<std::size_t> best_size() const { return best_size_; }
  /// The trees since the eval metric last improved, or since the loss did with that at its best.
  std::size_t idle_trees() const { return best_size_ ? size_ - improved_size_ : 0; }

 private:
  void record(const Blend& blend, std::size_t dataset, std::size_t metric);
  bool has_lowest_loss();

  ThreadPool& pool_;
  Labels training_labels_;
  std::span<const Metric> metrics_;
  std::size_t eval_metric_;
  std::size_t period_;
  std::optional<HeldOutScores> blended_;  ///< Of the training rows, if no one booster has them.
  std::vector<HeldOutScores> eval_sets_;
  std::size_t size_ = 0;
  History history_;
  std::vector<std::size_t> recorded_sizes_;  ///< By dataset, then metric.
  std::optional<std::size_t> best_size_;
  std::size_t improved_size_ = 0;
  bool has_moved_ = false;  ///< Whether the eval metric has ever left its first value.
  double lowest_loss_ = HUGE_VAL;
};

}  // namespace tabbyboost

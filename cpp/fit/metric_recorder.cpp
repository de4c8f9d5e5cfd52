#include "fit/metric_recorder.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

namespace tabbyboost {

MetricRecorder::MetricRecorder(ThreadPool& pool, const TrainingSet& data,
                               const Objective& objective, const Blend& blend,
                               std::span<const Metric> metrics, std::size_t eval_metric,
                               std::size_t period)
    : pool_(pool),
      training_labels_(data.training_labels()),
      metrics_(metrics),
      eval_metric_(eval_metric),
      period_(period),
      history_(data.evaluation_rows.size() + 1, History::value_type(metrics.size())),
      recorded_sizes_(history_.size() * metrics.size()) {
  if (!blend.has_one_member())
    blended_.emplace(objective, data.labels(), Range{0, data.table.training_rows});
  for (const Range rows : data.evaluation_rows)
    eval_sets_.emplace_back(objective, data.labels(), rows);
}

void MetricRecorder::record(const Blend& blend, std::size_t dataset, std::size_t metric) {
  std::size_t& recorded_size = recorded_sizes_[dataset * metrics_.size() + metric];
  if (recorded_size == blend.size()) return;
  const Scores training = blended_ ? blended_->scores() : blend.first_booster().training_scores();
  history_[dataset][metric].push_back(
      dataset == 0 ? metrics_[metric].evaluate(pool_, training_labels_, training)
                   : eval_sets_[dataset - 1].evaluate(pool_, metrics_[metric]));
  recorded_size = blend.size();
}

void MetricRecorder::add_last_tree(const Blend& blend) {
  size_ = blend.size();
  if (blended_) blended_->add_last_tree(pool_, blend);
  for (HeldOutScores& scores : eval_sets_) scores.add_last_tree(pool_, blend);
  for (std::size_t dataset = 0; dataset < history_.size(); ++dataset) {
    for (std::size_t metric = 0; metric < metrics_.size(); ++metric) {
      const bool is_due = (blend.size() - 1) % period_ == 0;
      if (is_due && (dataset > 0 || !metrics_[metric].is_costly)) record(blend, dataset, metric);
    }
  }
  if (eval_sets_.empty()) return;
  record(blend, eval_sets_.size(), eval_metric_);
  const std::vector<double>& values = history_.back()[eval_metric_];
  if (std::isnan(values.back())) {
    throw std::invalid_argument(
        "eval_metric is not a number on the eval_set, which may lack a class");
  }
  const double gain = values.back() - values[best_size_.value_or(1) - 1];
  if (!best_size_ || (metrics_[eval_metric_].higher_is_better ? gain > 0 : gain < 0))
    best_size_ = improved_size_ = size_;
  // A metric of labels, such as F1 with a rare class, keeps its value for as long as the scores
  // climb towards the threshold. Meanwhile, the loss tells whether a tree has helped.
  has_moved_ |= values.back() != values.front();
  if (gain == 0 && has_lowest_loss()) {
    improved_size_ = size_;
    if (!has_moved_) best_size_ = size_;
  }
}

bool MetricRecorder::has_lowest_loss() {
  const Metric& metric = metrics_.front();
  if (eval_metric_ == 0) return false;
  const double value = eval_sets_.back().evaluate(pool_, metric);
  const double loss = metric.higher_is_better ? -value : value;
  return loss < std::exchange(lowest_loss_, std::min(lowest_loss_, loss));
}

History MetricRecorder::history(std::size_t trees) const {
  History kept = history_;
  for (std::size_t index = 0; index < recorded_sizes_.size(); ++index) {
    if (recorded_sizes_[index] > trees)
      kept[index / metrics_.size()][index % metrics_.size()].pop_back();
  }
  return kept;
}

LatestValues MetricRecorder::latest() const {
  LatestValues values(history_.size(), LatestValues::value_type(metrics_.size()));
  for (std::size_t index = 0; index < recorded_sizes_.size(); ++index) {
    const std::size_t dataset = index / metrics_.size();
    const std::size_t metric = index % metrics_.size();
    if (recorded_sizes_[index] == size_) values[dataset][metric] = history_[dataset][metric].back();
  }
  return values;
}

void MetricRecorder::complete(const Blend& blend) {
  for (std::size_t dataset = 0; dataset < history_.size(); ++dataset) {
    for (std::size_t metric = 0; metric < metrics_.size(); ++metric) record(blend, dataset, metric);
  }
}

}  // namespace tabbyboost

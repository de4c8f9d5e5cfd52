// Metrics: how good some scores are. Every loss is one too.
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string_view>

#include "objective/objective.h"
#include "objective/spec.h"
#include "support/thread_pool.h"

namespace tabbyboost {

/// What a model's scores mean.
struct Task {
  Link link = Link::kIdentity;
  std::size_t outputs = 1;

  std::size_t classes() const {
    return gives_probabilities(link) ? prediction_width(link, outputs) : 0;
  }
};

struct Metric {
  /// NaN where the metric is not defined, as for AUC on one class.
  std::function<double(ThreadPool&, Labels, Planes<const double>)> evaluate;
  bool higher_is_better = false;
  bool is_costly = false;  ///< Then the training rows get it only after the last tree.
  bool needs_groups = false;
};

/// `labels` give the scale of the targets. Throws std::invalid_argument if the name is unknown, or
/// does not suit the task.
Metric make_metric(std::string_view spelling, Task task, Labels labels);

/// Makes a metric once the task and the training labels are known.
using MetricMaker = std::function<Metric(Task, Labels)>;

inline MetricMaker named_metric(const std::string& spelling) {
  return [spelling](Task task, Labels labels) { return make_metric(spelling, task, labels); };
}

// For the files that define metrics.

/// Adds up `width` sums over blocks of at most `kObjectiveBlock` rows, in a fixed order.
std::vector<double> sum_blocks(
    ThreadPool& pool, Labels labels, Planes<const double> scores, std::size_t width,
    const std::function<void(Labels, Planes<const double>, double*)>& add_block);

/// The weighted mean of the values that `write` gives each block's rows.
double mean_over_rows(ThreadPool& pool, Labels labels, Planes<const double> scores,
                      const std::function<void(Labels, Planes<const double>, double*)>& write);

std::optional<Metric> make_class_metric(Spec& spec, Task task, bool has_many_labels);
std::optional<Metric> make_ranking_metric(Spec& spec, Task task);

}  // namespace tabbyboost

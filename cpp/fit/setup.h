// From a job to the loss and the metrics of its fit, refusing what does not go together.
#pragma once

#include <memory>
#include <vector>

#include "fit/train.h"

namespace tabbyboost {

/// Throws std::invalid_argument unless the baseline, if any, has `outputs` values for each row.
void check_baseline(const LabelledTable& source, std::size_t outputs);

/// The loss, with its starting scores fitted to `labels`, which are the training rows'.
std::unique_ptr<Objective> set_up_objective(ThreadPool& pool, const TrainingJob& job, Labels labels,
                                            const Options& options);

/// Throws the std::invalid_argument that a fit across workers would throw for this loss, these
/// metrics and these options, so that the caller learns of it before any rows are moved.
void validate_distributed(const Options& options, std::size_t classes, std::size_t target_count,
                          std::span<const MetricMaker> metrics);

std::vector<Metric> set_up_metrics(const TrainingJob& job, Labels labels,
                                   const Objective& objective);

}  // namespace tabbyboost

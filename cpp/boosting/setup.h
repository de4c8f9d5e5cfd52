// From a job to the loss and the metrics of its fit, refusing what does not go together.
#pragma once

#include <memory>
#include <vector>

#include "boosting/train.h"

namespace tabbyboost {

/// Throws std::invalid_argument unless the baseline, if any, has `outputs` values for each row.
void check_baseline(const LabelledTable& source, std::size_t outputs);

/// The loss, with its starting scores fitted to `labels`, which are the training rows'.
std::unique_ptr<Objective> set_up_objective(Team& team, const TrainingJob& job, Labels labels,
                                            const Options& options);

std::vector<Metric> set_up_metrics(const TrainingJob& job, Labels labels,
                                   const Objective& objective);

}  // namespace tabbyboost

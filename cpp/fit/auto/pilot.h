// Finds how many trees a table needs, with quick fits that are measured on held-out training rows.
//
// How far boosting has gone is measured by its rate sum, the sum of its learning rates. The best
// rate sum depends little on the size of the steps, so the pilot takes long ones, and the final fit
// covers the same rate sum in short ones, on all the rows.
#pragma once

#include <functional>
#include <optional>

#include "boosting/options.h"
#include "boosting/training_set.h"
#include "model/model.h"
#include "objective/metric.h"
#include "support/stopwatch.h"

namespace tabbyboost {

/// Whether there are enough rows, and enough groups, to hold some out.
bool suits_a_pilot(Labels rows);

/// Sets the plan's tree count, and its learning rate unless the options give one.
/// `after_step(held_out_loss)` is called on this thread, and may throw. If the work is interrupted
/// after a step, the result is the best model of the first quick fit.
std::optional<Model> choose_tree_count(ThreadPool& pool, const TrainingSet& data,
                                       const Objective& objective, const Metric& metric,
                                       const Options& options, const Stopwatch& clock, Plan& plan,
                                       const std::function<void(double)>& after_step);

}  // namespace tabbyboost

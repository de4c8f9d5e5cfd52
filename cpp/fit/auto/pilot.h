// Finds how many trees a table needs, with quick fits that are measured on held-out training rows.
//
// How far boosting has gone is measured by its rate sum, the sum of its learning rates. The best
// rate sum depends little on the size of the steps, so the pilot takes long ones, and the final fit
// covers the same rate sum in short ones, on all the rows.
//
// The pilot cannot know whether new rows will be new customers or the same ones again. But boosting
// too long is ruinous for new ones, and stopping early costs the old ones less. So the guard asks
// whether the rate sum that random rows prefer does harm on rows that are unlike the training rows.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>

#include "fit/auto/quick_fits.h"
#include "support/stopwatch.h"

namespace tabbyboost {

struct PilotResult {
  /// If the guard shortened the fit: the kind of rows that it was overfitted on, in words.
  std::optional<std::string> overfit;
  /// If the work was interrupted after a step: the best model of one of the quick fits.
  std::optional<Model> unfinished;
};

/// Sets the plan's tree count, and its learning rate unless the options give one. It leaves both
/// if the rows are too few. `given_rows` has the position that each training row was given at.
/// `after_step(held_out_loss)` is called on this thread, and may throw.
PilotResult choose_tree_count(const FitContext& context, std::span<const GivenFold> given_folds,
                              std::span<const RowIndex> given_rows, const Stopwatch& clock,
                              const std::function<void(double)>& after_step, Plan& plan);

}  // namespace tabbyboost

// Plans a fit from quick trials on held-out training rows: which members it blends, with which
// formulas and weights, and how many trees each needs.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "fit/auto/trials.h"

namespace tabbyboost {

struct PilotJob {
  std::span<const Options> members;  ///< The caller's own, if any.
  std::span<const GivenFold> folds;  ///< Likewise.
  /// `after_step(share_done, held_out_loss)` is called on this thread, and may throw. The share is
  /// a guess that never falls.
  std::function<void(double, double)> after_step;
};

struct PilotResult {
  std::vector<Plan> plans;  ///< None if the rows are too few.
  /// If the guard shortened the fit: the kind of rows that it was overfitted on, in words.
  std::optional<std::string> overfit = {};
  /// If the work was interrupted after a step: the best model of one of the quick fits.
  std::optional<Model> unfinished = {};
};

PilotResult run_pilot(const FitContext& context, FormulaTable& formulas, const Stopwatch& clock,
                      const PilotJob& job);

}  // namespace tabbyboost

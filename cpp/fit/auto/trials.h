// Tries a plan on some folds, in long steps.
//
// How far boosting has gone is measured by its rate sum, the sum of its learning rates. The best
// rate sum depends little on the size of the steps, so a trial takes long ones, and the final fit
// covers the same rate sum in short ones, on all the rows.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "fit/auto/quick_fits.h"
#include "fit/formula_table.h"
#include "support/stopwatch.h"

namespace tabbyboost {

/// What one set of folds has shown of a plan.
struct Trial {
  Plan plan;
  std::vector<LossCurve> curves = {};  ///< One for each held-out set of a fold.
  double stretch = 1;                  ///< Turns a rate sum of the folds into one for all the rows.
  std::vector<Buffer<double>> best_scores = {};  ///< By fold, at the first curve's lowest point.
  std::vector<double> gains = {};                ///< By feature, with the plan's formulas last.
  double seconds = 0;
  double tree_seconds = 0;  ///< For one step of one fold.

  const LossCurve& curve() const { return curves.front(); }
  double best_rate_sum() const { return curve().best_rate_sum() * stretch; }
};

/// The trees that a final fit takes to cover a rate sum with next to no loss of accuracy.
double trees_for(double rate_sum);

class TrialRunner {
 public:
  /// Is given the curve so far, and the rate sum that it stands for on all the rows.
  using IsDone = std::function<bool(const LossCurve&, double)>;

  /// `after_step(held_out_loss)` is called on this thread, and may throw.
  TrialRunner(const FitContext& context, FormulaTable& formulas, const Stopwatch& clock,
              std::function<void(double)> after_step)
      : context_(context), formulas_(formulas), clock_(clock), after_step_(std::move(after_step)) {}

  /// The time since the fit began, on which all workers agree. It is 0 if there is no time limit.
  double seconds() const;
  /// Whether the trials have left some of their share of the time limit.
  bool has_time_left() const;

  /// Boosts until `is_done`, or until no time is left, in steps of `pace` times the usual length.
  Trial run(const Plan& plan, std::span<const Fold> folds, double pace, const IsDone& is_done);

  /// The best model of the fit that was under way, and its plan, if it has a tree.
  std::optional<std::pair<Model, Plan>> salvage();

 private:
  const FitContext& context_;
  FormulaTable& formulas_;
  const Stopwatch& clock_;
  std::function<void(double)> after_step_;
  Plan plan_;
  std::unique_ptr<QuickFits> fits_;  ///< The latest.
};

}  // namespace tabbyboost

#include "fit/auto/trials.h"

#include <algorithm>
#include <cmath>

namespace tabbyboost {
namespace {

/// More rows support a longer fit, by this power. It gives a tenth more for a fifth held out.
constexpr double kLengthPowerOfRows = 0.43;
/// More permutations make a better model, but hardly move its best rate sum.
constexpr std::size_t kMostTrialPermutations = 2;
constexpr double kShareOfTime = 0.4;

/// A multiple of the rate of a final fit that ended here, within bounds.
double trial_rate(double rate_sum, double pace) {
  constexpr double kFactor = 5.5;
  constexpr double kLowest = 0.09;
  constexpr double kHighest = 0.5;
  return std::min(pace * std::max(kFactor * rate_sum / trees_for(rate_sum), kLowest), kHighest);
}

}  // namespace

double trees_for(double rate_sum) {
  constexpr double kTreesPerRoot = 180;
  return kTreesPerRoot * std::sqrt(rate_sum);
}

double TrialRunner::seconds() const {
  return context_.options.time_limit ? context_.data.table.workers.greatest(clock_.seconds()) : 0;
}

bool TrialRunner::has_time_left() const {
  return seconds() < kShareOfTime * context_.options.time_limit.value_or(HUGE_VAL);
}

Trial TrialRunner::run(const Plan& plan, std::span<const Fold> folds, double pace,
                       const IsDone& is_done) {
  const double began = seconds();
  fits_.reset();  // The earlier fits free their rows first.
  formulas_.hold(plan.derived_features);
  plan_ = plan;
  plan_.weight = 1;
  plan_.permutation_count = std::min(plan.permutation_count, kMostTrialPermutations);
  fits_ = std::make_unique<QuickFits>(context_, folds, plan_);
  Trial trial{.plan = plan, .stretch = std::pow(fits_->training_share(), -kLengthPowerOfRows)};
  const LossCurve& curve = fits_->curve();
  const double first_step = seconds();
  double lowest = HUGE_VAL;
  do {
    const double rate = trial_rate(curve.rate_sum() + 1, pace);
    const double loss = fits_->step(std::max(rate, context_.options.learning_rate.value_or(0)));
    if (loss <= lowest) fits_->copy_scores(trial.best_scores);
    lowest = std::min(lowest, loss);
    after_step_(loss);
  } while (!is_done(curve, curve.rate_sum() * trial.stretch) && has_time_left());
  trial.curves = fits_->curves();
  trial.gains = fits_->gains();
  trial.seconds = seconds() - began;
  trial.tree_seconds = (seconds() - first_step) / static_cast<double>(curve.steps() * folds.size());
  return trial;
}

std::optional<std::pair<Model, Plan>> TrialRunner::salvage() {
  if (!fits_ || fits_->curve().steps() == 0) return {};
  plan_.iterations = fits_->curve().best_step() + 1;
  plan_.learning_rate = fits_->curve().best_rate_sum() / static_cast<double>(plan_.iterations);
  return std::pair(std::move(*fits_).finish(plan_.iterations), plan_);
}

}  // namespace tabbyboost

#include "fit/auto/final_plans.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "fit/auto/defaults.h"
#include "fit/auto/effort.h"
#include "fit/auto/guard.h"

namespace tabbyboost {
namespace {

constexpr double kMaxTrees = 3600;
constexpr double kMaxTreesAtGivenRate = 20000;
constexpr double kHighestPlannedRate = 0.5;
constexpr double kFinalTreeCost = 1.5;  ///< In the time of a trial's tree.

/// On a few dozen rows, luck hides a signal as easily as it rewards any certainty, and a log loss
/// punishes the latter without bound. These bounds beat the pilot's own choice on tiny real and
/// generated tables. A classifier's meet at 24 rows.
double bound_for_luck(double rate_sum, double rows, bool is_classifier) {
  constexpr double kLeastIfTiny = 3;
  const double most = is_classifier ? std::max(rows * rows / 200, kLeastIfTiny) : HUGE_VAL;
  return std::clamp(rate_sum, rows < kTinyRows ? kLeastIfTiny : 0, most);
}

double wanted_trees(const Choice& choice, const Options& options) {
  if (options.learning_rate)
    return std::min(choice.rate_sum / *options.learning_rate, kMaxTreesAtGivenRate);
  // Short steps average out noise. Where less than this share of the first loss remains, there is
  // little of that. Other members average it out too.
  constexpr double kNoisyLossShare = 0.03;
  constexpr double kLeastShare = 0.25;
  constexpr double kWeightPower = 0.65;
  const double noise = std::sqrt(choice.trial.curve().remaining_share() / kNoisyLossShare);
  const double share = spending_of(options.effort).tree_share * std::min(noise, 1.0);
  return std::min(trees_for(choice.rate_sum), kMaxTrees) * std::max(share, kLeastShare) *
         std::pow(choice.weight, kWeightPower);
}

/// Leaves the heaviest members, with weights that add up to 1.
void keep_heaviest(std::vector<Choice>& choices, std::size_t count) {
  std::ranges::stable_sort(choices, std::greater{}, &Choice::weight);
  choices.resize(count);
  double total = 0;
  for (const Choice& choice : choices) total += choice.weight;
  for (Choice& choice : choices) choice.weight /= total;
}

/// Scales the plans' tree counts to add up to `trees`, and leaves each at least one.
void share_out_trees(std::span<Plan> plans, std::size_t trees) {
  std::size_t wanted = 0;
  for (const Plan& plan : plans) wanted += plan.iterations;
  std::size_t spare = trees - plans.size();
  for (Plan& plan : plans) {
    const std::size_t own = spare * plan.iterations / wanted;
    spare -= own;
    wanted -= std::exchange(plan.iterations, own + 1);
  }
}

}  // namespace

double longest_rate_sum(const Options& options) {
  if (options.learning_rate) return kMaxTreesAtGivenRate * *options.learning_rate;
  return std::pow(kMaxTrees / trees_for(1), 2);
}

std::vector<Plan> final_plans(const FitContext& context, std::vector<Choice> choices,
                              double seconds) {
  const Options& options = context.options;
  const BinnedTable& table = context.data.table;
  const auto rows = static_cast<double>(table.workers.total(table.training_rows));
  if (options.iterations && *options.iterations < choices.size())
    keep_heaviest(choices, *options.iterations);
  double wanted_seconds = 0;
  for (Choice& choice : choices) {
    choice.rate_sum = bound_for_luck(choice.rate_sum, rows, context.objective.classes > 0);
    wanted_seconds += wanted_trees(choice, options) * kFinalTreeCost * choice.trial.tree_seconds;
  }
  const double affordable =
      options.time_limit && !options.learning_rate ? seconds / (wanted_seconds + 1e-9) : 1;

  std::vector<Plan> plans;
  for (Choice& choice : choices) {
    const double wanted = std::max(wanted_trees(choice, options), 1.0);
    const double most = choice.was_cut_short ? std::max(wanted, kMaxTrees) : wanted;
    const double trees = std::clamp(wanted * affordable, 1.0, most);
    Plan& plan = plans.emplace_back(choice.trial.plan);
    plan.weight = choice.weight;
    plan.iterations = static_cast<std::size_t>(std::ceil(trees));
    if (choice.was_cut_short) {
      choice.rate_sum =
          std::max(choice.rate_sum, trees * rate_for(plan.iterations, rows, context.objective));
    }
  }
  if (options.iterations) share_out_trees(plans, *options.iterations);
  for (std::size_t index = 0; index < plans.size(); ++index) {
    const double rate = choices[index].rate_sum / static_cast<double>(plans[index].iterations);
    plans[index].learning_rate =
        options.learning_rate.value_or(std::min(rate, kHighestPlannedRate));
  }
  return plans;
}

}  // namespace tabbyboost

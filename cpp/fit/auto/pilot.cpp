#include "fit/auto/pilot.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "categorical/permutation.h"
#include "fit/auto/blend_weights.h"
#include "fit/auto/defaults.h"
#include "fit/auto/effort.h"
#include "fit/auto/final_plans.h"
#include "fit/auto/guard.h"
#include "fit/auto/members.h"

namespace tabbyboost {
namespace {

// For planning within a time limit.
constexpr double kUsualFitCost = 15;      ///< In the time of a fast trial.
constexpr double kFurtherMemberCost = 8;  ///< In the time of the first member's trial.
constexpr double kTreesWorthATrial = 500;
constexpr std::size_t kStepsToTime = 5;

class Pilot {
 public:
  Pilot(const FitContext& context, FormulaTable& formulas, const Stopwatch& clock,
        const PilotJob& job)
      : context_(context),
        options_(context.options),
        job_(job),
        runner_(context, formulas, clock, [this](double loss) { report(loss); }),
        rows_(static_cast<double>(context.data.table.workers.total(table().training_rows))) {}

  PilotResult run() {
    const Options& first = job_.members.empty() ? options_ : job_.members.front();
    if (!make_folds(options_)) return {};
    if (is_guarded()) guard_.emplace(context_, runner_, given_rows());
    std::vector<Trial> trials;
    if (options_.time_limit && options_.effort != Effort::kFast) trials = try_hurried(first);
    const bool is_hurried = !trials.empty();
    if (!is_hurried) trials.push_back(try_out(first));
    if (!is_settled_) {
      const double rate_sum = trials.front().best_rate_sum();
      return {plan(
          {{.trial = std::move(trials.front()), .rate_sum = rate_sum, .was_cut_short = true}})};
    }
    if (guard_ && runner_.has_time_left()) {
      if (auto finding = guard_->shorten(trials.front())) {
        return {plan({{std::move(finding->trial), finding->rate_sum}}), std::string(finding->rows)};
      }
    }
    if (!is_hurried && (options_.wants_blend() || !job_.members.empty())) try_further(trials);
    return {plan(choose(std::move(trials)))};
  }

  std::optional<std::pair<Model, Plan>> salvage() { return runner_.salvage(); }

 private:
  const BinnedTable& table() const { return context_.data.table; }
  double seconds_left() const { return options_.time_limit.value_or(HUGE_VAL) - runner_.seconds(); }

  Permutation given_rows() const {
    const std::span order = context_.data.earlier_order();
    if (order.empty()) return identity_permutation(table().training_rows);
    return {order.begin(), order.begin() + static_cast<std::ptrdiff_t>(table().training_rows)};
  }

  bool make_folds(const Options& options) {
    folds_ = job_.folds.empty() ? default_folds(context_.data.training_labels(),
                                                context_.objective.outputs(), options)
                                : place_folds(job_.folds, given_rows());
    return !folds_.empty();
  }

  /// Folds, groups and times are the caller's own word on how the rows are related.
  bool is_guarded() const {
    return rows_ >= kTinyRows && !options_.trusts_random_rows && job_.folds.empty() &&
           !options_.has_time &&
           (context_.data.labels().groups == nullptr || options_.groups_are_implicit);
  }

  /// A pilot's length is not known beforehand, so the share only tends to 1.
  void report(double loss) {
    ++steps_;
    job_.after_step(steps_ / (steps_ + spending_of(options_.effort).trial_steps / 2), loss);
  }

  Plan plan_of(const Options& member) const {
    return make_plan(member, table(), context_.objective);
  }

  Trial try_out(const Options& member) {
    const double began = runner_.seconds();
    const double pace = spending_of(member.effort).pace;
    return runner_.run(plan_of(member), folds_, pace, [&](const LossCurve& curve, double rate_sum) {
      is_settled_ = curve.has_stalled(pace) || rate_sum >= longest_rate_sum(options_);
      const double tree_seconds =
          (runner_.seconds() - began) / static_cast<double>(curve.steps() * folds_.size());
      return is_settled_ ||
             (curve.steps() >= kStepsToTime && seconds_left() < kTreesWorthATrial * tree_seconds);
    });
  }

  /// The candidates take turns in a short fit, and those that gain most keep their places.
  std::vector<Formula> audition(const Options& member, const Trial& first) {
    constexpr double kPace = 2;
    constexpr double kShareOfLength = 0.5;
    constexpr std::size_t kLeastSteps = 30;
    constexpr std::size_t kLeastFeaturesPerTree = 32;
    Plan plan = plan_of(member);
    if (plan.derived_features.empty()) return {};
    plan.features_per_tree = std::max(first.plan.features_per_tree, kLeastFeaturesPerTree);
    const double length = kShareOfLength * first.best_rate_sum();
    const Trial trial = runner_.run(plan, folds_, kPace, [=](const LossCurve& curve, double sum) {
      return sum >= length && curve.steps() >= kLeastSteps;
    });
    return proven_formulas(plan.derived_features, trial.gains);
  }

  /// A fast trial measures the machine. It is returned if the time would not suffice for more.
  std::vector<Trial> try_hurried(Options member) {
    member.effort = Effort::kFast;
    make_folds(member);
    std::vector<Trial> trials = {try_out(member)};
    if (!is_settled_ || seconds_left() < kUsualFitCost * trials.front().seconds) return trials;
    make_folds(options_);
    return {};
  }

  void try_further(std::vector<Trial>& trials) {
    const bool are_given = !job_.members.empty();
    std::vector<Options> members =
        are_given ? std::vector(job_.members.begin() + 1, job_.members.end())
                  : further_members(options_, table(), context_.objective.outputs(),
                                    trials.front().gains);
    for (Options& member : members) {
      const double cost = kFurtherMemberCost * trials.front().seconds;
      if (!runner_.has_time_left() || seconds_left() < cost) break;
      if (!are_given && !options_.derived_features)
        member.derived_features = audition(member, trials.front());
      trials.push_back(try_out(member));
      members_.push_back(member);
    }
  }

  /// Tells whether the guard allows a further member. If it objects, the member is tried again
  /// without the exact values that it found, since those most easily name a customer or a place.
  bool passes_guard(Options member, Trial& trial) {
    if (!guard_) return true;
    Guard& guard = *guard_;
    if (!guard.objects_to(trial)) return true;
    const auto is_exact = [](const Formula& own) {
      return own.operation == Operation::kExactValue;
    };
    if (!job_.members.empty() || options_.derived_features || !runner_.has_time_left() ||
        std::erase_if(member.derived_features.emplace(trial.plan.derived_features), is_exact) ==
            0) {
      return false;
    }
    trial = try_out(member);
    return !guard.objects_to(trial);
  }

  /// Only the members that would get some weight are worth guarding.
  std::vector<Choice> choose(std::vector<Trial> trials) {
    std::vector<double> weights = weigh_members(context_, folds_, trials);
    for (std::size_t index = trials.size() - 1; index > 0; --index) {
      if (weights[index] == 0 || !passes_guard(members_[index - 1], trials[index]))
        trials.erase(trials.begin() + static_cast<std::ptrdiff_t>(index));
    }
    weights = weigh_members(context_, folds_, trials);
    std::vector<Choice> choices;
    for (std::size_t index = 0; index < trials.size(); ++index) {
      const double rate_sum = trials[index].best_rate_sum();
      if (weights[index] > 0)
        choices.push_back({std::move(trials[index]), rate_sum, weights[index]});
    }
    return choices;
  }

  std::vector<Plan> plan(std::vector<Choice> choices) const {
    return final_plans(context_, std::move(choices), seconds_left());
  }

  const FitContext& context_;
  const Options& options_;
  const PilotJob& job_;
  TrialRunner runner_;
  double rows_;  ///< Of all the workers.
  std::vector<Fold> folds_;
  std::optional<Guard> guard_;
  std::vector<Options> members_;  ///< Those that were tried after the first.
  double steps_ = 0;
  bool is_settled_ = false;  ///< Whether the latest trial came to its end in the time that it had.
};

}  // namespace

PilotResult run_pilot(const FitContext& context, FormulaTable& formulas, const Stopwatch& clock,
                      const PilotJob& job) {
  Pilot pilot(context, formulas, clock, job);
  try {
    return pilot.run();
  } catch (const Interrupted&) {
    auto unfinished = pilot.salvage();
    if (!unfinished) throw;
    return {{unfinished->second}, {}, std::move(unfinished->first)};
  }
}

}  // namespace tabbyboost

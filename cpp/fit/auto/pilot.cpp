#include "fit/auto/pilot.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <vector>

#include "fit/auto/unlike_rows.h"

namespace tabbyboost {
namespace {

// The final fit has this many trees for each root of its rate sum, up to a limit.
constexpr double kTreesPerRootRateSum = 180;
constexpr double kMaxTrees = 3600;
constexpr double kMaxTreesAtGivenRate = 20000;
/// More rows support a longer fit, by this power. It gives a tenth more for a fifth held out.
constexpr double kRowsPower = 0.43;
// Short steps average out noise. Where less than this share of the first loss remains, there is
// little of that, and the final fit gets fewer trees.
constexpr double kNoisyLossShare = 0.03;
constexpr double kLeastTreeShare = 0.25;

// The pilot's learning rate is a multiple of the final fit's, within bounds.
constexpr double kPilotRateFactor = 5.5;
constexpr double kLowestPilotRate = 0.09;
constexpr double kHighestPilotRate = 0.5;
/// More permutations make a better model, but hardly move its best rate sum.
constexpr std::size_t kMostPilotPermutations = 2;

constexpr double kShareOfTime = 0.5;  ///< Of a time limit, for the pilot.
constexpr double kFinalTreeCost = 2;  ///< In the time of one of the pilot's trees.

// The guard acts on a rise of the loss by this share, and on small tables only on one that chance
// is unlikely to give. Ordinary tables stay below both.
constexpr double kHarmfulRise = 0.05;
// Where unlike rows keep this much more of their first loss than random rows do, there is no doubt
// that the rows are related, and a smaller rise is enough.
constexpr double kTellingGap = 0.3;
constexpr double kHarmfulRiseIfRelated = 0.02;
constexpr double kHarmlessRise = 0.01;  ///< What it gives up, in case the rows are not related.
constexpr double kChanceRiseOfOneRow = 1.5;
constexpr std::size_t kTinyRows = 100;  ///< Fewer rows are not guarded.
// It takes longer steps than the pilot, and first screens all the ways at once in a few short fits.
// Memorising shows well before that rate sum.
constexpr double kGuardRateFactor = 2;
constexpr double kSuspectHarm = 0.6;  ///< Its measure is rougher, so it suspects sooner.
constexpr std::size_t kMostRowsForFourScreenFolds = 3000;
constexpr double kMostScreenRateSum = 100;

/// On a few dozen rows, luck hides a signal as easily as it rewards any certainty, and a log loss
/// punishes the latter without bound. These bounds beat the pilot's own choice on tiny real and
/// generated tables. A classifier's meet at 24 rows.
double bound_for_luck(double rate_sum, double rows, bool is_classifier) {
  constexpr double kLeastIfTiny = 3;
  const double most = is_classifier ? std::max(rows * rows / 200, kLeastIfTiny) : HUGE_VAL;
  return std::clamp(rate_sum, rows < kTinyRows ? kLeastIfTiny : 0, most);
}

double trees_for(double rate_sum) { return kTreesPerRootRateSum * std::sqrt(rate_sum); }

double pilot_rate(double rate_sum, double factor) {
  const double rate = std::max(kPilotRateFactor * rate_sum / trees_for(rate_sum), kLowestPilotRate);
  return std::min(factor * rate, kHighestPilotRate);
}

/// What one set of folds has found.
struct Estimate {
  LossCurve curve;
  double rate_sum = 0;  ///< The best for all the rows.
};

class Pilot {
 public:
  Pilot(const FitContext& context, const Stopwatch& clock,
        const std::function<void(double)>& after_step, Plan& plan)
      : context_(context),
        options_(context.options),
        clock_(clock),
        after_step_(after_step),
        plan_(plan),
        rows_(context.data.table.workers.total(context.data.table.training_rows)) {}

  std::optional<std::string> run(std::span<const Fold> folds, bool is_guarded,
                                 std::span<const RowIndex> given_rows) {
    const double began = seconds();
    const Estimate first = boost(folds, 1, [&](const LossCurve& curve) {
      return curve.has_stalled() || is_at_limit(curve.rate_sum() * stretch());
    });
    tree_seconds_ = kFinalTreeCost * (seconds() - began) /
                    static_cast<double>(first.curve.steps() * folds.size());
    const auto shorter = is_guarded ? guard(first, given_rows) : std::nullopt;
    set_plan(shorter ? shorter->first : first);
    return shorter ? std::optional<std::string>(shorter->second) : std::nullopt;
  }

  /// The best model of the fit that was under way, if it has a tree.
  std::optional<Model> salvage() {
    if (!fits_ || fits_->curve().steps() == 0) return {};
    plan_.iterations = fits_->curve().best_step() + 1;
    plan_.learning_rate = fits_->curve().best_rate_sum() / static_cast<double>(plan_.iterations);
    return std::move(*fits_).finish(plan_.iterations);
  }

 private:
  double seconds() const {
    return options_.time_limit ? context_.data.table.workers.greatest(clock_.seconds()) : 0;
  }
  bool has_time_left() const {
    return seconds() < kShareOfTime * options_.time_limit.value_or(HUGE_VAL);
  }
  double stretch() const { return std::pow(fits_->training_share(), -kRowsPower); }
  bool is_at_limit(double rate_sum) const {
    return options_.learning_rate ? rate_sum / *options_.learning_rate >= kMaxTreesAtGivenRate
                                  : trees_for(rate_sum) >= kMaxTrees;
  }

  /// Boosts the folds until `is_done(their first curve)`.
  Estimate boost(std::span<const Fold> folds, double rate_factor, const auto& is_done) {
    Plan plan = plan_;
    plan.permutation_count = std::min(plan.permutation_count, kMostPilotPermutations);
    fits_.reset();  // The earlier fits free their rows first.
    fits_ = std::make_unique<QuickFits>(context_, folds, plan);
    do {
      const double rate = pilot_rate(fits_->curve().rate_sum() + 1, rate_factor);
      after_step_(fits_->step(std::max(rate, options_.learning_rate.value_or(0))));
    } while (!is_done(fits_->curve()) && has_time_left());
    return {fits_->curve(), fits_->curve().best_rate_sum() * stretch()};
  }

  /// The rise of the loss on `unlike` rows, where 1 is the least that is harmful.
  double harm(const LossCurve& unlike, const Estimate& random) const {
    const bool is_related = unlike.latest_share() - random.curve.remaining_share() > kTellingGap;
    return unlike.rise() / (is_related
                                ? kHarmfulRiseIfRelated
                                : std::max(kHarmfulRise, kChanceRiseOfOneRow / std::sqrt(rows_)));
  }

  /// The way on which the `first` estimate seems to do the most harm, if it does on any.
  std::optional<std::size_t> screen(const UnlikeRows& unlike, const Estimate& first) {
    const std::size_t count = std::min<std::size_t>(
        count_folds(context_.data.training_labels(), context_.objective.outputs()),
        rows_ <= kMostRowsForFourScreenFolds ? 4 : 2);
    std::vector<std::vector<RowMask>> held_out(count);
    std::vector<std::size_t> ways;
    for (std::size_t way = 0; way < unlike.size(); ++way) {
      std::vector<RowMask> parts(count);
      for (std::size_t fold = 0; fold < count; ++fold)
        parts[fold] = unlike.part(way, fold, 2 * kParts);
      if (std::ranges::any_of(parts, &RowMask::empty)) continue;
      ways.push_back(way);
      for (std::size_t fold = 0; fold < count; ++fold) held_out[fold].push_back(parts[fold]);
    }
    if (ways.empty()) return {};
    std::vector<Fold> folds(count);
    std::ranges::transform(held_out, folds.begin(), fold_without);
    boost(folds, kGuardRateFactor, [&](const LossCurve& curve) {
      return curve.rate_sum() * stretch() >= std::min(first.rate_sum, kMostScreenRateSum);
    });
    std::optional<std::size_t> worst;
    double most_harm = kSuspectHarm;
    for (std::size_t set = 0; set < ways.size(); ++set) {
      if (const double own = harm(fits_->curve(set), first); own > most_harm) {
        most_harm = own;
        worst = ways[set];
      }
    }
    return worst;
  }

  /// A shorter estimate and the rows that gave it, if the first would do harm on those.
  std::optional<std::pair<Estimate, std::string_view>> guard(const Estimate& first,
                                                             std::span<const RowIndex> given_rows) {
    const Labels labels = context_.data.training_labels();
    if (rows_ < kTinyRows || !has_time_left()) return {};
    const UnlikeRows unlike(context_.pool, context_.data, given_rows, context_.objective.classes,
                            options_.random_state);
    const std::optional<std::size_t> way = screen(unlike, first);
    if (!way) return {};
    std::vector<Fold> folds;
    for (std::size_t part = 0, count = count_folds(labels, context_.objective.outputs());
         part < count; ++part) {
      if (RowMask held_out = unlike.part(*way, part, kParts); !held_out.empty())
        folds.push_back(fold_without({std::move(held_out)}));
    }
    if (folds.empty()) return {};
    Estimate second = boost(folds, kGuardRateFactor, [&](const LossCurve& curve) {
      return curve.rate_sum() * stretch() >= first.rate_sum ||
             (curve.has_stalled() && harm(curve, first) > 1);
    });
    if (harm(second.curve, first) <= 1) return {};
    second.rate_sum =
        std::min(second.curve.rate_sum_within(kHarmlessRise) * stretch(), first.rate_sum);
    return std::pair(second, unlike.name(*way));
  }

  void set_plan(const Estimate& estimate) {
    const LossCurve& curve = estimate.curve;
    const double rate_sum = bound_for_luck(estimate.rate_sum, static_cast<double>(rows_),
                                           context_.objective.classes > 0);
    const double noise =
        std::clamp(std::sqrt(curve.remaining_share() / kNoisyLossShare), kLeastTreeShare, 1.0);
    const double seconds_left = options_.time_limit.value_or(HUGE_VAL) - seconds();
    const double affordable =
        std::max(seconds_left / tree_seconds_, static_cast<double>(curve.best_step() + 1));
    const double trees =
        options_.learning_rate
            ? std::min(rate_sum / *options_.learning_rate, kMaxTreesAtGivenRate)
            : std::min(std::min(trees_for(rate_sum), kMaxTrees) * noise, affordable);
    plan_.iterations = static_cast<std::size_t>(std::ceil(trees));
    plan_.learning_rate =
        options_.learning_rate.value_or(rate_sum / static_cast<double>(plan_.iterations));
  }

  const FitContext& context_;
  const Options& options_;
  const Stopwatch& clock_;
  const std::function<void(double)>& after_step_;
  Plan& plan_;
  std::size_t rows_;                 ///< Of all the workers.
  std::unique_ptr<QuickFits> fits_;  ///< The latest.
  double tree_seconds_ = 0;          ///< What a tree of the final fit is expected to take.
};

}  // namespace

PilotResult choose_tree_count(const FitContext& context, std::span<const GivenFold> given_folds,
                              std::span<const RowIndex> given_rows, const Stopwatch& clock,
                              const std::function<void(double)>& after_step, Plan& plan) {
  const Labels labels = context.data.training_labels();
  const std::vector<Fold> folds =
      given_folds.empty() ? default_folds(labels, context.objective.outputs(), context.options)
                          : place_folds(given_folds, given_rows);
  if (folds.empty()) return {};
  // Folds, groups and times are the caller's own word on how the rows are related.
  const Options& options = context.options;
  const bool is_guarded = !options.trusts_random_rows && given_folds.empty() && !options.has_time &&
                          (labels.groups == nullptr || options.groups_are_implicit);
  Pilot pilot(context, clock, after_step, plan);
  try {
    return {pilot.run(folds, is_guarded, given_rows), {}};
  } catch (const Interrupted&) {
    std::optional<Model> unfinished = pilot.salvage();
    if (!unfinished) throw;
    return {{}, std::move(unfinished)};
  }
}

}  // namespace tabbyboost

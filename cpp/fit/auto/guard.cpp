#include "fit/auto/guard.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace tabbyboost {
namespace {

// The guard acts on a rise of the loss by this share, and on small tables only on one that chance
// is unlikely to give. Ordinary tables stay below both.
constexpr double kHarmfulRise = 0.05;
constexpr double kChanceRiseOfOneRow = 1.5;
// Where unlike rows keep this much more of their first loss than random rows do, there is no doubt
// that the rows are related, and a smaller rise is enough.
constexpr double kTellingGap = 0.3;
constexpr double kHarmfulRiseIfRelated = 0.02;
constexpr double kHarmlessRise = 0.01;  ///< What it gives up, in case the rows are not related.
// It takes longer steps than the pilot, and first screens all the ways at once in a few short fits.
// Memorising shows well before that rate sum.
constexpr double kGuardPace = 2;
constexpr double kSuspectHarm = 0.6;  ///< Its measure is rougher, so it suspects sooner.
constexpr std::size_t kMostRowsForFourScreenFolds = 3000;
constexpr double kMostScreenRateSum = 100;

}  // namespace

Guard::Guard(const FitContext& context, TrialRunner& runner, std::span<const RowIndex> given_rows)
    : context_(context),
      runner_(runner),
      rows_(context.data.table.workers.total(context.data.table.training_rows)),
      unlike_(context.pool, context.data, given_rows, context.objective.classes,
              context.options.random_state) {
  const std::size_t count = std::min<std::size_t>(
      count_folds(context.data.training_labels(), context.objective.outputs(), context.options),
      rows_ <= kMostRowsForFourScreenFolds ? 4 : 2);
  std::vector<std::vector<RowMask>> held_out(count);
  for (std::size_t way = 0; way < unlike_.size(); ++way) {
    std::vector<RowMask> parts(count);
    for (std::size_t fold = 0; fold < count; ++fold)
      parts[fold] = unlike_.part(way, fold, 2 * kParts);
    if (std::ranges::any_of(parts, &RowMask::empty)) continue;
    ways_.push_back(way);
    for (std::size_t fold = 0; fold < count; ++fold) held_out[fold].push_back(parts[fold]);
  }
  for (std::size_t fold = 0; fold < count && !ways_.empty(); ++fold)
    screen_folds_.push_back(fold_without(held_out[fold]));
}

/// How far the loss on `unlike` rows ends above the lowest of the `reference`, where 1 is the least
/// that is harmful.
double Guard::harm(const LossCurve& unlike, const LossCurve& reference, const Trial& random) const {
  const bool is_related = unlike.latest_share() - random.curve().remaining_share() > kTellingGap;
  return unlike.rise_over(reference) /
         (is_related ? kHarmfulRiseIfRelated
                     : std::max(kHarmfulRise, kChanceRiseOfOneRow / std::sqrt(rows_)));
}

Trial Guard::screen(const Trial& random) {
  const double length = std::min(random.best_rate_sum(), kMostScreenRateSum);
  return runner_.run(random.plan, screen_folds_, kGuardPace,
                     [=](const LossCurve&, double rate_sum) { return rate_sum >= length; });
}

std::optional<Guard::Finding> Guard::shorten(const Trial& random) {
  if (ways_.empty()) return {};
  first_curves_ = screen(random).curves;
  const auto own_harm = [&](const LossCurve& curve) { return harm(curve, curve, random); };
  const auto worst = std::ranges::max_element(first_curves_, {}, own_harm);
  if (own_harm(*worst) <= kSuspectHarm) return {};
  const std::size_t way = ways_[static_cast<std::size_t>(worst - first_curves_.begin())];

  std::vector<Fold> folds;
  const std::size_t count =
      count_folds(context_.data.training_labels(), context_.objective.outputs(), context_.options);
  for (std::size_t part = 0; part < count; ++part) {
    if (RowMask held_out = unlike_.part(way, part, kParts); !held_out.empty())
      folds.push_back(fold_without({std::move(held_out)}));
  }
  if (folds.empty()) return {};
  const double length = random.best_rate_sum();
  Trial trial =
      runner_.run(random.plan, folds, kGuardPace, [&](const LossCurve& curve, double rate_sum) {
        return rate_sum >= length || (curve.has_stalled() && own_harm(curve) > 1);
      });
  if (own_harm(trial.curve()) <= 1) return {};
  const double shorter = trial.curve().rate_sum_within(kHarmlessRise) * trial.stretch;
  return Finding{std::move(trial), std::min(shorter, length), unlike_.name(way)};
}

bool Guard::objects_to(const Trial& random) {
  if (ways_.empty()) return false;
  const std::vector<LossCurve> curves = screen(random).curves;
  for (std::size_t set = 0; set < curves.size(); ++set) {
    if (harm(curves[set], first_curves_[set], random) > 1) return true;
  }
  return false;
}

}  // namespace tabbyboost

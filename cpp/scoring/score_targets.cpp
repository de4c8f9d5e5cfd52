#include "scoring/score_targets.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <optional>

#include "objective/wild_targets.h"

namespace tabbyboost {

ScoreTargets::ScoreTargets(Labels labels, std::size_t classes)
    : labels_(labels),
      are_classes_(
          classes > 0 && labels.target_count == 1 &&
          std::ranges::all_of(labels.targets, [](double y) { return y == std::trunc(y); })),
      scored_(are_classes_ ? classes : labels.target_count) {
  constexpr std::size_t kMostScores = 100;
  std::iota(scored_.begin(), scored_.end(), 0);
  if (are_classes_ && classes == 2) scored_ = {1};
  if (scored_.size() <= kMostScores) return;
  if (are_classes_) {
    const std::vector<double> shares = class_shares(labels, classes);
    std::ranges::stable_sort(scored_, std::greater{},
                             [&](std::uint32_t own) { return shares[own]; });
  }
  scored_.resize(kMostScores);
}

std::vector<float> ScoreTargets::values(std::uint32_t target) const {
  std::vector<float> result(labels_.size());
  if (are_classes_) {
    for (std::size_t row = 0; row < result.size(); ++row)
      result[row] = labels_.class_of(row) == target ? 1 : -1;
    return result;
  }
  // Every score moves alike with the mean and the scale, so those tell nothing of one row's label.
  const Labels own = labels_.of_target(std::min<std::size_t>(target, labels_.target_count - 1));
  const std::optional<WildTargets> wild = WildTargets::find(own);
  const Moments moments = wild ? wild->tamed_moments(own) : target_moments(own);
  for (std::size_t row = 0; row < result.size() && moments.deviation > 0; ++row) {
    const double value = wild ? wild->tame(own.targets[row]) : own.targets[row];
    result[row] = static_cast<float>((value - moments.mean) / moments.deviation);
  }
  return result;
}

}  // namespace tabbyboost

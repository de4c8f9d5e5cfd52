#include "tree/feature_screen.h"

#include <algorithm>
#include <functional>
#include <utility>

namespace tabbyboost {

std::span<const FeatureIndex> FeatureScreen::start_tree(std::span<const FeatureIndex> features) {
  constexpr double kLeastCredit = 0.03;
  seen_.assign(features.begin(), features.end());
  if (memory_.ratings.empty() || features.size() <= per_tree_) return seen_;
  std::vector<double>& credits = memory_.credits;
  for (const FeatureIndex feature : features)
    credits[feature] += memory_.ratings[feature] + kLeastCredit;
  const auto claim = [&](FeatureIndex feature) { return std::pair(credits[feature], feature); };
  std::vector<FeatureIndex> ranked = seen_;
  const auto last = ranked.begin() + static_cast<std::ptrdiff_t>(per_tree_) - 1;
  std::ranges::nth_element(ranked, last, std::greater{}, claim);
  std::erase_if(seen_, [&](FeatureIndex feature) { return claim(feature) < claim(*last); });
  return seen_;
}

void FeatureScreen::note(FeatureIndex feature, double share) {
  shares_[feature] = std::max(shares_[feature], share);
}

void FeatureScreen::finish_tree() {
  constexpr double kUpdate = 0.3;  // The weight of the last tree in a rating.
  constexpr double kKeptCredit = 0.5;
  const double update = memory_.ratings.empty() ? 1 : kUpdate;
  memory_.ratings.resize(shares_.size());
  memory_.credits.resize(shares_.size());
  for (const FeatureIndex feature : seen_) {
    const double square = shares_[feature] * shares_[feature];
    shares_[feature] = 0;
    double& rating = memory_.ratings[feature];
    rating += update * (square * square - rating);
    memory_.credits[feature] *= kKeptCredit;
  }
}

}  // namespace tabbyboost

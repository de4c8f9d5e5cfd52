#include "objective/wild_targets.h"

#include <functional>
#include <vector>

namespace tabbyboost {

std::optional<WildTargets> WildTargets::find(Labels labels) {
  // More rows than one in so many are a part of the distribution, however far out they lie.
  constexpr std::size_t kRowsPerWildRow = 10;
  // The very farthest targets are far apart by chance, so each is compared with one well inside.
  constexpr std::size_t kRanksInside = 5;
  const auto inner_rank = [](std::size_t rank) { return 2 * rank + kRanksInside; };
  if (labels.workers.is_distributed() || labels.size() == 0) return {};

  std::vector<double> distances(labels.targets.begin(), labels.targets.end());
  const auto middle = distances.begin() + std::ssize(distances) / 2;
  std::ranges::nth_element(distances, middle);
  const double median = *middle;
  for (double& value : distances) value = std::abs(value - median);
  std::erase(distances, 0.0);  // Where most targets are equal, the others set the scale.

  const std::size_t most_wild = distances.size() / kRowsPerWildRow;
  if (most_wild == 0) return {};
  const auto innermost = distances.begin() + static_cast<std::ptrdiff_t>(inner_rank(most_wild - 1));
  std::ranges::nth_element(distances, innermost, std::greater{});
  if (*std::max_element(distances.begin(), innermost) <= kGap * *innermost) return {};
  std::sort(distances.begin(), innermost, std::greater{});
  for (std::size_t rank = most_wild; rank-- > 0;) {
    const double fence = kGap * distances[inner_rank(rank)];
    if (distances[rank] <= fence) continue;
    return WildTargets(median, *std::ranges::find_if(
                                   distances, [=](double distance) { return distance <= fence; }));
  }
  return {};
}

Moments WildTargets::tamed_moments(Labels labels) const {
  std::vector<double> tamed(labels.size());
  std::ranges::transform(labels.targets, tamed.begin(), [&](double own) { return tame(own); });
  return target_moments({.targets = tamed, .weights = labels.weights});
}

}  // namespace tabbyboost

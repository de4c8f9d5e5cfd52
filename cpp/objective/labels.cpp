#include "objective/labels.h"

#include <algorithm>
#include <cmath>

namespace tabbyboost {

Moments target_moments(Labels labels) {
  const auto [lowest, highest] = std::ranges::minmax(labels.targets);
  if (lowest == highest) return {lowest, 0, lowest, highest};
  const auto weighted_mean = [&](const auto& term) {
    double sum = 0;
    double weight = 0;
    for (std::size_t row = 0; row < labels.size(); ++row) {
      sum += labels.weight(row) * term(labels.targets[row]);
      weight += labels.weight(row);
    }
    return sum / weight;
  };
  // The second pass recovers the digits that a large common offset costs the first.
  const double rough = weighted_mean([](double target) { return target; });
  const double mean = rough + weighted_mean([&](double target) { return target - rough; });
  const double span = highest - lowest;
  const double spread = weighted_mean([&](double target) {
    const double offset = (target - mean) / span;
    return offset * offset;
  });
  return {mean, span * std::sqrt(spread), lowest, highest};
}

std::vector<double> class_shares(Labels labels, std::size_t classes) {
  std::vector<double> shares(classes);
  double total = 0;
  for (std::size_t row = 0; row < labels.size(); ++row) {
    shares.at(static_cast<std::size_t>(labels.targets[row])) += labels.weight(row);
    total += labels.weight(row);
  }
  for (double& share : shares) share = std::max(share / total, 1e-9);
  return shares;
}

}  // namespace tabbyboost

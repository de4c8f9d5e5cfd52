#include "objective/labels.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "support/random.h"

namespace tabbyboost {

std::uint64_t hash_label(Labels labels, std::size_t row) {
  std::uint64_t hash = 0;
  const auto absorb = [&](double value) {
    hash = mix_bits(hash + std::bit_cast<std::uint64_t>(value + 0.0) + 1);  // -0 becomes 0.
  };
  for (std::size_t target = 0; target < labels.target_count; ++target)
    absorb(labels.of_target(target).targets[row]);
  for (std::size_t plane = 0; plane < labels.baseline_planes; ++plane)
    absorb(labels.baseline[plane][row]);
  return hash;
}

Moments target_moments(Labels labels) {
  const auto [own_lowest, own_highest] = std::ranges::minmax(labels.targets);
  const double lowest = -labels.workers.greatest(-own_lowest);
  const double highest = labels.workers.greatest(own_highest);
  if (lowest == highest) return {lowest, 0, lowest, highest};
  const auto weighted_mean = [&](const auto& term) {
    double sum = 0;
    double weight = 0;
    for (std::size_t row = 0; row < labels.size(); ++row) {
      sum += labels.weight(row) * term(labels.targets[row]);
      weight += labels.weight(row);
    }
    return labels.workers.ratio_of_totals(sum, weight);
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
  labels.workers.add_up(shares);
  total = labels.workers.total(total);
  for (double& share : shares) share = std::max(share / total, 1e-9);
  return shares;
}

}  // namespace tabbyboost

// Wild targets are a few that lie far beyond all the others, as sentinels and typing errors do.
// docs/losses.md says how robust losses treat them.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include "objective/labels.h"

namespace tabbyboost {

class WildTargets {
 public:
  /// Nothing if no target is wild. Across workers none is, since no robust loss is fitted there.
  static std::optional<WildTargets> find(Labels labels);

  double median() const { return median_; }
  /// The greatest distance from the median of a target that is not wild.
  double edge() const { return edge_; }

  bool is_wild(double target) const { return std::abs(target - median_) > reach(); }
  /// A wild target is believed once the trees have taken its score a good part of the way to it.
  bool is_doubted(double target, double score) const {
    return is_wild(target) && std::abs(target - median_) > kGap * std::abs(score - median_);
  }

  /// Moves a wild target in to just beyond the others, where it can still be told from them.
  double tame(double target) const {
    return std::clamp(target, median_ - reach(), median_ + reach());
  }
  Moments tamed_moments(Labels labels) const;

 private:
  /// Even a lognormal tail seldom grows by this factor while its rows halve.
  static constexpr double kGap = 10;

  WildTargets(double median, double edge) : median_(median), edge_(edge) {}
  double reach() const { return 2 * edge_; }

  double median_;
  double edge_;
};

}  // namespace tabbyboost

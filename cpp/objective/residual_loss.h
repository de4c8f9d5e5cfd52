// What the losses of a regression's residuals share.
#pragma once

#include <algorithm>
#include <cmath>

#include "objective/objective.h"

namespace tabbyboost {

/// A loss of the residuals, which it sees in units of about the targets' deviation.
class ResidualLoss : public Objective {
 protected:
  explicit ResidualLoss(Labels labels, std::optional<WildTargets> wild_targets = {}) {
    wild = wild_targets;
    double size = 0;
    for (std::size_t target = 0; target < labels.target_count; ++target) {
      const Labels own = labels.of_target(target);
      const Moments moments = wild ? wild->tamed_moments(own) : target_moments(own);
      start.push_back(moments.mean);
      // Rows of negligible weight may lie far outside the deviation, and must not overflow.
      size = std::max({size, moments.deviation, (moments.highest - moments.lowest) * 1e-12});
    }
    unit = size > 1e-300 ? std::ldexp(1.0, std::ilogb(size)) : 1;
  }

  /// Calls `work(row, residual)` for one output.
  template <class Work>
  void each_residual(Labels rows, Scores scores, std::size_t output, const Work& work) const {
    const double per_unit = 1 / unit;
    const double* targets = rows.of_target(output).targets.data();
    const double* own = scores[output];
    for (std::size_t row = 0; row < rows.size(); ++row)
      work(row, (targets[row] - own[row]) * per_unit);
  }
};

/// The part of `regression_losses` whose leaf values are found exactly, from all of a leaf's rows.
std::span<const LossEntry> robust_losses();

}  // namespace tabbyboost

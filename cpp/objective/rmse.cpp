// Squared error.
#include <algorithm>
#include <cmath>

#include "objective/objective.h"

namespace tabbyboost {
namespace {

class Rmse final : public Objective {
 public:
  explicit Rmse(Labels labels) {
    const Moments moments = target_moments(labels);
    start = {moments.mean};
    // Rows of negligible weight may lie far outside the deviation, and must not overflow.
    const double size = std::max(moments.deviation, (moments.highest - moments.lowest) * 1e-12);
    unit = size > 1e-300 ? std::ldexp(1.0, std::ilogb(size)) : 1;
  }

  void differentiate(std::span<const double> targets, Planes<const double> scores,
                     Planes<Derivative> derivatives) const override {
    const double per_unit = 1 / unit;
    for (std::size_t row = 0; row < targets.size(); ++row) {
      derivatives[0][row] = {static_cast<float>((targets[row] - scores[0][row]) * per_unit), 1};
    }
  }

  void measure(std::span<const double> targets, Planes<const double> scores,
               double* losses) const override {
    const double per_unit = 1 / unit;
    for (std::size_t row = 0; row < targets.size(); ++row) {
      const double error = (targets[row] - scores[0][row]) * per_unit;
      losses[row] = error * error;
    }
  }

  double metric(double mean_loss) const override { return unit * std::sqrt(mean_loss); }
};

}  // namespace

std::unique_ptr<Objective> make_rmse(Labels labels) { return std::make_unique<Rmse>(labels); }

}  // namespace tabbyboost

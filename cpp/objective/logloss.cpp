// The log loss of two classes.
#include <algorithm>
#include <array>
#include <cmath>

#include "objective/objective.h"

namespace tabbyboost {
namespace {

class Logloss final : public Objective {
 public:
  explicit Logloss(Labels labels) {
    const std::vector<double> shares = class_shares(labels, 2);
    link = Link::kSigmoid;
    classes = 2;
    start = {std::log(shares[1] / shares[0])};
    max_step = 10;
  }

  void differentiate(std::span<const double> targets, Planes<const double> scores,
                     Planes<Derivative> derivatives) const override {
    std::array<float, kObjectiveBlock> odds;
    std::copy_n(scores[0], targets.size(), odds.data());
    kernels().exponentiate(odds.data(), targets.size());
    for (std::size_t row = 0; row < targets.size(); ++row) {
      const auto target = static_cast<float>(targets[row]);
      const float negative = 1 / (1 + odds[row]);
      const float positive = odds[row] * negative;
      derivatives[0][row] = {target * negative - (1 - target) * positive, positive * negative};
    }
  }

  void measure(std::span<const double> targets, Planes<const double> scores,
               double* losses) const override {
    // The loss is max(s, 0) - y·s + ln(1 + e^-|s|).
    std::array<float, kObjectiveBlock> soft;
    const std::size_t count = targets.size();
    for (std::size_t row = 0; row < count; ++row)
      soft[row] = -std::abs(static_cast<float>(scores[0][row]));
    kernels().exponentiate(soft.data(), count);
    for (std::size_t row = 0; row < count; ++row) soft[row] += 1;
    kernels().take_logarithms(soft.data(), count);
    for (std::size_t row = 0; row < count; ++row) {
      losses[row] = std::max(scores[0][row], 0.0) - targets[row] * scores[0][row] + soft[row];
    }
  }
};

}  // namespace

std::unique_ptr<Objective> make_logloss(Labels labels) { return std::make_unique<Logloss>(labels); }

}  // namespace tabbyboost

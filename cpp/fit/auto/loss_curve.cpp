#include "fit/auto/loss_curve.h"

#include <algorithm>

namespace tabbyboost {
namespace {

// A gain counts if it is above these shares of the present loss and of the first.
constexpr double kLeastGainOfLoss = 5e-4;
constexpr double kLeastGainOfFirstLoss = 1e-4;
// The loss has stalled after this many steps with no gain, plus one in so many of those before.
constexpr std::size_t kPatience = 40;
constexpr std::size_t kStepsPerExtraPatience = 5;
/// Noise on the split scores hides weak signals until the rate sum is well past ln(rows) / 2. A
/// plateau before then says nothing of what can be learned.
constexpr double kWarmUpPerLogRow = 0.75;
constexpr std::size_t kStepsPerSmoothingReach = 8;
/// Where next to no loss remains, a rise is measured against this share of the first loss.
constexpr double kLeastScaleOfRise = 0.2;
constexpr double kTiny = 1e-300;

}  // namespace

LossCurve::LossCurve(std::size_t rows) : warm_up_(kWarmUpPerLogRow * std::log(rows)) {}

void LossCurve::add(double rate, double loss) {
  rate_sums_.push_back(rate_sum() + rate);
  losses_.push_back(loss);
  if (loss < last_gain_loss_ - std::max(kLeastGainOfLoss * std::abs(loss),
                                        kLeastGainOfFirstLoss * std::abs(losses_.front()))) {
    last_gain_loss_ = loss;
    last_gain_step_ = losses_.size();
  }
  if (rate_sum() < warm_up_) last_gain_step_ = losses_.size();
}

bool LossCurve::has_stalled(double pace) const {
  const auto patience = static_cast<std::size_t>(kPatience / pace);
  return steps() >= last_gain_step_ + last_gain_step_ / kStepsPerExtraPatience + patience;
}

double LossCurve::smoothed(std::size_t step) const {
  const std::size_t reach = std::min(step / kStepsPerSmoothingReach, steps() - 1 - step);
  double sum = 0;
  for (std::size_t near = step - reach; near <= step + reach; ++near) sum += losses_[near];
  return sum / static_cast<double>(2 * reach + 1);
}

std::size_t LossCurve::best_step() const {
  std::size_t best = 0;
  double lowest = losses_.front();
  for (std::size_t step = 1; step < steps(); ++step) {
    if (const double loss = smoothed(step); loss < lowest) {
      lowest = loss;
      best = step;
    }
  }
  return best;
}

double LossCurve::rise_of(double loss, double lowest) const {
  const double scale = std::max(std::abs(lowest), kLeastScaleOfRise * std::abs(losses_.front()));
  return (loss - lowest) / (scale + kTiny);
}

double LossCurve::rate_sum_within(double rise) const {
  std::size_t step = best_step();
  const double lowest = smoothed(step);
  while (step + 1 < steps() && rise_of(smoothed(step + 1), lowest) <= rise) ++step;
  return rate_sums_[step];
}

double LossCurve::rise_over(const LossCurve& other) const {
  return rise_of(losses_.back(), other.smoothed(other.best_step()));
}

double LossCurve::latest_share() const {
  return std::abs(losses_.back() / (losses_.front() + kTiny));
}

double LossCurve::remaining_share() const {
  return std::abs(std::ranges::min(losses_) / (losses_.front() + kTiny));
}

}  // namespace tabbyboost

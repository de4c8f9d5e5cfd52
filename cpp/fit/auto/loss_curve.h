// A held-out loss as boosting goes on: when it has stopped falling, and where it was best.
#pragma once

#include <cmath>
#include <cstddef>
#include <vector>

namespace tabbyboost {

class LossCurve {
 public:
  /// For fits on about so many `rows`.
  explicit LossCurve(std::size_t rows);

  /// Adds the loss after one more tree at this learning rate.
  void add(double rate, double loss);

  std::size_t steps() const { return losses_.size(); }
  double rate_sum() const { return rate_sums_.empty() ? 0 : rate_sums_.back(); }

  /// For steps of `pace` times the usual length, of which it waits for fewer.
  bool has_stalled(double pace = 1) const;
  /// The step, from 0, at which the smoothed loss is lowest.
  std::size_t best_step() const;
  double best_rate_sum() const { return rate_sums_[best_step()]; }
  /// The greatest rate sum up to which the loss stays within this `rise` of its lowest.
  double rate_sum_within(double rise) const;
  /// How far the latest loss is above the lowest, as a share of that.
  double rise() const { return rise_over(*this); }
  /// The same, above the lowest loss of another curve on the same rows.
  double rise_over(const LossCurve& other) const;
  /// The latest loss, as a share of the first.
  double latest_share() const;
  /// The lowest loss, as a share of the first.
  double remaining_share() const;

 private:
  double smoothed(std::size_t step) const;
  double rise_of(double loss, double lowest) const;

  double warm_up_;  ///< The rate sum before which no patience is used up.
  std::vector<double> rate_sums_;
  std::vector<double> losses_;
  double last_gain_loss_ = HUGE_VAL;
  std::size_t last_gain_step_ = 0;
};

}  // namespace tabbyboost

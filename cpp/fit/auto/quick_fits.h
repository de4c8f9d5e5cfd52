// One fit for each of some folds, boosted side by side and measured on their held-out rows.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "boosting/options.h"
#include "boosting/training_set.h"
#include "fit/auto/folds.h"
#include "fit/auto/loss_curve.h"
#include "model/model.h"
#include "objective/metric.h"

namespace tabbyboost {

/// What all the fits on one training set share.
struct FitContext {
  ThreadPool& pool;
  const TrainingSet& data;
  const Objective& objective;
  const Metric& metric;  ///< The one that stands for the loss.
  const Options& options;

  /// The metric as a loss, whose zero is a perfect fit.
  double loss(ThreadPool& own_pool, Labels rows, Scores scores) const;
};

class QuickFits {
 public:
  /// All the folds must have equally many held-out sets.
  QuickFits(const FitContext& context, std::span<const Fold> folds, Plan plan);
  ~QuickFits();

  std::size_t size() const { return fits_.size(); }
  /// The mean share of the rows that a fit is trained on.
  double training_share() const { return training_share_; }

  /// Adds a tree to each fit, and returns the mean loss on their first held-out sets.
  double step(double rate);
  /// The mean over the fits, for each of the held-out sets.
  const std::vector<LossCurve>& curves() const { return curves_; }
  const LossCurve& curve() const { return curves_.front(); }

  /// Each fit's scores on its first held-out set, by output and then row.
  void copy_scores(std::vector<Buffer<double>>& scores) const;
  /// By feature, as `TreeGrower::gains` has them, over all the fits.
  std::vector<double> gains() const;

  /// The model of the first fit's first `trees` trees.
  Model finish(std::size_t trees) &&;

 private:
  struct Fit;

  const FitContext& context_;
  bool runs_apart_;
  double training_share_ = 0;
  std::vector<std::unique_ptr<Fit>> fits_;
  std::vector<LossCurve> curves_;
};

}  // namespace tabbyboost

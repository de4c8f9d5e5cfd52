// From labelled tables to a model.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "boosting/options.h"
#include "boosting/training_set.h"
#include "model/model.h"

namespace tabbyboost {

struct Progress {
  std::size_t trees = 0;
  std::size_t planned_trees = 0;  ///< 0 during the pilot, whose held-out loss is the only one.
  bool is_last = false;
  std::optional<double> training_loss = {};
  std::vector<double> evaluation_losses = {};
};

struct Observer {
  bool wants_training_loss = false;
  /// Called on the caller's thread after each tree. An exception from it ends the fit.
  std::function<void(const Progress&)> after_tree;
};

struct TrainResult {
  Model model;
  Plan plan;
  std::vector<std::vector<double>> evaluation_losses;  ///< For each table, after each tree.
  std::optional<std::size_t> best_iteration;           ///< On the last table, counted from 0.
  double parallel_seconds = 0;
};

/// `features` give the columns' names and kinds. `classes` is 0 for regression.
TrainResult train(const LabelledTable& training, std::span<const LabelledTable> evaluation,
                  std::vector<Feature> features, std::size_t classes, const Options& options,
                  const Observer& observer);

}  // namespace tabbyboost

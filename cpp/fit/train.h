// From labelled tables to a model.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "boosting/options.h"
#include "boosting/training_set.h"
#include "fit/auto/pilot.h"
#include "fit/metric_recorder.h"
#include "predict/evaluator.h"

namespace tabbyboost {

struct Progress {
  std::size_t trees = 0;
  std::size_t planned_trees = 0;  ///< 0 during the pilot, which has one held-out loss and no more.
  bool is_last = false;
  double share_done = 0;  ///< Of the whole fit. During the pilot it is a guess.
  LatestValues latest = {};
};

/// All are optional, and called on the caller's thread. `Interrupted` from one ends the fit with
/// the trees built so far; any other exception ends it with none.
struct Observer {
  std::function<void()> poll;                       ///< Called often.
  std::function<bool(const Progress&)> after_tree;  ///< Tells whether to go on.
  std::function<void(const std::string&)> save_snapshot;
};

struct TrainingJob {
  LabelledTable training;
  std::vector<LabelledTable> evaluation = {};
  std::size_t classes = 0;                ///< 0 for regression.
  std::vector<MetricMaker> metrics = {};  ///< The first stands for the loss.
  CustomDerivatives custom_loss = {};     ///< Then `loss_function` only says what the scores mean.
  std::size_t eval_metric = 0;            ///< The index of the metric that picks the best tree.
  const Evaluator* init_model = nullptr;  ///< A model to continue. The result holds the new trees.
  std::vector<GivenFold> folds = {};      ///< For the pilot, over the rows that have weight.
  std::vector<Options> members = {};      ///< The caller's own blend, if any.
  std::string snapshot = {};              ///< A file to resume from, or nothing.
  std::string fingerprint = {};  ///< Whatever must be the same for a snapshot to be resumed.

  // For a worker's share of the rows. All workers need the same observers; only the first gets a
  // complete model.
  Workers workers = {};
  RowSketch row_sketch = {};  ///< Of all the workers' training rows.
};

struct TrainResult {
  Model model;
  Plan plan;                  ///< What the options alone give, with no pilot.
  std::vector<Plan> members;  ///< What was boosted.
  double rate_sum = 0;
  std::optional<std::string> overfit;  ///< As in `PilotResult`.
  History history;
  std::vector<bool> higher_is_better;         ///< For each metric.
  std::optional<std::size_t> best_iteration;  ///< On the last eval set, counted from 0.
  std::size_t built_trees = 0;                ///< The model may keep fewer.
  bool was_interrupted = false;
};

/// The threads that a fit of so many cells is worth, where 0 `wanted` lets the machine decide.
std::size_t fitting_threads(std::size_t cells, std::size_t wanted);

TrainResult train(BinnedRows binned, TrainingJob job, Options options, const Observer& observer);

}  // namespace tabbyboost

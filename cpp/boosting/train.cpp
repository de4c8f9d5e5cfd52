#include "boosting/train.h"

#include <utility>

#include "boosting/booster.h"
#include "boosting/defaults.h"
#include "boosting/loss_watch.h"
#include "boosting/pilot.h"
#include "boosting/repeated_rows.h"

namespace tabbyboost {
namespace {

TrainResult boost(Team& team, const TrainingSet& data, const Objective& objective,
                  const Options& options, const Plan& plan, const Observer& observer) {
  Booster booster(team, data.table, data.labels(), objective, options, plan);
  std::optional<LossWatch> training_watch;
  if (observer.wants_training_loss)
    training_watch.emplace(objective, data.labels(), Range{0, data.table.training_rows});
  std::vector<LossWatch> watches;
  watches.reserve(data.evaluation_rows.size());
  for (const Range rows : data.evaluation_rows)
    watches.emplace_back(objective, data.labels(), rows);

  Progress progress;
  progress.planned_trees = plan.iterations;
  while (!progress.is_last) {
    booster.add_tree(plan.learning_rate);
    progress.is_last = ++progress.trees >= plan.iterations;
    if (training_watch) {
      training_watch->add_tree(team, booster.leaves(), booster.leaf_values());
      progress.training_loss = training_watch->history().back();
    }
    progress.evaluation_losses.clear();
    for (LossWatch& watch : watches) {
      watch.add_tree(team, booster.leaves(), booster.leaf_values());
      progress.evaluation_losses.push_back(watch.history().back());
    }
    if (options.early_stopping_rounds && !watches.empty()) {
      progress.is_last |=
          progress.trees - watches.back().best_size() >= *options.early_stopping_rounds;
    }
    if (observer.after_tree) observer.after_tree(progress);
  }

  TrainResult result;
  result.plan = plan;
  for (const LossWatch& watch : watches) result.evaluation_losses.push_back(watch.history());
  if (!watches.empty()) result.best_iteration = watches.back().best_size() - 1;
  const bool keeps_best = options.use_best_model && !watches.empty();
  result.model =
      std::move(booster).finish(keeps_best ? watches.back().best_size() : progress.trees);
  return result;
}

}  // namespace

TrainResult train(const LabelledTable& training, std::span<const LabelledTable> evaluation,
                  std::vector<Feature> features, std::size_t classes, const Options& options,
                  const Observer& observer) {
  constexpr std::size_t kCellsWorthThreads = 2000;
  std::size_t threads = options.thread_count == 0 ? default_thread_count() : options.thread_count;
  if (training.table->rows * features.size() < kCellsWorthThreads) threads = 1;

  TrainResult result;
  Team::run(threads, [&](Team& team) {
    TrainingSet data(team, training, evaluation, features, options);
    if (!options.iterations) {
      if (auto merged = merge_copies(team, data)) data = std::move(*merged);
    }
    const auto objective = make_objective(options.loss_function, classes, data.training_labels());
    Plan plan = make_plan(options, data.table, *objective);
    if ((plan.ordered || has_statistics(data.table)) && !options.has_time) {
      data.shuffle_training_rows(team, Random(options.seed).fork(Purpose::kShuffle));
    }
    if (!options.iterations && data.table.training_rows >= kLeastPilotRows) {
      choose_length(team, data, *objective, options, plan, [&](std::size_t trees, double loss) {
        if (observer.after_tree) observer.after_tree({.trees = trees, .evaluation_losses = {loss}});
      });
    }
    result = boost(team, data, *objective, options, plan, observer);
    result.parallel_seconds = team.parallel_seconds();
  });
  result.model.features = std::move(features);
  validate(result.model);
  return result;
}

}  // namespace tabbyboost

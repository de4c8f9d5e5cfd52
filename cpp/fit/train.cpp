#include "fit/train.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "boosting/booster.h"
#include "data/pieces.h"
#include "fit/auto/copies.h"
#include "fit/auto/defaults.h"
#include "fit/auto/last_dates.h"
#include "fit/auto/pilot.h"
#include "fit/derived_features.h"
#include "fit/setup.h"
#include "fit/snapshot.h"
#include "fit/warm_start.h"
#include "model/prune.h"
#include "support/stopwatch.h"

namespace tabbyboost {
namespace {

/// Implicit groups are none to rank within, so a loss or a metric that needs those is refused.
Labels labels_for_loss(const TrainingSet& data, const Options& options) {
  Labels labels = data.training_labels();
  if (options.groups_are_implicit) labels.groups = nullptr;
  return labels;
}

/// One fit, from the moment that its rows are ready.
class Fit {
 public:
  Fit(ThreadPool& pool, TrainingSet& data, const TrainingJob& job, const Options& options,
      const Observer& observer)
      : pool_(pool),
        data_(data),
        job_(job),
        options_(options),
        observer_(observer),
        objective_(set_up_objective(pool, job, labels_for_loss(data, options), options)),
        metrics_(set_up_metrics(job, labels_for_loss(data, options), *objective_)) {
    for (const Metric& metric : metrics_)
      result_.higher_is_better.push_back(metric.higher_is_better);
  }

  TrainResult run(const Stopwatch& clock, std::uint64_t data_hash) && {
    state_.plan = make_plan(options_, data_.table, *objective_);
    const bool is_permuted =
        (state_.plan.ordered || has_statistics(data_.table)) && !options_.has_time;
    Permutation given_rows;
    if (is_permuted || data_.labels().groups != nullptr) {
      given_rows = first_order(data_.training_labels(), options_.shuffle_seed());
      data_.reorder(pool_, given_rows);
    }
    state_.fingerprint = job_.fingerprint;
    state_.data_hash = data_hash;
    if (!job_.snapshot.empty()) {
      state_ = resume_snapshot(job_.snapshot, state_, data_.table);
    } else if (!options_.iterations) {
      if (given_rows.empty()) given_rows = identity_permutation(data_.table.training_rows);
      run_pilot(clock, given_rows);
    }
    given_rows = Permutation();
    if (!result_.was_interrupted) boost(clock);
    result_.plan = state_.plan;
    return std::move(result_);
  }

 private:
  void run_pilot(const Stopwatch& clock, std::span<const RowIndex> given_rows) {
    std::size_t steps = 0;
    const auto after_step = [&](double loss) {
      if (observer_.after_tree) observer_.after_tree({++steps, 0, false, {{loss}}});
    };
    const FitContext context{pool_, data_, *objective_, metrics_.front(), options_};
    auto [overfit, unfinished] =
        choose_tree_count(context, job_.folds, given_rows, clock, after_step, state_.plan);
    result_.overfit = std::move(overfit);
    result_.was_interrupted = unfinished.has_value();
    if (unfinished) result_.model = *std::move(unfinished);
  }

  void boost(const Stopwatch& clock) {
    Booster booster(pool_, data_.table, data_.labels(), *objective_, options_, state_.plan);
    MetricRecorder recorder(pool_, data_, *objective_, metrics_, job_.eval_metric,
                            options_.metric_period);
    std::size_t trees = 0;
    try {
      for (bool goes_on = true; goes_on;) {
        const double began = clock.seconds();
        const bool is_replayed = trees < state_.trees.size();
        add_tree(booster);
        recorder.add_last_tree(booster);
        ++trees;
        // The fit ends if another tree as slow as this one would pass the time limit.
        const bool is_late = !is_replayed && options_.time_limit &&
                             job_.workers.any(2 * clock.seconds() - began > *options_.time_limit);
        const bool has_stalled = options_.early_stopping_rounds &&
                                 recorder.idle_trees() >= *options_.early_stopping_rounds;
        goes_on = trees < state_.plan.iterations && !is_late && !has_stalled;
        if (!goes_on) recorder.complete(booster);
        if (!is_replayed) note_for_snapshot(booster, clock);
        if (observer_.after_tree) {
          const Progress progress{trees, state_.plan.iterations, !goes_on, recorder.latest()};
          goes_on &= !job_.workers.any(!observer_.after_tree(progress));
        }
      }
      recorder.complete(booster);
    } catch (const Interrupted&) {
      if (trees == 0) throw;
      result_.was_interrupted = true;
    }
    if (saved_trees_ < state_.trees.size()) observer_.save_snapshot(serialize(state_));
    result_.built_trees = trees;
    result_.history = recorder.history(trees);
    if (const auto best = recorder.best_size()) {
      result_.best_iteration = *best - 1;
      if (options_.use_best_model) trees = *best;
    }
    result_.model = std::move(booster).finish(trees);
  }

  void add_tree(Booster& booster) {
    if (booster.size() >= state_.trees.size()) return booster.add_tree(state_.plan.learning_rate);
    booster.repeat_tree(state_.trees[booster.size()], state_.plan.learning_rate);
    if (booster.size() == state_.trees.size()) booster.grower().recall(state_.grower);
  }

  void note_for_snapshot(Booster& booster, const Stopwatch& clock) {
    if (!observer_.save_snapshot) return;
    state_.trees.push_back(booster.last_splits());
    state_.grower = booster.grower().memory();
    if (saved_trees_ > 0 && clock.seconds() - saved_at_ < options_.snapshot_interval) return;
    observer_.save_snapshot(serialize(state_));
    saved_trees_ = state_.trees.size();
    saved_at_ = clock.seconds();
  }

  ThreadPool& pool_;
  TrainingSet& data_;
  const TrainingJob& job_;
  const Options& options_;
  const Observer& observer_;
  std::unique_ptr<Objective> objective_;
  std::vector<Metric> metrics_;
  Snapshot state_;
  std::size_t saved_trees_ = 0;
  double saved_at_ = 0;
  TrainResult result_;
};

}  // namespace

std::size_t fitting_threads(std::size_t cells, std::size_t wanted) {
  // Every thread adds to the cost of each loop, so a small table gets only those that it can keep
  // busy: two from 2,000 cells, and 16 from 128,000.
  constexpr double kCellsPerSquare = 500;
  const auto useful =
      static_cast<std::size_t>(std::sqrt(static_cast<double>(cells) / kCellsPerSquare));
  return std::clamp<std::size_t>(useful, 1, thread_count(wanted));
}

TrainResult train(BinnedRows binned, TrainingJob job, Options options, const Observer& observer) {
  const Stopwatch clock;
  binned.table.features = binned.features;
  TrainResult result;
  const std::size_t cells = binned.table.training_rows * binned.features.size();
  ThreadPool::run(fitting_threads(cells, options.thread_count), [&](ThreadPool& pool) {
    pool.set_poll(observer.poll);
    const auto is_scored = [](const Feature& feature) { return feature.reading.is_scored(); };
    const bool learns_from_labels =
        has_statistics(binned.table) || std::ranges::any_of(binned.features, is_scored);
    RowSketch sketch = job.row_sketch;
    if (job.workers.is_distributed()) {
      join_workers(pool, job.workers, binned.table, binned.features);
    } else if (learns_from_labels ||
               (job.init_model != nullptr && job.init_model->model().holds_labels())) {
      sketch = sketch_training_rows(pool, job.training, binned.table);
    }
    const ScoringJob scoring{job.training, job.classes, options.has_time, options.random_state};
    add_scored_features(pool, scoring, options, binned);
    spread_to_derived(binned.features, options);
    const std::vector<GroupId> copies = group_copies(pool, binned.table, job.training, options);
    options.group_copies = !copies.empty();
    if (!copies.empty()) {
      job.training.labels.groups = copies;
      options.groups_are_implicit = true;
    }
    const std::vector<FeatureIndex> smoothed =
        smooth_last_dates(job.training, options, binned.table);
    std::vector<std::vector<double>> baselines;
    const auto continue_from_init_model = [&](LabelledTable& source, bool are_its_own_rows) {
      check_baseline(source, job.init_model->model().outputs());
      source.labels.baseline = baselines.emplace_back(
          are_its_own_rows ? replay_scores(pool, *job.init_model, source, scoring, options)
                           : plain_scores(pool, *job.init_model, source));
    };
    if (job.init_model != nullptr) {
      check_can_continue(job.init_model->model());
      continue_from_init_model(job.training,
                               shares_rows(job.init_model->model().row_sketch, sketch));
      for (LabelledTable& extra : job.evaluation) continue_from_init_model(extra, false);
    }
    TrainingSet data(pool, binned, job.training, job.evaluation);
    baselines.clear();
    const std::uint64_t data_hash = observer.save_snapshot ? hash_data(pool, data) : 0;
    result = Fit(pool, data, job, options, observer).run(clock, data_hash);
    result.plan.smoothed_dates = smoothed;
    result.model.row_sketch = std::move(sketch);
  });
  result.model.features = std::move(binned.features);
  drop_unused(result.model);
  if (!result.model.holds_labels()) result.model.row_sketch = {};
  return result;
}

}  // namespace tabbyboost

#include "fit/train.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "boosting/blend.h"
#include "boosting/feature_options.h"
#include "data/pieces.h"
#include "fit/auto/copies.h"
#include "fit/auto/defaults.h"
#include "fit/auto/last_dates.h"
#include "fit/auto/pilot.h"
#include "fit/formula_table.h"
#include "fit/scored_columns.h"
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

/// Every formula of the plans, once.
std::vector<Formula> formulas_of(std::span<const Plan> plans) {
  std::vector<Formula> all;
  for (const Plan& plan : plans) {
    for (const Formula& formula : plan.derived_features) {
      if (std::ranges::find(all, formula) == all.end()) all.push_back(formula);
    }
  }
  return all;
}

/// Whether the fit may come to have statistics of exact values.
bool may_have_exact_values(const TrainingJob& job, const Options& options) {
  const auto lists_some = [](const Options& own) {
    return own.derived_features &&
           std::ranges::count(*own.derived_features, Operation::kExactValue, &Formula::operation);
  };
  if (!job.members.empty()) return std::ranges::any_of(job.members, lists_some);
  return options.derived_features ? lists_some(options) : options.wants_blend();
}

/// One fit, from the moment that its rows are ready.
class Fit {
 public:
  Fit(ThreadPool& pool, TrainingSet& data, BinnedRows& binned, const TrainingJob& job,
      const Options& options, const Observer& observer)
      : pool_(pool),
        data_(data),
        job_(job),
        options_(options),
        observer_(observer),
        objective_(set_up_objective(pool, job, labels_for_loss(data, options), options)),
        metrics_(set_up_metrics(job, labels_for_loss(data, options), *objective_)),
        formulas_(pool, data, binned, job.training, job.evaluation) {
    for (const Metric& metric : metrics_)
      result_.higher_is_better.push_back(metric.higher_is_better);
  }

  TrainResult run(const Stopwatch& clock, std::uint64_t data_hash) && {
    result_.plan = make_plan(options_, data_.table, *objective_);
    put_in_order(result_.plan.ordered || has_statistics(data_.table));
    state_.fingerprint = job_.fingerprint;
    state_.data_hash = data_hash;
    if (!job_.snapshot.empty()) {
      resume();
    } else if (needs_pilot()) {
      plan_by_pilot(clock);
    }
    if (state_.plans.empty()) plan_as_given();
    result_.members = state_.plans;
    if (result_.was_interrupted) return std::move(result_);
    formulas_.hold(formulas_of(state_.plans));
    put_in_order(std::ranges::any_of(state_.plans, &Plan::is_permuted));
    check_records(state_, data_.table);
    boost(clock);
    return std::move(result_);
  }

 private:
  void put_in_order(bool is_permuted) {
    const bool is_needed = (is_permuted && !options_.has_time) || data_.labels().groups != nullptr;
    if (is_needed && data_.earlier_order().empty())
      data_.reorder(pool_, first_order(data_.training_labels(), options_.shuffle_seed()));
  }

  bool needs_pilot() const {
    if (!job_.members.empty()) return !job_.members.front().iterations;
    return !options_.iterations || options_.wants_blend();
  }

  void plan_as_given() {
    for (const Options& member : job_.members)
      state_.plans.push_back(make_plan(member, data_.table, *objective_));
    if (state_.plans.empty()) state_.plans = {result_.plan};
  }

  void plan_by_pilot(const Stopwatch& clock) {
    std::size_t steps = 0;
    const auto after_step = [&](double share, double loss) {
      share_planned_ = kPilotShare * share;
      if (observer_.after_tree) observer_.after_tree({++steps, 0, false, share_planned_, {{loss}}});
    };
    const FitContext context{pool_, data_, *objective_, metrics_.front(), options_};
    auto [plans, overfit, unfinished] =
        run_pilot(context, formulas_, clock, {job_.members, job_.folds, after_step});
    state_.plans = std::move(plans);
    result_.overfit = std::move(overfit);
    if (!unfinished) return;
    result_.was_interrupted = true;
    result_.model = *std::move(unfinished);
    result_.rate_sum =
        state_.plans.front().learning_rate * static_cast<double>(state_.plans.front().iterations);
  }

  void resume() {
    state_ = resume_snapshot(job_.snapshot, state_);
    for (const Blend::Record& record : state_.records) saved_trees_ += record.trees.size();
    for (Plan& plan : state_.plans)
      plan.used_ram_limit = options_.used_ram_limit.value_or(plan.used_ram_limit);
    // A single booster may go on to another tree count.
    if (!needs_pilot() && job_.members.empty())
      state_.plans.front().iterations = result_.plan.iterations;
  }

  void boost(const Stopwatch& clock) {
    Blend blend(pool_, data_, *objective_, options_, state_.plans);
    MetricRecorder recorder(pool_, data_, *objective_, blend, metrics_, job_.eval_metric,
                            options_.metric_period);
    if (observer_.save_snapshot) {
      state_.records.resize(state_.plans.size());
      blend.keep_records(state_.records);
    }
    std::size_t planned = 0;
    for (const Plan& plan : state_.plans) planned += plan.iterations;
    const std::size_t replayed = saved_trees_;
    std::size_t trees = 0;
    try {
      for (bool goes_on = true; goes_on;) {
        const double began = clock.seconds();
        blend.add_tree();
        recorder.add_last_tree(blend);
        ++trees;
        // The fit ends if another tree as slow as this one would pass the time limit.
        const bool is_late = trees > replayed && options_.time_limit &&
                             job_.workers.any(2 * clock.seconds() - began > *options_.time_limit);
        const bool has_stalled = options_.early_stopping_rounds &&
                                 recorder.idle_trees() >= *options_.early_stopping_rounds;
        goes_on = trees < planned && !is_late && !has_stalled;
        if (!goes_on) recorder.complete(blend);
        if (trees == replayed + 1 || clock.seconds() - saved_at_ >= options_.snapshot_interval)
          save_snapshot(trees, clock);
        if (observer_.after_tree) {
          const double share = static_cast<double>(trees) / static_cast<double>(planned);
          const Progress progress{trees, planned, !goes_on, std::lerp(share_planned_, 1, share),
                                  recorder.latest()};
          goes_on &= !job_.workers.any(!observer_.after_tree(progress));
        }
      }
      recorder.complete(blend);
    } catch (const Interrupted&) {
      if (trees == 0) throw;
      result_.was_interrupted = true;
    }
    save_snapshot(trees, clock);
    result_.built_trees = trees;
    result_.history = recorder.history(trees);
    if (const auto best = recorder.best_size()) {
      result_.best_iteration = *best - 1;
      if (options_.use_best_model) trees = *best;
    }
    result_.rate_sum = blend.rate_sum(trees);
    result_.model = std::move(blend).finish(trees);
  }

  void save_snapshot(std::size_t trees, const Stopwatch& clock) {
    if (!observer_.save_snapshot || trees <= saved_trees_) return;
    observer_.save_snapshot(serialize(state_));
    saved_trees_ = trees;
    saved_at_ = clock.seconds();
  }

  static constexpr double kPilotShare = 0.6;  ///< Of the progress that is shown, at most.

  ThreadPool& pool_;
  TrainingSet& data_;
  const TrainingJob& job_;
  const Options& options_;
  const Observer& observer_;
  std::unique_ptr<Objective> objective_;
  std::vector<Metric> metrics_;
  FormulaTable formulas_;
  Snapshot state_;
  double share_planned_ = 0;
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
    const bool may_have_statistics =
        has_statistics(binned.table) || may_have_exact_values(job, options);
    const bool learns_from_labels =
        may_have_statistics || std::ranges::any_of(binned.features, is_scored);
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
    // With no statistics, a copy is no more than a weight, and the pilot's guard deals with that.
    if (!options.group_copies && !may_have_statistics) options.group_copies = false;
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
    result = Fit(pool, data, binned, job, options, observer).run(clock, data_hash);
    result.plan.smoothed_dates = smoothed;
    result.model.row_sketch = std::move(sketch);
  });
  result.model.features = std::move(binned.features);
  drop_unused(result.model);
  if (!result.model.holds_labels()) result.model.row_sketch = {};
  return result;
}

}  // namespace tabbyboost

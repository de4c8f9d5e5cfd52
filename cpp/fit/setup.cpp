#include "fit/setup.h"

#include <algorithm>
#include <stdexcept>
#include <string>

#include "data/spelling.h"
#include "leaves/track_set.h"

namespace tabbyboost {
namespace {

void check_targets(const LabelledTable& source, const Objective& objective, const std::string& loss,
                   const char* owner, bool is_shuffled) {
  const GivenLabels& given = source.labels;
  if (objective.lowest_target == -HUGE_VAL) return;
  for (std::size_t cell = 0; cell < given.targets.size(); ++cell) {
    const double target = given.targets[cell];
    const std::size_t row = cell / given.target_count;
    const bool is_low = target < objective.lowest_target;
    if ((!is_low && target <= objective.highest_target) ||
        (!given.weights.empty() && given.weights[row] == 0))
      continue;
    throw std::invalid_argument(std::string(owner) + " has " + spell(target) +
                                (is_shuffled ? "" : " in row " + std::to_string(row)) + ", but " +
                                loss + " takes no target " + (is_low ? "below " : "above ") +
                                spell(is_low ? objective.lowest_target : objective.highest_target));
  }
}

void check_options(const Objective& objective, const Options& options, bool is_distributed) {
  const auto refuse = [&](const char* parameter, const char* reason) {
    throw std::invalid_argument(std::string(parameter) + " cannot go with " +
                                options.loss_function + ", " + reason);
  };
  if (is_distributed && (objective.has_exact_leaves || !objective.is_row_wise))
    refuse("training across workers", "whose leaf values need all of a leaf's rows in one place");
  if (!options.monotone_constraints.empty() && objective.constrained_outputs == 0) {
    refuse("monotone_constraints", "whose probabilities each depend on all the scores");
  }
  if (objective.has_exact_leaves && options.leaf_estimation_iterations.value_or(1) > 1) {
    refuse("leaf_estimation_iterations", "whose leaf values take no Newton steps");
  }
}

/// Finds the best constant scores, as the values of trees with one leaf.
void fit_start(ThreadPool& pool, Objective& objective, Labels labels) {
  // Rounds of Newton steps go on until one moves no score by more than a tiny part of its unit.
  constexpr std::size_t kMostRounds = 30;
  constexpr std::size_t kStepsPerRound = 10;
  constexpr double kTolerance = 1e-4;
  const Buffer<LeafIndex> leaves(labels.size(), 0);
  std::vector<ScoreTrack> track;
  track.emplace_back(objective, labels, labels.size(), leaves.data(), 1);
  TrackSet tracks(pool);
  tracks.start(std::move(track), Random(0));
  bool has_moved = true;
  for (std::size_t round = 0; has_moved && round < kMostRounds; ++round) {
    tracks.add_tree(1, {.learning_rate = 1, .steps = kStepsPerRound});
    has_moved = false;
    for (std::size_t output = 0; output < objective.outputs(); ++output) {
      objective.start[output] += tracks[0].leaf_values()[output];
      has_moved |=
          std::abs(tracks[0].leaf_values()[output]) > kTolerance * objective.unit_of(output);
    }
  }
}

/// A custom loss does not say whether its scores are predictions or their logarithms. It starts at
/// the mean of the targets, unless its gradients sum to about zero at the logarithm of that mean,
/// which shows that it has a log link.
void try_log_link(ThreadPool& pool, Objective& objective, Labels labels) {
  // The gradients count as balanced if their sum is this small beside the sum of their sizes.
  constexpr double kBalanceTolerance = 1e-3;
  if (objective.outputs() > 1 || objective.start[0] <= 0) return;
  const Buffer<double> scores(labels.size(), std::log(objective.start[0]));
  Buffer<Derivative> derivatives(labels.size());
  objective.differentiate_all(pool, labels, {scores.data()}, Random(0), {derivatives.data()});
  double sum = 0;
  double size = 0;
  for (const Derivative& derivative : derivatives) {
    sum += derivative.gradient;
    size += std::abs(derivative.gradient);
  }
  if (std::abs(sum) < kBalanceTolerance * size) objective.start[0] = scores[0];
}

}  // namespace

void check_baseline(const LabelledTable& source, std::size_t outputs) {
  const std::size_t size = source.labels.baseline.size();
  if (size == 0 || size == source.table->rows * outputs) return;
  throw std::invalid_argument("baseline must have " + std::to_string(outputs) +
                              " value(s) for each row with this loss_function");
}

std::unique_ptr<Objective> set_up_objective(ThreadPool& pool, const TrainingJob& job, Labels labels,
                                            const Options& options) {
  std::unique_ptr<Objective> objective = make_objective(options.loss_function, job.classes, labels);
  if (job.custom_loss) objective = make_custom_objective(*objective, job.custom_loss);
  check_options(*objective, options, labels.workers.is_distributed());
  check_targets(job.training, *objective, options.loss_function, "y",
                labels.workers.is_distributed());
  for (const LabelledTable& extra : job.evaluation) {
    check_targets(extra, *objective, options.loss_function, "eval_set's y",
                  labels.workers.is_distributed());
  }
  if (job.init_model != nullptr) {
    const Model& init_model = job.init_model->model();
    if (init_model.link != objective->link || init_model.outputs() != objective->outputs()) {
      throw std::invalid_argument("loss_function gives another kind of prediction than init_model");
    }
    std::ranges::fill(objective->start, 0);
    return objective;
  }
  check_baseline(job.training, objective->outputs());
  for (const LabelledTable& extra : job.evaluation) check_baseline(extra, objective->outputs());
  if (labels.baseline_planes > 0 || !options.boost_from_average)
    std::ranges::fill(objective->start, 0);
  if (!options.boost_from_average) return objective;
  if (job.custom_loss && job.classes == 0 && labels.baseline_planes == 0)
    try_log_link(pool, *objective, labels);
  // Only row-wise losses have their start fitted. A ranking does not change with a constant, and a
  // full Newton step on a custom loss might diverge.
  if (objective->is_row_wise && (labels.baseline_planes > 0 || !objective->start_is_best)) {
    fit_start(pool, *objective, labels);
  }
  return objective;
}

void validate_distributed(const Options& options, std::size_t classes, std::size_t target_count,
                          std::span<const MetricMaker> metrics) {
  // Losses and metrics take their constants from labels, so one row of zeros stands in for them.
  const std::vector<double> targets(std::max<std::size_t>(target_count, 1));
  const Labels labels{
      .targets = std::span(targets).first(1), .target_count = targets.size(), .target_stride = 1};
  const std::unique_ptr<Objective> objective =
      make_objective(options.loss_function, classes, labels);
  check_options(*objective, options, /*is_distributed=*/true);
  for (const MetricMaker& make : metrics) make({objective->link, objective->outputs()}, labels);
}

std::vector<Metric> set_up_metrics(const TrainingJob& job, Labels labels,
                                   const Objective& objective) {
  std::vector<Metric> metrics;
  metrics.reserve(job.metrics.size());
  for (const MetricMaker& make : job.metrics) {
    metrics.push_back(make({objective.link, objective.outputs()}, labels));
    const auto lacks_groups = [](const LabelledTable& extra) {
      return extra.labels.groups.empty();
    };
    if (metrics.back().needs_groups && std::ranges::any_of(job.evaluation, lacks_groups)) {
      throw std::invalid_argument("to rank, each eval_set must be a Pool with group_id");
    }
  }
  return metrics;
}

}  // namespace tabbyboost

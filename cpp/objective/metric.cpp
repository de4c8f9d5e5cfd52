#include "objective/metric.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "objective/block_math.h"

namespace tabbyboost {
namespace {

/// The mean of `measure` over a regression's point predictions.
template <class Measure>
double mean_over_points(ThreadPool& pool, Task task, Labels rows, Scores scores,
                        const Measure& measure) {
  return mean_over_rows(pool, rows, scores, [&](Labels block, Scores own, double* values) {
    if (task.link != Link::kExponent) return measure(block, own, values);
    std::array<double, kObjectiveBlock> means;
    std::transform(own[0], own[0] + block.size(), means.begin(),
                   [](double score) { return std::exp(score); });
    measure(block, Scores{means.data()}, values);
  });
}

bool has_points(Task task) {
  return task.link == Link::kMeanAndVariance || task.link == Link::kExponent ||
         (task.link == Link::kIdentity && task.outputs == 1);
}

Metric explained_share(Task task) {
  const auto evaluate = [=](ThreadPool& pool, Labels rows, Scores scores) {
    const double deviation = target_moments(rows).deviation;
    const double unexplained =
        mean_over_points(pool, task, rows, scores, [&](Labels block, Scores own, double* squares) {
          for (std::size_t row = 0; row < block.size(); ++row) {
            squares[row] =
                std::pow((block.targets[row] - own[0][row]) / (deviation > 0 ? deviation : 1), 2);
          }
        });
    return deviation > 0 ? 1 - unexplained : static_cast<double>(unexplained == 0);
  };
  return {evaluate, true};
}

std::optional<Metric> make_loss_metric(Spec& spec, Task task, Labels labels) {
  const auto entry = std::ranges::find(ranking_losses(), spec.name(), &LossEntry::name);
  if (entry != ranking_losses().end() && !entry->metric.empty())
    spec.refuse("has no value to measure; use " + std::string(entry->metric));
  const std::shared_ptr<const Objective> loss = find_objective(spec, task.classes(), labels);
  if (!loss) return {};
  const bool is_of_points =
      has_points(task) && loss->link == Link::kIdentity && loss->outputs() == 1;
  // An imported model of one class against all leaves its sigmoids as they are.
  const bool means_the_same = loss->link == task.link || (loss->link == Link::kSigmoidShares &&
                                                          task.link == Link::kSigmoidOfEach);
  if (!is_of_points && (!means_the_same || loss->outputs() != task.outputs)) {
    spec.refuse("cannot measure a model of this loss_function");
  }
  const auto evaluate = [=](ThreadPool& pool, Labels rows, Scores scores) {
    if (!loss->is_row_wise) return loss->measure_all(pool, rows, scores);
    const auto measure = [&](Labels block, Scores own, double* losses) {
      loss->measure(block, own, losses);
    };
    return loss->metric(is_of_points ? mean_over_points(pool, task, rows, scores, measure)
                                     : mean_over_rows(pool, rows, scores, measure));
  };
  return Metric{.evaluate = evaluate, .needs_groups = loss->needs_groups};
}

}  // namespace

std::vector<double> sum_blocks(
    ThreadPool& pool, Labels labels, Planes<const double> scores, std::size_t width,
    const std::function<void(Labels, Planes<const double>, double*)>& add_block) {
  const std::size_t chunk_rows = std::max(8 * kObjectiveBlock, labels.size() / 128);
  const std::size_t chunks = ceil_div(labels.size(), chunk_rows);
  const std::size_t stride =
      ceil_div(width, kCacheLine / sizeof(double)) * kCacheLine / sizeof(double);
  std::vector<double> sums(std::max<std::size_t>(chunks, 1) * stride);
  pool.for_each(chunks, [&](std::size_t chunk, std::size_t) {
    const Range rows = nth_block(chunk, chunk_rows, labels.size());
    for (std::size_t first = rows.begin; first < rows.end; first += kObjectiveBlock) {
      add_block(labels.slice({first, std::min(first + kObjectiveBlock, rows.end)}),
                scores.from_row(first), &sums[chunk * stride]);
    }
  });
  for (std::size_t index = stride; index < sums.size(); ++index)
    sums[index % stride] += sums[index];
  sums.resize(width);
  labels.workers.add_up(sums);
  return sums;
}

double mean_over_rows(ThreadPool& pool, Labels labels, Planes<const double> scores,
                      const std::function<void(Labels, Planes<const double>, double*)>& write) {
  const auto add_block = [&](Labels block, Planes<const double> own, double* sums) {
    std::array<double, kObjectiveBlock> values;
    write(block, own, values.data());
    const std::size_t count = block.size();
    if (const float* weights = block.weights) {
      sums[0] += sum_in_lanes(count, [&](std::size_t row) { return values[row] * weights[row]; });
      sums[1] += sum_in_lanes(count, [&](std::size_t row) { return weights[row]; });
    } else {
      sums[0] += sum_in_lanes(count, [&](std::size_t row) { return values[row]; });
      sums[1] += static_cast<double>(count);
    }
  };
  const std::vector<double> sums = sum_blocks(pool, labels, scores, 2, add_block);
  return sums[1] > 0 ? sums[0] / sums[1] : 0;
}

Metric make_metric(std::string_view spelling, Task task, Labels labels) {
  Spec spec(spelling);
  const bool uses_weights =
      spec.take_choice("use_weights", {"true", "false", "True", "False"}).ends_with("rue");
  const std::string hint = spec.take_choice("hints", {"", "skip_train~true", "skip_train~false"});
  std::optional<Metric> metric = make_ranking_metric(spec, task);
  if (metric && labels.groups == nullptr) spec.refuse("needs group_id");
  if (!metric && task.classes() > 0)
    metric = make_class_metric(spec, task, labels.target_count > 1);
  if (spec.name() == "R2" && has_points(task)) metric = explained_share(task);
  if (!metric) metric = make_loss_metric(spec, task, labels);
  if (!metric) {
    spec.refuse(std::string("is not a metric of ") +
                (task.classes() > 0 ? "classification" : "regression or ranking") +
                "; see docs/losses.md");
  }
  spec.finish();
  if (!hint.empty()) metric->is_costly = hint.ends_with("true");
  if (!uses_weights) {
    metric->evaluate = [weighted = metric->evaluate](ThreadPool& pool, Labels rows,
                                                     Planes<const double> scores) {
      rows.weights = nullptr;
      return weighted(pool, rows, scores);
    };
  }
  return *std::move(metric);
}

}  // namespace tabbyboost

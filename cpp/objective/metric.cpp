#include "objective/metric.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace tabbyboost {
namespace {

/// Lanes keep the additions from waiting for each other.
template <class Term>
double sum_in_lanes(std::size_t count, const Term& term) {
  std::array<double, 8> lanes = {};
  std::size_t first = 0;
  for (; first + lanes.size() <= count; first += lanes.size()) {
    for (std::size_t lane = 0; lane < lanes.size(); ++lane) lanes[lane] += term(first + lane);
  }
  for (; first < count; ++first) lanes[0] += term(first);
  return std::accumulate(lanes.begin(), lanes.end(), 0.0);
}

std::optional<Metric> make_loss_metric(Spec& spec, Task task, Labels labels) {
  const std::shared_ptr<const Objective> loss = find_objective(spec, task.classes(), labels);
  if (!loss) return {};
  if (loss->link != task.link || loss->outputs() != task.outputs) {
    spec.refuse("cannot judge a model of this loss_function");
  }
  return Metric{[loss](Team& team, Labels rows, Planes<const double> scores) {
    return loss->metric(mean_over_rows(team, rows, scores,
                                       [&](Labels block, Planes<const double> own, double* losses) {
                                         loss->measure(block.targets, own, losses);
                                       }));
  }};
}

}  // namespace

std::vector<double> sum_blocks(
    Team& team, Labels labels, Planes<const double> scores, std::size_t width,
    const std::function<void(Labels, Planes<const double>, double*)>& add_block) {
  const std::size_t chunk_rows = std::max(8 * kObjectiveBlock, labels.size() / 128);
  const std::size_t chunks = ceil_div(labels.size(), chunk_rows);
  const std::size_t stride =
      ceil_div(width, kCacheLine / sizeof(double)) * kCacheLine / sizeof(double);
  std::vector<double> sums(std::max<std::size_t>(chunks, 1) * stride);
  team.for_each(chunks, [&](std::size_t chunk, std::size_t) {
    const Range rows = nth_block(chunk, chunk_rows, labels.size());
    for (std::size_t first = rows.begin; first < rows.end; first += kObjectiveBlock) {
      add_block(labels.slice({first, std::min(first + kObjectiveBlock, rows.end)}),
                scores.from_row(first), &sums[chunk * stride]);
    }
  });
  for (std::size_t index = stride; index < sums.size(); ++index)
    sums[index % stride] += sums[index];
  sums.resize(width);
  return sums;
}

double mean_over_rows(Team& team, Labels labels, Planes<const double> scores,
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
  const std::vector<double> sums = sum_blocks(team, labels, scores, 2, add_block);
  return sums[1] > 0 ? sums[0] / sums[1] : 0;
}

Metric make_metric(std::string_view spelling, Task task, Labels labels) {
  Spec spec(spelling);
  const bool uses_weights =
      spec.take_choice("use_weights", {"true", "false", "True", "False"}).ends_with("rue");
  const std::string hint = spec.take_choice("hints", {"", "skip_train~true", "skip_train~false"});
  std::optional<Metric> metric =
      task.classes() > 0 ? make_class_metric(spec, task) : make_regression_metric(spec, task);
  if (!metric) metric = make_loss_metric(spec, task, labels);
  if (!metric) {
    spec.refuse(std::string("is not a metric of ") +
                (task.classes() > 0 ? "classification" : "regression") + "; see docs/losses.md");
  }
  spec.finish();
  if (!hint.empty()) metric->is_costly = hint.ends_with("true");
  if (!uses_weights) {
    metric->evaluate = [weighted = metric->evaluate](Team& team, Labels rows,
                                                     Planes<const double> scores) {
      rows.weights = nullptr;
      return weighted(team, rows, scores);
    };
  }
  return *std::move(metric);
}

}  // namespace tabbyboost

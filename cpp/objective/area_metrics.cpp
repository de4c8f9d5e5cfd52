#include "objective/area_metrics.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "support/radix_sort.h"

namespace tabbyboost {
namespace {

struct RankedRow {
  double score;
  float weight;
  bool is_positive;
};

/// The weight of the positive and of the negative rows down to some score.
struct Found {
  double positive = 0;
  double negative = 0;
};

/// Workers cannot sort their rows together. So they add up the rows' weights on a fine grid of
/// scores, and the rows in one cell count as tied.
void pool_rows(Workers workers, std::vector<RankedRow>& rows) {
  if (workers.size() == 1) return;
  constexpr std::size_t kCells = 16384;
  std::array ends = {-HUGE_VAL, -HUGE_VAL};
  for (RankedRow& row : rows) {
    row.score = std::asinh(row.score);  // Else one far score would crowd the rest into a few cells.
    ends = {std::max(ends[0], -row.score), std::max(ends[1], row.score)};
  }
  workers.reduce(std::span<double>(ends), [](double a, double b) { return std::max(a, b); });
  const double scale = (kCells - 1) / std::max(ends[0] + ends[1], 1e-300);
  std::vector<double> weights(2 * kCells);
  for (const RankedRow& row : rows) {
    const auto cell =
        static_cast<std::size_t>(std::fmin((row.score + ends[0]) * scale, kCells - 1));
    weights[2 * cell + (row.is_positive ? 1 : 0)] += row.weight;
  }
  workers.add_up(weights);
  rows.clear();
  for (std::size_t index = 0; index < weights.size(); ++index) {
    rows.push_back({std::floor(static_cast<double>(index) / 2), static_cast<float>(weights[index]),
                    index % 2 == 1});
  }
}

/// Sums `strip(before, after)` over the runs of equal scores, from the highest down.
template <class Strip>
std::pair<double, Found> sweep(std::vector<RankedRow>& rows, const Strip& strip) {
  radix_sort(rows, [](const RankedRow& row) { return number_key(-row.score); });
  double area = 0;
  Found before;
  Found after;
  for (std::size_t index = 0; index < rows.size(); ++index) {
    (rows[index].is_positive ? after.positive : after.negative) += rows[index].weight;
    if (index + 1 < rows.size() && rows[index + 1].score == rows[index].score) continue;
    area += strip(before, after);
    before = after;
  }
  return {area, after};
}

double roc_area(std::vector<RankedRow>& rows) {
  const auto [area, all] = sweep(rows, [](Found before, Found after) {
    return (after.negative - before.negative) * (before.positive + after.positive) / 2;
  });
  return area / (all.positive * all.negative);
}

double precision_recall_area(std::vector<RankedRow>& rows) {
  const auto precision = [](Found found) {
    return found.positive + found.negative > 0 ? found.positive / (found.positive + found.negative)
                                               : 1;
  };
  const auto [area, all] = sweep(rows, [&](Found before, Found after) {
    return (after.positive - before.positive) * (precision(before) + precision(after)) / 2;
  });
  return area / all.positive;
}

Metric area_metric(Task task, std::size_t label, double (*area)(std::vector<RankedRow>&)) {
  const auto evaluate = [=](ThreadPool&, Labels labels, Planes<const double> scores) {
    std::vector<RankedRow> rows(labels.size());
    std::vector<double> probabilities(task.classes());
    for (std::size_t row = 0; row < rows.size(); ++row) {
      for (std::size_t output = 0; output < task.outputs; ++output) {
        probabilities[output] = scores[output][row];
      }
      if (task.outputs > 1) apply_link(task.link, task.outputs, probabilities.data());
      rows[row] = {task.outputs > 1 ? probabilities[label]
                                    : (label == 1 ? probabilities[0] : -probabilities[0]),
                   labels.weight(row), labels.class_of(row) == label};
      // On the grid, a rare class's probabilities need their logarithms to stay apart.
      if (task.outputs > 1 && labels.workers.size() > 1)
        rows[row].score = std::log(rows[row].score + 1e-300);
    }
    pool_rows(labels.workers, rows);
    return area(rows);
  };
  return {evaluate, true, true};
}

}  // namespace

Metric roc_metric(Task task, std::size_t label) { return area_metric(task, label, roc_area); }

Metric precision_recall_metric(Task task, std::size_t label) {
  return area_metric(task, label, precision_recall_area);
}

Metric pairwise_roc_metric(Task task) {
  const auto evaluate = [=](ThreadPool& pool, Labels labels, Planes<const double> scores) {
    std::vector<std::vector<RowIndex>> members(task.outputs);
    for (RowIndex row = 0; row < labels.size(); ++row) {
      members[static_cast<std::size_t>(labels.targets[row])].push_back(row);
    }
    std::vector<std::size_t> sizes(task.outputs);
    std::ranges::transform(members, sizes.begin(), std::ranges::size);
    labels.workers.add_up(sizes);
    std::vector<double> areas(task.outputs);
    ThreadPool alone;
    (labels.workers.size() > 1 ? alone : pool)
        .for_each(task.outputs, [&](std::size_t first, std::size_t) {
          for (std::size_t second = 0; second < first; ++second) {
            if (sizes[first] == 0 || sizes[second] == 0) continue;
            std::vector<RankedRow> rows;
            for (const std::size_t label : {first, second}) {
              for (const RowIndex row : members[label]) {
                rows.push_back(
                    {scores[first][row] - scores[second][row], labels.weight(row), label == first});
              }
            }
            pool_rows(labels.workers, rows);
            areas[first] += roc_area(rows);
          }
        });
    const auto met = static_cast<double>(std::ssize(sizes) - std::ranges::count(sizes, 0));
    return std::accumulate(areas.begin(), areas.end(), 0.0) / (met * (met - 1) / 2);
  };
  return {evaluate, true, true};
}

}  // namespace tabbyboost

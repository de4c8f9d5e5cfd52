// Metrics of a classification that are not losses: counts of predicted labels, and areas.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "objective/metric.h"
#include "support/radix_sort.h"

namespace tabbyboost {
namespace {

double ratio_or_zero(double part, double whole) { return whole > 0 ? part / whole : 0; }

/// For each class, the weight of the rows that are of it, that are predicted as it, and both.
struct Tally {
  std::span<const double> actual;
  std::span<const double> predicted;
  std::span<const double> right;

  double total() const { return std::accumulate(actual.begin(), actual.end(), 0.0); }
  double accuracy() const { return std::accumulate(right.begin(), right.end(), 0.0) / total(); }
  double precision(std::size_t label) const {
    return ratio_or_zero(right[label], predicted[label]);
  }
  double recall(std::size_t label) const { return ratio_or_zero(right[label], actual[label]); }
  double f1(std::size_t label) const {
    return ratio_or_zero(2 * right[label], actual[label] + predicted[label]);
  }

  /// The mean of a figure over the classes, each with `weight(label)`.
  double mean(double (Tally::*figure)(std::size_t) const, const auto& weight) const {
    double sum = 0;
    double weights = 0;
    for (std::size_t label = 0; label < actual.size(); ++label) {
      sum += weight(label) * (this->*figure)(label);
      weights += weight(label);
    }
    return sum / weights;
  }

  double matthews() const {
    const auto chance = [&](std::span<const double> a, std::span<const double> b) {
      return std::inner_product(a.begin(), a.end(), b.begin(), 0.0) / (total() * total());
    };
    const double spread = (1 - chance(actual, actual)) * (1 - chance(predicted, predicted));
    return spread > 1e-14 ? (accuracy() - chance(actual, predicted)) / std::sqrt(spread) : 0;
  }
};

Metric tally_metric(Spec& spec, Task task, const std::function<double(const Tally&)>& figure) {
  const double chance = task.outputs == 1 ? spec.take_number("proba_border", 0.5, 0, 1) : 0.5;
  const std::size_t classes = task.classes();
  const auto add_block = [=, border = std::log(chance / (1 - chance))](
                             Labels block, Planes<const double> scores, double* sums) {
    for (std::size_t row = 0; row < block.size(); ++row) {
      std::size_t predicted = task.outputs == 1 && scores[0][row] > border ? 1 : 0;
      for (std::size_t output = 1; output < task.outputs; ++output) {
        if (scores[output][row] > scores[predicted][row]) predicted = output;
      }
      // A soft label counts as the likelier class.
      const auto actual = static_cast<std::size_t>(std::ceil(block.targets[row] - 0.5));
      sums[actual] += block.weight(row);
      sums[classes + predicted] += block.weight(row);
      sums[2 * classes + actual] += actual == predicted ? block.weight(row) : 0;
    }
  };
  return {[=](Team& team, Labels labels, Planes<const double> scores) {
            const std::vector<double> sums =
                sum_blocks(team, labels, scores, 3 * classes, add_block);
            const std::span all(sums);
            return figure({all.first(classes), all.subspan(classes, classes), all.last(classes)});
          },
          true};
}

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

/// One class against the rest, ranked by its probability.
Metric area_metric(Task task, std::size_t label, double (*area)(std::vector<RankedRow>&)) {
  const auto evaluate = [=](Team&, Labels labels, Planes<const double> scores) {
    std::vector<RankedRow> rows(labels.size());
    std::vector<double> chances(task.classes());
    for (std::size_t row = 0; row < rows.size(); ++row) {
      for (std::size_t output = 0; output < task.outputs; ++output) {
        chances[output] = scores[output][row];
      }
      if (task.outputs > 1) apply_link(task.link, task.outputs, chances.data());
      rows[row] = {task.outputs > 1 ? chances[label] : (label == 1 ? chances[0] : -chances[0]),
                   labels.weight(row),
                   std::ceil(labels.targets[row] - 0.5) == static_cast<double>(label)};
    }
    return area(rows);
  };
  return {evaluate, true, true};
}

/// AUC mu (Kleiman and Page, 2019): the mean over pairs of classes, ranked by their difference.
Metric pairwise_area_metric(Task task) {
  const auto evaluate = [=](Team& team, Labels labels, Planes<const double> scores) {
    std::vector<std::vector<RowIndex>> members(task.outputs);
    for (RowIndex row = 0; row < labels.size(); ++row) {
      members[static_cast<std::size_t>(labels.targets[row])].push_back(row);
    }
    std::vector<double> areas(task.outputs);
    team.for_each(task.outputs, [&](std::size_t first, std::size_t) {
      for (std::size_t second = 0; second < first; ++second) {
        if (members[first].empty() || members[second].empty()) continue;
        std::vector<RankedRow> rows;
        for (const std::size_t label : {first, second}) {
          for (const RowIndex row : members[label]) {
            rows.push_back(
                {scores[first][row] - scores[second][row], labels.weight(row), label == first});
          }
        }
        areas[first] += roc_area(rows);
      }
    });
    const auto met = static_cast<double>(
        std::ranges::count_if(members, [](const auto& rows) { return !rows.empty(); }));
    return std::accumulate(areas.begin(), areas.end(), 0.0) / (met * (met - 1) / 2);
  };
  return {evaluate, true, true};
}

std::size_t take_class(Spec& spec, Task task) {
  const double label = spec.take_number("class", task.classes() == 2 ? 1 : -1, -1,
                                        static_cast<double>(task.classes()));
  if (label < 0) {
    spec.refuse("is a figure of one class: add class=N, or use Accuracy, TotalF1, MCC or AUC");
  }
  return static_cast<std::size_t>(label);
}

}  // namespace

/// A metric of many labels: of whole rows, or else one of two classes on a single label.
static std::optional<Metric> make_label_metric(Spec& spec, Task task) {
  const bool is_accuracy = spec.name() == "Accuracy";
  if (is_accuracy || spec.name() == "HammingLoss") {
    const auto count = [=](Labels block, Scores scores, double* values) {
      for (std::size_t row = 0; row < block.size(); ++row) {
        double wrong = 0;
        for (std::size_t label = 0; label < task.outputs; ++label) {
          wrong += (scores[label][row] > 0) != (block.of_target(label).targets[row] > 0.5) ? 1 : 0;
        }
        values[row] = is_accuracy ? static_cast<double>(wrong == 0)
                                  : wrong / static_cast<double>(task.outputs);
      }
    };
    return Metric{[=](Team& team, Labels rows, Scores scores) {
                    return mean_over_rows(team, rows, scores, count);
                  },
                  is_accuracy};
  }
  const double label = spec.take_number("class", -1, -1, static_cast<double>(task.outputs));
  std::optional<Metric> metric = make_class_metric(spec, {Link::kSigmoid, 1}, false);
  if (!metric) return {};
  if (label < 0)
    spec.refuse("is a figure of one label: add class=N, or use Accuracy or HammingLoss");
  metric->evaluate = [binary = metric->evaluate, own = static_cast<std::size_t>(label)](
                         Team& team, Labels rows, Scores scores) {
    return binary(team, rows.of_target(own), {scores[own], scores.stride});
  };
  return metric;
}

std::optional<Metric> make_class_metric(Spec& spec, Task task, bool has_many_labels) {
  if (has_many_labels) return make_label_metric(spec, task);
  const std::string& name = spec.name();
  if (name == "Accuracy") return tally_metric(spec, task, &Tally::accuracy);
  if (name == "MCC") return tally_metric(spec, task, &Tally::matthews);
  if (name == "BalancedAccuracy") {
    return tally_metric(spec, task, [](const Tally& tally) {
      return tally.mean(&Tally::recall, [&](std::size_t label) { return tally.actual[label] > 0; });
    });
  }
  if (name == "TotalF1") {
    const std::string average = spec.take_choice("average", {"Weighted", "Macro", "Micro"});
    return tally_metric(spec, task, [average](const Tally& tally) {
      if (average == "Micro") return tally.accuracy();
      return tally.mean(&Tally::f1, [&](std::size_t label) -> double {
        if (average == "Weighted") return tally.actual[label];
        return tally.actual[label] + tally.predicted[label] > 0;
      });
    });
  }
  if (name == "Precision" || name == "Recall" || name == "F1") {
    const auto figure =
        name == "F1" ? &Tally::f1 : (name == "Recall" ? &Tally::recall : &Tally::precision);
    return tally_metric(spec, task, [figure, label = take_class(spec, task)](const Tally& tally) {
      return (tally.*figure)(label);
    });
  }
  if (name == "PRAUC") return area_metric(task, take_class(spec, task), precision_recall_area);
  if (name != "AUC") return {};
  if (task.outputs == 1) spec.take_choice("type", {"Classic"});
  if (task.outputs > 1 && spec.take_choice("type", {"Mu", "OneVsAll"}) == "Mu") {
    return pairwise_area_metric(task);
  }
  return area_metric(task, take_class(spec, task), roc_area);
}

}  // namespace tabbyboost

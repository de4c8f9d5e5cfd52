// Metrics of a classification that are not losses: counts of predicted labels, and areas.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "objective/area_metrics.h"
#include "objective/metric.h"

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
    const auto expected_agreement = [&](std::span<const double> a, std::span<const double> b) {
      return std::inner_product(a.begin(), a.end(), b.begin(), 0.0) / (total() * total());
    };
    const double spread =
        (1 - expected_agreement(actual, actual)) * (1 - expected_agreement(predicted, predicted));
    return spread > 1e-14 ? (accuracy() - expected_agreement(actual, predicted)) / std::sqrt(spread)
                          : 0;
  }
};

Metric tally_metric(Spec& spec, Task task, const std::function<double(const Tally&)>& figure) {
  const double probability = task.outputs == 1 ? spec.take_number("proba_border", 0.5, 0, 1) : 0.5;
  const std::size_t classes = task.classes();
  const auto add_block = [=, border = std::log(probability / (1 - probability))](
                             Labels block, Planes<const double> scores, double* sums) {
    for (std::size_t row = 0; row < block.size(); ++row) {
      std::size_t predicted = task.outputs == 1 && scores[0][row] > border ? 1 : 0;
      for (std::size_t output = 1; output < task.outputs; ++output) {
        if (scores[output][row] > scores[predicted][row]) predicted = output;
      }
      const std::size_t actual = block.class_of(row);
      sums[actual] += block.weight(row);
      sums[classes + predicted] += block.weight(row);
      sums[2 * classes + actual] += actual == predicted ? block.weight(row) : 0;
    }
  };
  return {[=](ThreadPool& pool, Labels labels, Planes<const double> scores) {
            const std::vector<double> sums =
                sum_blocks(pool, labels, scores, 3 * classes, add_block);
            const std::span all(sums);
            return figure({all.first(classes), all.subspan(classes, classes), all.last(classes)});
          },
          true};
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
    return Metric{[=](ThreadPool& pool, Labels rows, Scores scores) {
                    return mean_over_rows(pool, rows, scores, count);
                  },
                  is_accuracy};
  }
  const double label = spec.take_number("class", -1, -1, static_cast<double>(task.outputs));
  std::optional<Metric> metric = make_class_metric(spec, {Link::kSigmoid, 1}, false);
  if (!metric) return {};
  if (label < 0)
    spec.refuse("is a figure of one label: add class=N, or use Accuracy or HammingLoss");
  metric->evaluate = [binary = metric->evaluate, own = static_cast<std::size_t>(label)](
                         ThreadPool& pool, Labels rows, Scores scores) {
    return binary(pool, rows.of_target(own), {scores[own], scores.stride});
  };
  return metric;
}

std::optional<Metric> make_class_metric(Spec& spec, Task task, bool has_many_labels) {
  if (has_many_labels) return make_label_metric(spec, task);
  const std::string& name = spec.name();
  if (name == "Accuracy") return tally_metric(spec, task, &Tally::accuracy);
  if (name == "HammingLoss") {
    Metric metric =
        tally_metric(spec, task, [](const Tally& tally) { return 1 - tally.accuracy(); });
    metric.higher_is_better = false;
    return metric;
  }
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
  if (name == "PRAUC") return precision_recall_metric(task, take_class(spec, task));
  if (name != "AUC") return {};
  if (task.outputs == 1) spec.take_choice("type", {"Classic"});
  if (task.outputs > 1 && spec.take_choice("type", {"Mu", "OneVsAll"}) == "Mu") {
    return pairwise_roc_metric(task);
  }
  return roc_metric(task, take_class(spec, task));
}

}  // namespace tabbyboost

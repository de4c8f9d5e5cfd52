// Each loss's derivatives against finite differences of its own value, and exact leaf values
// against a search.
#include <algorithm>
#include <cmath>
#include <set>
#include <string>
#include <vector>

#include "check.h"
#include "objective/metric.h"

using namespace tabbyboost;

namespace {

constexpr std::size_t kRows = 24;
constexpr double kStep = 0.01;

struct Case {
  const char* spelling;
  std::size_t classes = 0;
  std::size_t targets = 1;
  bool has_true_hessian = true;
};

class Probe {
 public:
  explicit Probe(const Case& loss) {
    Random random(3);
    for (std::size_t cell = 0; cell < kRows * loss.targets; ++cell) {
      const std::size_t bound = loss.targets > 1 || loss.classes == 2 ? 2 : 3;
      targets_.push_back(static_cast<double>(random.below(bound)) * (loss.classes > 0 ? 1 : 3));
    }
    for (std::size_t row = 0; row < kRows; ++row) {
      groups_.push_back(static_cast<GroupId>(row / 6));
      weights_.push_back(static_cast<float>(0.5 + groups_.back()));
    }
    labels = {.targets = {targets_.data(), kRows},
              .weights = weights_.data(),
              .target_count = loss.targets,
              .target_stride = kRows,
              .groups = groups_.data()};
    objective = make_objective(loss.spelling, loss.classes, labels);
    // Away from every kink, and with the quantiles in order.
    for (std::size_t cell = 0; cell < kRows * objective->outputs(); ++cell) {
      const std::size_t output = cell / kRows;
      scores.push_back(0.2 + 0.6 * random.uniform() + static_cast<double>(output));
    }
  }

  std::vector<Derivative> derivatives() {
    std::vector<Derivative> result(scores.size());
    if (objective->is_row_wise) {
      objective->differentiate(labels, {scores.data(), kRows}, {result.data(), kRows});
      weigh_derivatives(labels, objective->outputs(), {result.data(), kRows});
    } else {
      objective->differentiate_all(pool_, labels, {scores.data(), kRows}, Random(0),
                                   {result.data(), kRows});
    }
    return result;
  }

  /// Up to a constant factor. A root is undone, so that the value is a sum over rows or pairs.
  double value() {
    if (!objective->is_row_wise) {
      const double metric = objective->measure_all(pool_, labels, {scores.data(), kRows});
      return objective->max_step == 0 ? metric * metric : metric;
    }
    std::vector<double> losses(kRows);
    objective->measure(labels, {scores.data(), kRows}, losses.data());
    double sum = 0;
    for (std::size_t row = 0; row < kRows; ++row) sum += losses[row] * labels.weight(row);
    return sum;
  }

  /// The central difference of `measure()` in one score, by the unit that steps are taken in.
  template <class Measure>
  double slope(std::size_t cell, const Measure& measure) {
    scores[cell] += kStep;
    const double above = measure();
    scores[cell] -= 2 * kStep;
    const double below = measure();
    scores[cell] += kStep;
    return (above - below) / (2 * kStep) * objective->unit_of(cell / kRows);
  }

  Labels labels;
  std::unique_ptr<Objective> objective;
  std::vector<double> scores;

 private:
  ThreadPool pool_;
  std::vector<double> targets_;
  std::vector<float> weights_;
  std::vector<GroupId> groups_;
};

void derivatives_match_differences(const Case& loss) {
  Probe probe(loss);
  const std::vector<Derivative> derivatives = probe.derivatives();
  // One positive factor, which no Newton step depends on, must serve all rows and outputs.
  std::vector<double> slopes;
  double size = 0;
  double given_size = 0;
  for (std::size_t cell = 0; cell < derivatives.size(); ++cell) {
    slopes.push_back(-probe.slope(cell, [&] { return probe.value(); }));
    size += std::abs(slopes.back());
    given_size += std::abs(derivatives[cell].gradient);
  }
  CHECK(size > 0 && given_size > 0);
  for (std::size_t cell = 0; cell < derivatives.size(); ++cell) {
    CHECK(std::abs(slopes[cell] / size - derivatives[cell].gradient / given_size) < 1e-4);
    const double curvature = -probe.slope(cell, [&] { return probe.derivatives()[cell].gradient; });
    CHECK(derivatives[cell].hessian >= 0);
    CHECK(!loss.has_true_hessian ||
          std::abs(curvature - derivatives[cell].hessian) < 1e-3 * (1 + curvature));
  }
}

/// These two weigh pairs by the present order, which a small step leaves alone. So their gradients
/// come from some function, whose second derivatives must be symmetric and give the hessian.
void pair_weights_act_as_constants(const Case& loss) {
  Probe probe(loss);
  for (std::size_t row = 0; row < kRows; ++row)
    probe.scores[row] = static_cast<double>(row * 5 % 6) / 3;
  const std::vector<Derivative> derivatives = probe.derivatives();
  std::size_t matches = 0;
  for (std::size_t row = 0; row < kRows; ++row) {
    const std::size_t other = row ^ 1;
    const auto slope = [&](std::size_t of, std::size_t in) {
      return probe.slope(in, [&] { return probe.derivatives()[of].gradient; });
    };
    // The step may swap two noisy scores of YetiRank, so a few rows are allowed to differ.
    matches += std::abs(slope(row, row) + derivatives[row].hessian) < 1e-3 &&
               std::abs(slope(row, other) - slope(other, row)) < 1e-3;
  }
  CHECK(matches >= (std::string(loss.spelling) == "LambdaMart" ? kRows : kRows * 3 / 4));
}

void quantiles_minimise_the_pinball_loss() {
  Random random(1);
  for (std::size_t size = 1; size < 300; ++size) {
    std::vector<Residual> residuals(size);
    for (Residual& residual : residuals) {
      residual = {static_cast<float>(random.below(size % 7 * 9 + 1)),
                  static_cast<float>(1 + random.below(size % 3 + 1))};
    }
    const double level = size % 2 == 0 ? 0.5 : random.uniform();
    const auto loss = [&](double shift) {
      double sum = 0;
      for (const auto [value, weight] : residuals)
        sum += weight * std::max(level * (value - shift), (level - 1) * (value - shift));
      return sum;
    };
    const double found = loss(weighted_quantile(residuals, level));
    for (const Residual residual : residuals) CHECK(found <= loss(residual.value) + 1e-9);
  }
}

}  // namespace

int main() {
  const Case cases[] = {{"RMSE"},
                        {"MultiRMSE", 0, 3},
                        {"Expectile:alpha=0.8"},
                        {"Poisson"},
                        {"Tweedie:variance_power=1.3", 0, 1, false},
                        {"MAE", 0, 1, false},
                        {"MAPE", 0, 1, false},
                        {"Quantile:alpha=0.9", 0, 1, false},
                        {"MultiQuantile:alpha=0.1,0.6", 0, 1, false},
                        {"Huber:delta=2", 0, 1, false},
                        {"LogCosh", 0, 1, false},
                        {"RMSEWithUncertainty", 0, 1, false},
                        {"Logloss", 2},
                        {"CrossEntropy", 2},
                        {"MultiClass", 3, 1, false},
                        {"MultiClassOneVsAll", 3},
                        {"MultiLogloss", 3, 3},
                        {"QueryRMSE"},
                        {"PairLogit"}};
  std::set<std::string> tested = {"LambdaMart", "YetiRank"};
  for (const Case& loss : cases) {
    derivatives_match_differences(loss);
    tested.insert(Spec(loss.spelling).name());
  }
  pair_weights_act_as_constants({"LambdaMart"});
  pair_weights_act_as_constants({"YetiRank:permutations=1"});
  CHECK(tested.size() ==
        regression_losses().size() + class_losses().size() + ranking_losses().size());
  quantiles_minimise_the_pinball_loss();
}

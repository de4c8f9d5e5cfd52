// Metrics of a regression that are not losses.
#include <algorithm>
#include <cmath>

#include "objective/metric.h"

namespace tabbyboost {
namespace {

template <class Error>
double mean_error(Team& team, Labels labels, Planes<const double> scores, const Error& error) {
  return mean_over_rows(team, labels, scores,
                        [&](Labels block, Planes<const double> own, double* errors) {
                          for (std::size_t row = 0; row < block.size(); ++row) {
                            errors[row] = error(block.targets[row], own[0][row]);
                          }
                        });
}

template <class Error>
Metric error_metric(Error error) {
  return {[error](Team& team, Labels labels, Planes<const double> scores) {
    return mean_error(team, labels, scores, error);
  }};
}

double explained_share(Team& team, Labels labels, Planes<const double> scores) {
  const double deviation = target_moments(labels).deviation;
  const double unexplained = mean_error(team, labels, scores, [&](double target, double score) {
    const double error = (target - score) / (deviation > 0 ? deviation : 1);
    return error * error;
  });
  return deviation > 0 ? 1 - unexplained : static_cast<double>(unexplained == 0);
}

}  // namespace

std::optional<Metric> make_regression_metric(Spec& spec, Task /*task*/) {
  if (spec.name() == "R2") return Metric{explained_share, true};
  if (spec.name() == "MAE") {
    return error_metric([](double target, double score) { return std::abs(target - score); });
  }
  if (spec.name() == "MAPE") {
    return error_metric([](double target, double score) {
      return std::abs(target - score) / std::max(1.0, std::abs(target));
    });
  }
  return {};
}

}  // namespace tabbyboost

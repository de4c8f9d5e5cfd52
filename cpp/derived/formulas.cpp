#include "derived/formulas.h"

#include <algorithm>
#include <cmath>

namespace tabbyboost {
namespace {

double exact_value_id(std::span<const double> ends, double value) {
  if (std::isnan(value)) return kMissingCategory;
  // This search has no branch to mispredict.
  const double* first = ends.data();
  for (std::size_t size = ends.size(); size > 1; size -= size / 2)
    first += first[size / 2] <= value ? size / 2 : 0;
  const auto passed = static_cast<std::size_t>(first - ends.data()) + (*first <= value ? 1 : 0);
  const std::size_t id = (passed % 2 == 1 ? passed : ends.size()) / 2 + 1;
  return static_cast<double>(id);
}

}  // namespace

bool suits_inputs(const Formula& formula, std::span<const Feature> inputs) {
  if (formula.inputs.size() != (formula.operation == Operation::kExactValue ? 1 : 2)) return false;
  for (std::size_t place = 0; place < formula.inputs.size(); ++place) {
    if (formula.inputs[place] >= inputs.size()) return false;
    const Feature& input = inputs[formula.inputs[place]];
    const bool takes_category = formula.operation == Operation::kLessMean && place == 1;
    if (!input.is_read() || input.is_categorical != takes_category || input.reading.is_scored() ||
        input.reading.holds_times()) {
      return false;
    }
  }
  return true;
}

void apply_formula(const Derivation& how, std::span<double> a, const double* b) {
  // Rounding to float32 keeps 0.3 - 0.1 and 0.4 - 0.2 on the same side of every border.
  const auto apply = [=](const auto& formula) {
    for (std::size_t i = 0; i < a.size(); ++i) a[i] = static_cast<float>(formula(a[i], b[i]));
  };
  const std::span<const double> constants = how.constants;
  switch (how.operation) {
    case Operation::kDifference:
      return apply([](double x, double y) { return x - y; });
    case Operation::kSum:
      return apply([scale = constants[0]](double x, double y) { return x + scale * y; });
    case Operation::kProduct:
      return apply([](double x, double y) { return x * y; });
    case Operation::kRatio:
      return apply([](double x, double y) { return x / (y + 0.0); });  // So that -0 divides as 0.
    case Operation::kLessMean:
      return apply([=](double x, double id) {
        return x - constants[std::min(static_cast<std::size_t>(id), constants.size() - 1)];
      });
    default:
      for (double& value : a) value = exact_value_id(constants, value);
  }
}

}  // namespace tabbyboost

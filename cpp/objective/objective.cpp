#include "objective/objective.h"

#include <algorithm>

namespace tabbyboost {

void Objective::write_start(Labels labels, Planes<double> scores) const {
  for (std::size_t output = 0; output < outputs(); ++output) {
    std::fill_n(scores[output], labels.size(), start[output]);
    if (labels.baseline.data == nullptr) continue;
    for (std::size_t row = 0; row < labels.size(); ++row) {
      scores[output][row] += labels.baseline[output][row];
    }
  }
}

std::unique_ptr<Objective> find_objective(Spec& spec, std::size_t classes, Labels labels) {
  if (spec.name() == "RMSE") return make_rmse(labels);
  if (classes == 2 && spec.name() == "Logloss") return make_logloss(labels);
  if (classes > 0 && spec.name() == "MultiClass") return make_multiclass(labels, classes);
  return nullptr;
}

std::unique_ptr<Objective> make_objective(std::string_view name, std::size_t classes,
                                          Labels labels) {
  Spec spec(name);
  std::unique_ptr<Objective> objective = find_objective(spec, classes, labels);
  if (!objective) spec.refuse("is not a loss_function");
  spec.finish();
  if (labels.baseline.data != nullptr) std::ranges::fill(objective->start, 0);
  return objective;
}

}  // namespace tabbyboost

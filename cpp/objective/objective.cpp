#include "objective/objective.h"

#include <algorithm>
#include <utility>

namespace tabbyboost {
namespace {

class CustomLoss final : public Objective {
 public:
  CustomLoss(const Objective& like, CustomDerivatives derivatives)
      : Objective(like), derivatives_(std::move(derivatives)) {
    unit = 1;
    is_row_wise = false;
    needs_calling_thread = true;
  }

  void differentiate_all(ThreadPool& /*pool*/, Labels rows, Scores scores, Random /*random*/,
                         Planes<Derivative> result) const override {
    derivatives_(rows, scores, outputs(), result);
    weigh_derivatives(rows, outputs(), result);
  }

 private:
  CustomDerivatives derivatives_;
};

}  // namespace

void Objective::write_start(Labels labels, Planes<double> scores) const {
  for (std::size_t output = 0; output < outputs(); ++output) {
    std::fill_n(scores[output], labels.size(), start[output]);
    if (labels.baseline.data == nullptr) continue;
    for (std::size_t row = 0; row < labels.size(); ++row) {
      scores[output][row] += labels.baseline[output][row];
    }
  }
}

void weigh_derivatives(Labels rows, std::size_t outputs, Planes<Derivative> derivatives) {
  for (std::size_t output = 0; rows.weights != nullptr && output < outputs; ++output) {
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const float weight = rows.weights[row];
      derivatives[output][row].gradient *= weight;
      derivatives[output][row].hessian *= weight;
    }
  }
}

std::unique_ptr<Objective> find_objective(Spec& spec, std::size_t classes, Labels labels) {
  for (const std::span family :
       {classes > 0 ? class_losses() : regression_losses(), ranking_losses()}) {
    const auto entry = std::ranges::find(family, spec.name(), &LossEntry::name);
    if (entry == family.end()) continue;
    std::unique_ptr<Objective> loss = entry->make({spec, classes, labels});
    if (labels.target_count > 1 && !loss->takes_many_targets) {
      spec.refuse(std::string("takes one target for each row; for several, use ") +
                  (classes > 0 ? "MultiLogloss" : "MultiRMSE"));
    }
    if (loss->needs_groups && labels.groups == nullptr) spec.refuse("needs group_id");
    return loss;
  }
  return nullptr;
}

std::unique_ptr<Objective> make_objective(std::string_view spelling, std::size_t classes,
                                          Labels labels) {
  Spec spec(spelling);
  std::unique_ptr<Objective> objective = find_objective(spec, classes, labels);
  if (!objective) spec.refuse("is not a loss_function");
  spec.finish();
  return objective;
}

std::unique_ptr<Objective> make_custom_objective(const Objective& like,
                                                 CustomDerivatives derivatives) {
  return std::make_unique<CustomLoss>(like, std::move(derivatives));
}

}  // namespace tabbyboost

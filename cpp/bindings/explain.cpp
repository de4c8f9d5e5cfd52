#include "bindings/bindings.h"
#include "explain/importance.h"
#include "explain/shap.h"

namespace tabbyboost {
namespace {

py::array_t<double> shap_values(const Evaluator& evaluator, const Table& table, bool pairs,
                                std::size_t threads) {
  const std::size_t side = evaluator.model().inputs().size() + 1;
  std::vector<std::size_t> shape = {table.rows, evaluator.model().outputs(), side};
  if (pairs) shape.push_back(side);
  require_memory(8.0 * static_cast<double>(shape[0] * shape[1]) *
                     static_cast<double>(pairs ? side * side : side),
                 "these SHAP values");
  py::array_t<double> result(shape);
  const std::span values(result.mutable_data(), static_cast<std::size_t>(result.size()));
  const WithoutGil release;
  std::ranges::fill(values, 0);
  compute_shap(evaluator, table, pairs, threads, make_poll(), values.data());
  return result;
}

}  // namespace

void bind_explain(py::module_& module) {
  module.def("shap_values", shap_values);
  module.def("value_changes",
             [](const Evaluator& evaluator, const ContiguousArray<float>& leaf_weights) {
               return value_changes(evaluator.model(), span_of(leaf_weights));
             });
  module.def("interaction_strengths",
             [](const Evaluator& evaluator) { return interaction_strengths(evaluator.model()); });
}

}  // namespace tabbyboost

#include "bindings/bindings.h"
#include "categorical/permutation.h"
#include "predict/evaluator.h"

namespace tabbyboost {
namespace {

/// Calls `function(targets, weights, raw, predictions)`, with a row of each for each row.
double call_metric(const py::object& function, Task task, Labels labels,
                   Planes<const double> scores) {
  const std::size_t width = prediction_width(task.link, task.outputs);
  py::array_t<double> predictions({labels.size(), width});
  py::array_t<double> weights(static_cast<py::ssize_t>(labels.size()));
  for (std::size_t row = 0; row < labels.size(); ++row) {
    double* own = predictions.mutable_data() + row * width;
    for (std::size_t output = 0; output < task.outputs; ++output) {
      own[output] = scores[output][row];
    }
    apply_link(task.link, task.outputs, own);
    weights.mutable_data()[row] = labels.weight(row);
  }
  return function(targets_of(labels), labels.weights ? py::object(weights) : py::none(),
                  array_of(scores, labels.size(), task.outputs), predictions)
      .cast<double>();
}

/// The metrics of `raw` scores, which are by stage, row and output, and their directions.
std::vector<std::pair<std::vector<double>, bool>> measure_stages(
    const Evaluator& model, const PythonData& data, const std::vector<PythonMetric>& metrics,
    const ContiguousArray<double>& raw) {
  const Task task{model.model().link, model.model().outputs()};
  GivenLabels given = view_of(data).labels;
  const std::size_t row_count = view_of(data).table->rows;
  const PresentRows rows(row_count, given.weights);
  const LabelStore present(given, rows.selection());
  const Permutation order = first_order(present.view(), {});
  std::vector<Metric> made;
  made.reserve(metrics.size());
  for (const PythonMetric& source : metrics)
    made.push_back(metric_maker(source)(task, present.view()));
  std::vector<std::pair<std::vector<double>, bool>> values(made.size());
  for (std::size_t index = 0; index < made.size(); ++index)
    values[index].second = made[index].higher_is_better;
  ThreadPool pool;
  for (std::size_t first = 0; first < span_of(raw).size(); first += row_count * task.outputs) {
    given.baseline = span_of(raw).subspan(first, row_count * task.outputs);
    LabelStore stage(given, rows.selection());
    if (!given.groups.empty()) stage = {stage.view(), order};
    for (std::size_t index = 0; index < made.size(); ++index) {
      values[index].first.push_back(
          made[index].evaluate(pool, stage.view(), stage.view().baseline));
    }
  }
  return values;
}

}  // namespace

MetricMaker metric_maker(const PythonMetric& metric) {
  if (const auto* name = std::get_if<std::string>(&metric)) return named_metric(*name);
  const auto& given = std::get<1>(metric);
  return [function = share(given.first), higher_is_better = given.second](Task task, Labels) {
    const auto evaluate = [=](ThreadPool&, Labels labels, Planes<const double> scores) {
      double value = 0;
      call_python([&] { value = call_metric(*function, task, labels, scores); });
      return value;
    };
    return Metric{evaluate, higher_is_better, true};
  };
}

void bind_metrics(py::module_& module) {
  const auto metric_by_loss = [](std::span<const LossEntry> family) {
    py::dict names;
    for (const LossEntry& entry : family) names[py::cast(entry.name)] = entry.metric;
    return names;
  };
  module.attr("REGRESSION_LOSSES") = metric_by_loss(regression_losses());
  module.attr("CLASS_LOSSES") = metric_by_loss(class_losses());
  module.attr("RANKING_LOSSES") = metric_by_loss(ranking_losses());
  module.def("measure_stages", measure_stages);
  module.def("parse_spec", [](std::string_view text) {
    const Spec spec(text);
    return std::pair(spec.name(), spec.settings());
  });
}

}  // namespace tabbyboost

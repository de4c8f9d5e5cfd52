#include "bindings/bindings.h"
#include "predict/evaluator.h"

namespace tabbyboost {
namespace {

/// Calls `function(targets, weights, raw, predictions)`, with a row of each for each row.
double call_metric(const py::object& function, Task task, Labels labels,
                   Planes<const double> scores) {
  const std::size_t width = prediction_width(task.link, task.outputs);
  py::array_t<double> raw({labels.size(), task.outputs});
  py::array_t<double> predictions({labels.size(), width});
  py::array_t<double> weights(static_cast<py::ssize_t>(labels.size()));
  for (std::size_t row = 0; row < labels.size(); ++row) {
    double* own = predictions.mutable_data() + row * width;
    for (std::size_t output = 0; output < task.outputs; ++output) {
      raw.mutable_data()[row * task.outputs + output] = own[output] = scores[output][row];
    }
    apply_link(task.link, task.outputs, own);
    weights.mutable_data()[row] = labels.weight(row);
  }
  const py::array_t<double> targets(std::ssize(labels.targets), labels.targets.data());
  return function(targets, labels.weights ? py::object(weights) : py::none(), raw, predictions)
      .cast<double>();
}

/// The metrics of `raw` scores, which are by stage, row and output.
std::vector<std::vector<double>> measure_stages(const Evaluator& model, const PythonData& data,
                                                const std::vector<PythonMetric>& metrics,
                                                const ContiguousArray<double>& raw) {
  const Task task{model.model().link, model.model().outputs()};
  GivenLabels given = view_of(data).labels;
  const PresentRows rows(given.targets.size(), given.weights);
  const std::size_t cells = given.targets.size() * task.outputs;
  std::vector<std::vector<double>> values;
  Team team;
  for (const PythonMetric& source : metrics) {
    const Metric metric = metric_maker(source)(task, {given.targets});
    std::vector<double>& by_stage = values.emplace_back();
    for (std::size_t first = 0; first < span_of(raw).size(); first += cells) {
      given.baseline = span_of(raw).subspan(first, cells);
      const LabelStore stage(given, rows.selection());
      by_stage.push_back(metric.evaluate(team, stage.view(), stage.view().baseline));
    }
  }
  return values;
}

}  // namespace

MetricMaker metric_maker(const PythonMetric& metric) {
  if (const auto* name = std::get_if<std::string>(&metric)) return named_metric(*name);
  const auto& given = std::get<1>(metric);
  return [function = share(given.first), higher_is_better = given.second](Task task, Labels) {
    const auto evaluate = [=](Team&, Labels labels, Planes<const double> scores) {
      return call_python([&] { return call_metric(*function, task, labels, scores); });
    };
    return Metric{evaluate, higher_is_better, true};
  };
}

void bind_metrics(py::module_& module) { module.def("measure_stages", measure_stages); }

}  // namespace tabbyboost

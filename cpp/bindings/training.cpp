#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <utility>

#include "bindings/bindings.h"
#include "boosting/train.h"
#include "predict/evaluator.h"

namespace tabbyboost {
namespace {

using PythonData =
    std::tuple<const PythonTable*, ContiguousArray<double>, std::optional<ContiguousArray<double>>>;

LabelledTable view_of(const PythonData& data) {
  const auto& [table, targets, weights] = data;
  return {&table->table, span_of(targets), weights ? span_of(*weights) : std::span<const double>{}};
}

/// Reports progress, and lets Python handle signals. With no reports, it seldom takes the GIL.
Observer make_observer(const std::optional<py::function>& report) {
  using Clock = std::chrono::steady_clock;
  return {report.has_value(), [&report, last = Clock::now()](const Progress& progress) mutable {
            if (!report && Clock::now() - last < std::chrono::milliseconds(50)) return;
            const py::gil_scoped_acquire acquire;
            if (PyErr_CheckSignals() != 0) throw py::error_already_set();
            if (report) (*report)(Progress(progress));
            last = Clock::now();
          }};
}

TrainResult train_from_python(const PythonData& training, const std::vector<PythonData>& evaluation,
                              const std::vector<std::pair<std::string, bool>>& columns,
                              std::size_t classes, const Options& options,
                              const std::optional<py::function>& report) {
  std::vector<Feature> features(columns.size());
  for (std::size_t index = 0; index < columns.size(); ++index) {
    std::tie(features[index].name, features[index].is_categorical) = columns[index];
  }
  const LabelledTable training_view = view_of(training);
  std::vector<LabelledTable> views;
  views.reserve(evaluation.size());
  for (const PythonData& data : evaluation) views.push_back(view_of(data));
  const py::gil_scoped_release release;
  return train(training_view, views, std::move(features), classes, options, make_observer(report));
}

void bind_options(py::module_& module) {
  py::enum_<RowSampling>(module, "RowSampling")
      .value("NONE", RowSampling::kNone)
      .value("MINIMAL_VARIANCE", RowSampling::kMinimalVariance)
      .value("UNIFORM", RowSampling::kUniform);
  py::class_<Options>(module, "Options")
      .def(py::init())
      .def_readwrite("loss_function", &Options::loss_function)
      .def_readwrite("iterations", &Options::iterations)
      .def_readwrite("learning_rate", &Options::learning_rate)
      .def_readwrite("depth", &Options::depth)
      .def_readwrite("l2_leaf_reg", &Options::l2_leaf_reg)
      .def_readwrite("border_count", &Options::border_count)
      .def_readwrite("random_strength", &Options::random_strength)
      .def_readwrite("seed", &Options::seed)
      .def_readwrite("ordered", &Options::ordered)
      .def_readwrite("has_time", &Options::has_time)
      .def_readwrite("permutation_count", &Options::permutation_count)
      .def_readwrite("bagging_temperature", &Options::bagging_temperature)
      .def_readwrite("row_sampling", &Options::row_sampling)
      .def_readwrite("subsample", &Options::subsample)
      .def_readwrite("rsm", &Options::rsm)
      .def_readwrite("one_hot_max_size", &Options::one_hot_max_size)
      .def_readwrite("max_ctr_complexity", &Options::max_ctr_complexity)
      .def_readwrite("model_size_reg", &Options::model_size_reg)
      .def_readwrite("used_ram_limit", &Options::used_ram_limit)
      .def_readwrite("early_stopping_rounds", &Options::early_stopping_rounds)
      .def_readwrite("use_best_model", &Options::use_best_model)
      .def_readwrite("thread_count", &Options::thread_count);
  py::class_<Plan>(module, "Plan")
      .def_readonly("iterations", &Plan::iterations)
      .def_readonly("learning_rate", &Plan::learning_rate)
      .def_readonly("ordered", &Plan::ordered)
      .def_readonly("permutation_count", &Plan::permutation_count)
      .def_readonly("bagging_temperature", &Plan::bagging_temperature)
      .def_readonly("subsample", &Plan::subsample)
      .def_readonly("used_ram_limit", &Plan::used_ram_limit);
}

}  // namespace

void bind_training(py::module_& module) {
  bind_options(module);
  py::class_<Progress>(module, "Progress")
      .def_readonly("trees", &Progress::trees)
      .def_readonly("planned_trees", &Progress::planned_trees)
      .def_readonly("is_last", &Progress::is_last)
      .def_readonly("training_loss", &Progress::training_loss)
      .def_readonly("evaluation_losses", &Progress::evaluation_losses);
  py::class_<TrainResult>(module, "TrainResult")
      .def_readonly("plan", &TrainResult::plan)
      .def_readonly("evaluation_losses", &TrainResult::evaluation_losses)
      .def_readonly("parallel_seconds", &TrainResult::parallel_seconds)
      .def_readonly("best_iteration", &TrainResult::best_iteration)
      .def(
          "take_evaluator",
          [](TrainResult& self, std::string metadata) {
            self.model.metadata = std::move(metadata);
            const py::gil_scoped_release release;
            return std::make_unique<Evaluator>(std::exchange(self.model, {}));
          },
          py::arg("metadata"));
  module.def("train", train_from_python, py::arg("training"), py::arg("evaluation"),
             py::arg("columns"), py::arg("classes"), py::arg("options"), py::arg("report"));
}

}  // namespace tabbyboost

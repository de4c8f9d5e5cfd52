#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <variant>
#include <vector>

#include "boosting/training_set.h"
#include "objective/metric.h"
#include "predict/evaluator.h"

namespace tabbyboost {

namespace py = pybind11;

template <class T>
using ContiguousArray = py::array_t<T, py::array::c_style | py::array::forcecast>;
using OptionalNumbers = std::optional<ContiguousArray<double>>;

template <class T>
std::span<const T> span_of(const ContiguousArray<T>& array) {
  return {array.data(), static_cast<std::size_t>(array.size())};
}

inline std::span<const double> span_of(const OptionalNumbers& array) {
  return array ? span_of(*array) : std::span<const double>{};
}

/// Holds a Python object where threads without the GIL may copy and drop the holder.
inline std::shared_ptr<const py::object> share(py::object object) {
  return {new py::object(std::move(object)), [](const py::object* held) {
            const py::gil_scoped_acquire acquire;
            delete held;
          }};
}

/// A table, its targets, its weights and its baseline.
using PythonData =
    std::tuple<const Table*, ContiguousArray<double>, OptionalNumbers, OptionalNumbers>;

inline LabelledTable view_of(const PythonData& data) {
  const auto& [table, targets, weights, baseline] = data;
  return {table, {span_of(targets), span_of(weights), span_of(baseline)}};
}

/// A name, or a function and whether its higher values are better.
using PythonMetric = std::variant<std::string, std::pair<py::function, bool>>;
MetricMaker metric_maker(const PythonMetric& metric);

/// Calls into Python from the core. Ctrl-C becomes `Interrupted`.
template <class Call>
auto call_python(const Call& call) {
  const py::gil_scoped_acquire acquire;
  try {
    return call();
  } catch (const py::error_already_set& error) {
    if (error.matches(PyExc_KeyboardInterrupt)) throw Interrupted();
    throw;
  }
}

py::list level_list(const Dictionary& levels);

/// Checks a model, and makes it ready to predict.
std::unique_ptr<Evaluator> make_evaluator(Model model, Description about);

void bind_model_parts(py::module_& module);
void bind_table(py::module_& module);
void bind_model(py::module_& module);
void bind_options(py::module_& module);
void bind_training(py::module_& module);
void bind_metrics(py::module_& module);
void bind_encoder(py::module_& module);

}  // namespace tabbyboost

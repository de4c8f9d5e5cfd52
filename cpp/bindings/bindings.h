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

#include "bindings/gil.h"
#include "boosting/training_set.h"
#include "objective/metric.h"
#include "predict/evaluator.h"

namespace tabbyboost {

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

/// A table, its targets by row, its weights, its baseline and its groups.
using PythonData = std::tuple<const Table*, ContiguousArray<double>, OptionalNumbers,
                              OptionalNumbers, std::optional<ContiguousArray<GroupId>>>;

inline LabelledTable view_of(const PythonData& data) {
  const auto& [table, targets, weights, baseline, groups] = data;
  return {table,
          {span_of(targets), span_of(weights), span_of(baseline),
           groups ? span_of(*groups) : std::span<const GroupId>{},
           static_cast<std::size_t>(targets.ndim() == 2 ? targets.shape(1) : 1)}};
}

/// A copy with a row for each of the `rows`.
inline py::array_t<double> array_of(Planes<const double> planes, std::size_t rows,
                                    std::size_t count) {
  py::array_t<double, py::array::f_style> array({rows, count});
  for (std::size_t plane = 0; plane < count; ++plane)
    std::copy_n(planes[plane], rows, array.mutable_data() + plane * rows);
  return array;
}

inline py::array_t<double> targets_of(Labels rows) {
  return array_of({rows.targets.data(), rows.target_stride}, rows.size(), rows.target_count);
}

/// A name, or a function and whether its higher values are better.
using PythonMetric = std::variant<std::string, std::pair<py::function, bool>>;
MetricMaker metric_maker(const PythonMetric& metric);

py::list level_list(const Dictionary& levels);

/// Checks a model, and makes it ready to predict.
std::unique_ptr<Evaluator> make_evaluator(Model model, Description about);

void bind_model_parts(py::module_& module);
void bind_reading(py::module_& module);
void bind_table(py::module_& module);
void bind_model(py::module_& module);
void bind_options(py::module_& module);
void bind_shares(py::module_& module);
void bind_training(py::module_& module);
void bind_metrics(py::module_& module);
void bind_explain(py::module_& module);
void bind_encoder(py::module_& module);

}  // namespace tabbyboost

#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <span>
#include <vector>

#include "data/column.h"

namespace tabbyboost {

namespace py = pybind11;

template <class T>
using ContiguousArray = py::array_t<T, py::array::c_style | py::array::forcecast>;

template <class T>
std::span<const T> span_of(const ContiguousArray<T>& array) {
  return {array.data(), static_cast<std::size_t>(array.size())};
}

/// A table, and the arrays that its columns view.
struct PythonTable {
  Table table;
  std::vector<py::object> owners;
};

void bind_table(py::module_& module);
void bind_model(py::module_& module);
void bind_training(py::module_& module);
void bind_encoder(py::module_& module);

}  // namespace tabbyboost

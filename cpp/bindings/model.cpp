#include <memory>
#include <string_view>

#include "bindings/bindings.h"
#include "model/model_file.h"
#include "predict/evaluator.h"

namespace tabbyboost {
namespace {

py::array_t<double> predict(const Evaluator& self, const PythonTable& input, bool raw,
                            std::size_t threads) {
  py::array_t<double> result({input.table.rows, self.width(raw)});
  double* values = result.mutable_data();
  const py::gil_scoped_release release;
  self.predict(input.table, raw, threads, values);
  return result;
}

template <auto Field>
auto each_feature(const Evaluator& self) {
  py::list values;
  for (const Feature& feature : self.model().features) values.append(feature.*Field);
  return py::tuple(values);
}

}  // namespace

void bind_model(py::module_& module) {
  module.attr("MAX_CLASSES") = kMaxOutputs;
  py::class_<Evaluator>(module, "Evaluator")
      .def(py::init([](std::string_view file) {
             const py::gil_scoped_release release;
             return std::make_unique<Evaluator>(deserialize(file));
           }),
           py::arg("file"))
      .def("to_bytes", [](const Evaluator& self) { return py::bytes(serialize(self.model())); })
      .def("predict", predict, py::arg("table"), py::arg("raw"), py::arg("threads"))
      .def_property_readonly("metadata",
                             [](const Evaluator& self) { return self.model().metadata; })
      .def_property_readonly("tree_count",
                             [](const Evaluator& self) { return self.model().depths.size(); })
      .def_property_readonly("feature_names", each_feature<&Feature::name>)
      .def_property_readonly("is_categorical", each_feature<&Feature::is_categorical>);
}

}  // namespace tabbyboost

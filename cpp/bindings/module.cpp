#include <exception>
#include <stdexcept>

#include "bindings/bindings.h"
#include "simd/kernels.h"

namespace tabbyboost {
namespace {

// NOLINTNEXTLINE(performance-unnecessary-value-param): pybind11 fixes the signature.
void translate_exception(std::exception_ptr thrown) {
  try {
    if (thrown) std::rethrow_exception(thrown);
  } catch (const std::invalid_argument& error) {
    // A message may quote a damaged file, whose text need not be UTF-8.
    const py::object message = py::bytes(error.what()).attr("decode")("utf-8", "replace");
    py::set_error(py::module_::import("tabbyboost._errors").attr("CatBoostError"), message);
  } catch (const Interrupted&) {
    PyErr_SetNone(PyExc_KeyboardInterrupt);
  }
}

/// pybind11's `__new__` alone gives an object with nothing in it, whose methods then crash.
py::object new_and_initialise(const py::type& type, const py::args& arguments,
                              const py::kwargs& keywords) {
  auto* own = reinterpret_cast<PyTypeObject*>(type.ptr());
  if (py::detail::get_type_info(own) == nullptr) throw py::type_error("not one of our classes");
  const auto self = py::reinterpret_steal<py::object>(py::detail::make_new_instance(own));
  self.attr("__init__")(*arguments, **keywords);
  return self;
}

/// Python's own `__reduce__` would try to make pybind11's base class, which ends the process.
py::tuple reduce(const py::object& self) {
  const py::handle type = py::type::handle_of(self);
  if (!py::hasattr(type, "__members__"))
    throw py::type_error("cannot pickle or copy " + std::string(py::str(type)));
  return py::make_tuple(type, py::make_tuple(self.attr("value")));
}

void harden_classes(const py::module_& module) {
  for (const auto& [name, value] : py::dict(module.attr("__dict__"))) {
    if (!py::isinstance<py::type>(value)) continue;
    value.attr("__new__") = py::staticmethod(py::cpp_function(new_and_initialise));
    if (!value.attr("__dict__").contains("__reduce__"))
      value.attr("__reduce__") = py::cpp_function(reduce, py::is_method(value));
  }
}

}  // namespace
}  // namespace tabbyboost

PYBIND11_MODULE(_core, module) {
  module.doc() = "The compiled core of tabbyboost. It is private: use the package's own names.";
  module.attr("INSTRUCTION_SET") = tabbyboost::kernels().instruction_set;
  pybind11::register_local_exception_translator(tabbyboost::translate_exception);
  tabbyboost::bind_reading(module);
  tabbyboost::bind_table(module);
  tabbyboost::bind_model_parts(module);
  tabbyboost::bind_model(module);
  tabbyboost::bind_options(module);
  tabbyboost::bind_shares(module);
  tabbyboost::bind_training(module);
  tabbyboost::bind_metrics(module);
  tabbyboost::bind_explain(module);
  tabbyboost::bind_encoder(module);
  tabbyboost::harden_classes(module);
}

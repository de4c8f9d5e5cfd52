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

}  // namespace
}  // namespace tabbyboost

PYBIND11_MODULE(_core, module) {
  module.doc() = "The compiled core of tabbyboost. It is private: use the package's own names.";
  // A thread's first exception allocates, and glibc ends the process if it cannot. This does that
  // now for the importing thread, so that running out of memory later raises MemoryError.
  [[maybe_unused]] const volatile int in_flight = std::uncaught_exceptions();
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
}

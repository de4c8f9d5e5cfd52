#include "bindings/bindings.h"
#include "simd/kernels.h"

PYBIND11_MODULE(_core, module) {
  module.doc() = "The compiled core of tabbyboost. It is private: use the package's own names.";
  module.attr("INSTRUCTION_SET") = tabbyboost::kernels().instruction_set;
  tabbyboost::bind_table(module);
  tabbyboost::bind_model(module);
  tabbyboost::bind_training(module);
  tabbyboost::bind_encoder(module);
}

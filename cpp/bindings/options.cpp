#include "boosting/options.h"

#include "bindings/bindings.h"

namespace tabbyboost {

void bind_options(py::module_& module) {
  py::enum_<RowSampling>(module, "RowSampling")
      .value("NONE", RowSampling::kNone)
      .value("MINIMAL_VARIANCE", RowSampling::kMinimalVariance)
      .value("UNIFORM", RowSampling::kUniform);
  py::enum_<NanMode>(module, "NanMode")
      .value("LEARNED", NanMode::kLearned)
      .value("MIN", NanMode::kMin)
      .value("MAX", NanMode::kMax);
  py::enum_<Effort>(module, "Effort")
      .value("FAST", Effort::kFast)
      .value("USUAL", Effort::kUsual)
      .value("BEST", Effort::kBest);
  // CMake lists the fields from boosting/options.h, so a new one needs no edit here.
  py::class_<Options> options(module, "Options");
  options.def(py::init());
#define FIELD(name) options.def_readwrite(#name, &Options::name);
#include "options_fields.inc"
#undef FIELD

  py::class_<Plan> plan(module, "Plan");
#define FIELD(name) plan.def_readonly(#name, &Plan::name);
#include "plan_fields.inc"
#undef FIELD
}

}  // namespace tabbyboost

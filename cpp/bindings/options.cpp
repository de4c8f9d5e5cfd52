#include "boosting/options.h"

#include "bindings/bindings.h"

namespace tabbyboost {

void bind_options(py::module_& module) {
  py::enum_<RowSampling>(module, "RowSampling")
      .value("MINIMAL_VARIANCE", RowSampling::kMinimalVariance)
      .value("UNIFORM", RowSampling::kUniform);
  py::enum_<NanMode>(module, "NanMode")
      .value("LEARNED", NanMode::kLearned)
      .value("MIN", NanMode::kMin)
      .value("MAX", NanMode::kMax);
  py::class_<Options>(module, "Options")
      .def(py::init())
      .def_readwrite("loss_function", &Options::loss_function)
      .def_readwrite("iterations", &Options::iterations)
      .def_readwrite("learning_rate", &Options::learning_rate)
      .def_readwrite("depth", &Options::depth)
      .def_readwrite("l2_leaf_reg", &Options::l2_leaf_reg)
      .def_readwrite("leaf_estimation_iterations", &Options::leaf_estimation_iterations)
      .def_readwrite("min_data_in_leaf", &Options::min_data_in_leaf)
      .def_readwrite("nan_mode", &Options::nan_mode)
      .def_readwrite("random_strength", &Options::random_strength)
      .def_readwrite("seed", &Options::seed)
      .def_readwrite("ordered", &Options::ordered)
      .def_readwrite("has_time", &Options::has_time)
      .def_readwrite("permutation_count", &Options::permutation_count)
      .def_readwrite("bagging_temperature", &Options::bagging_temperature)
      .def_readwrite("row_sampling", &Options::row_sampling)
      .def_readwrite("subsample", &Options::subsample)
      .def_readwrite("rsm", &Options::rsm)
      .def_readwrite("feature_weights", &Options::feature_weights)
      .def_readwrite("metric_period", &Options::metric_period)
      .def_readwrite("time_limit", &Options::time_limit)
      .def_readwrite("snapshot_interval", &Options::snapshot_interval)
      .def_readwrite("earlier_trees", &Options::earlier_trees)
      .def_readwrite("earlier_length", &Options::earlier_length)
      .def_readwrite("monotone_constraints", &Options::monotone_constraints)
      .def_readwrite("interaction_constraints", &Options::interaction_constraints)
      .def_readwrite("posterior_sampling", &Options::posterior_sampling)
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
      .def_readonly("leaf_estimation_iterations", &Plan::leaf_estimation_iterations)
      .def_readonly("rsm", &Plan::rsm)
      .def_readonly("subsample", &Plan::subsample)
      .def_readonly("used_ram_limit", &Plan::used_ram_limit);
}

}  // namespace tabbyboost

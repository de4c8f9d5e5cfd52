#include <string_view>

#include "bindings/bindings.h"
#include "data/unknown_values.h"
#include "model/edit.h"
#include "model/json_dump.h"
#include "model/model_file.h"
#include "predict/evaluator.h"

namespace tabbyboost {
namespace {

py::array_t<double> predict(const Evaluator& self, const Table& table, bool raw,
                            std::size_t threads, std::size_t first_tree,
                            const std::vector<std::size_t>& stage_ends,
                            const OptionalNumbers& baseline) {
  if (baseline && span_of(baseline).size() != table.rows * self.model().outputs()) {
    throw std::invalid_argument("baseline must have " + std::to_string(self.model().outputs()) +
                                " value(s) for each row with this model");
  }
  const Query query{raw, threads, Range{first_tree, stage_ends.at(stage_ends.size() - 1)},
                    stage_ends, span_of(baseline).data()};
  py::array_t<double> result({stage_ends.size(), table.rows, self.width(raw)});
  double* values = result.mutable_data();
  const WithoutGil release;
  self.predict(table, query, values);
  return result;
}

py::array_t<LeafIndex> find_leaves(const Evaluator& self, const Table& table, std::size_t threads,
                                   std::size_t first, std::size_t end) {
  py::array_t<LeafIndex> result({end - first, table.rows});
  LeafIndex* leaves = result.mutable_data();
  const WithoutGil release;
  ThreadPool::run(self.useful_threads(table.rows, {first, end}, threads), [&](ThreadPool& pool) {
    self.find_leaves(pool, table, {0, table.rows}, {first, end}, leaves);
  });
  return result;
}

int predict_cells(const void* evaluator, const Cell* cells, bool raw, double* result) noexcept {
  try {
    return static_cast<const Evaluator*>(evaluator)->predict_row(cells, raw, result);
  } catch (const std::exception&) {
    return kRowFailed;
  }
}

template <auto Field>
auto each_feature(const Evaluator& self) {
  py::list values;
  for (const Feature& feature : self.model().inputs()) values.append(feature.*Field);
  return py::tuple(values);
}

/// For each column that has one, a level that differs from another only as `fold_text` allows.
std::map<std::size_t, std::string_view> find_twin_levels(const Evaluator& self) {
  std::map<std::size_t, std::string_view> twins;
  const std::span inputs = self.model().inputs();
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    const Dictionary& levels = inputs[index].levels;
    for (CategoryId id = 1; id <= levels.size() && !twins.contains(index); ++id) {
      if (levels.find_loosely(levels.level(id)) != id) twins[index] = levels.level(id);
    }
  }
  return twins;
}

}  // namespace

std::unique_ptr<Evaluator> make_evaluator(Model model, Description about) {
  model.about = std::move(about);
  validate(model);
  return std::make_unique<Evaluator>(std::move(model));
}

void bind_model(py::module_& module) {
  module.attr("MAX_CLASSES") = kMaxOutputs;
  py::class_<UnknownValues>(module, "UnknownValues")
      .def_readonly("feature", &UnknownValues::feature)
      .def_readonly("count", &UnknownValues::count)
      .def_readonly("first_row", &UnknownValues::first_row)
      .def_readonly("first_level", &UnknownValues::first_level);
  py::class_<Evaluator>(module, "Evaluator")
      .def(py::init([](std::string_view file) {
        const WithoutGil release;
        return std::make_unique<Evaluator>(deserialize(file));
      }))
      .def_static("from_parts", make_evaluator)
      .def_property_readonly("parts", &Evaluator::model)
      .def("row_call",
           [](const Evaluator& self) {
             const RowFunction function = predict_cells;
             return std::pair(py::capsule(reinterpret_cast<const void*>(function)),
                              py::capsule(&self));
           })
      .def_property_readonly("prediction_width",
                             [](const Evaluator& self) { return self.width(false); })
      .def("to_bytes", [](const Evaluator& self) { return py::bytes(serialize(self.model())); })
      .def("dump_tables_and_trees",
           [](const Evaluator& self) { return py::bytes(dump_tables_and_trees(self.model())); })
      .def("predict", predict)
      .def("redescribe",
           [](const Evaluator& self, Description about) {
             return make_evaluator(self.model(), std::move(about));
           })
      .def("with_readings",
           [](const Evaluator& self, const std::vector<Reading>& readings, Description about) {
             Model model = self.model();
             for (std::size_t index = 0; index < readings.size(); ++index)
               model.features.at(index).reading = readings[index];
             return make_evaluator(std::move(model), std::move(about));
           })
      .def("find_leaves", find_leaves)
      .def(
          "find_unknown",
          [](const Evaluator& self, const Table& table, bool numeric, bool categorical) {
            return find_unknown_values(table, self.model().features, numeric, categorical);
          },
          py::call_guard<WithoutGil>())
      .def(
          "slice",
          [](const Evaluator& self, std::size_t first, std::size_t end, Description about) {
            return make_evaluator(slice_trees(self.model(), {first, end}), std::move(about));
          },
          py::call_guard<WithoutGil>())
      .def_static(
          "sum",
          [](const std::vector<std::pair<const Evaluator*, double>>& terms, Description about) {
            std::vector<const Model*> models;
            std::vector<double> weights;
            for (const auto& [evaluator, weight] : terms) {
              models.push_back(&evaluator->model());
              weights.push_back(weight);
            }
            return make_evaluator(sum_models(models, weights), std::move(about));
          },
          py::call_guard<WithoutGil>())
      .def_property_readonly("metadata",
                             [](const Evaluator& self) { return self.model().about.metadata; })
      .def_property_readonly("link", [](const Evaluator& self) { return self.model().link; })
      .def_property_readonly("tree_count",
                             [](const Evaluator& self) { return self.model().depths.size(); })
      .def_property_readonly("split_count",
                             [](const Evaluator& self) { return self.model().splits.size(); })
      .def_property_readonly("outputs",
                             [](const Evaluator& self) { return self.model().outputs(); })
      .def_property_readonly("feature_names", each_feature<&Feature::name>)
      .def_property_readonly("is_categorical", each_feature<&Feature::is_categorical>)
      .def_property_readonly("is_hashed", each_feature<&Feature::is_hashed>)
      .def("find_twin_levels", find_twin_levels)
      .def_property_readonly("readings", each_feature<&Feature::reading>)
      .def_property_readonly("is_ignored", each_feature<&Feature::is_ignored>);
}

}  // namespace tabbyboost

#include <optional>
#include <string>
#include <tuple>
#include <utility>

#include "bindings/bindings.h"
#include "categorical/target_encoder.h"

namespace tabbyboost {
namespace {

using Encoded = py::array_t<double, py::array::f_style>;
/// A feature's levels, whether they are numbers, and its statistics.
using ColumnState = std::tuple<std::vector<std::string>, bool, std::vector<double>>;
using State = std::pair<double, std::vector<ColumnState>>;

std::pair<TargetEncoder, Encoded> fit(const Table& input, const ContiguousArray<double>& targets,
                                      const std::optional<ContiguousArray<float>>& weights,
                                      std::optional<double> prior, double prior_weight,
                                      bool has_time, std::uint64_t seed) {
  Encoded encoded({input.rows, input.columns.size()});
  double* values = encoded.mutable_data();
  const Labels labels{span_of(targets), weights ? weights->data() : nullptr};
  TargetEncoder encoder;
  {
    const WithoutGil release;
    encoder = TargetEncoder::fit(input, labels, {prior, prior_weight, has_time, seed}, values);
  }
  return {std::move(encoder), encoded};
}

Encoded transform(const TargetEncoder& self, const Table& input) {
  Encoded encoded({input.rows, input.columns.size()});
  double* values = encoded.mutable_data();
  const WithoutGil release;
  self.transform(input, values);
  return encoded;
}

State to_state(const TargetEncoder& self) {
  State state{self.prior, {}};
  for (std::size_t index = 0; index < self.features.size(); ++index) {
    const Feature& feature = self.features[index];
    state.second.emplace_back(level_list(feature.levels).cast<std::vector<std::string>>(),
                              feature.levels_are_numbers, self.statistics[index]);
  }
  return state;
}

TargetEncoder from_state(const State& state) {
  TargetEncoder encoder;
  encoder.prior = state.first;
  for (const auto& [levels, levels_are_numbers, statistics] : state.second) {
    Feature& feature = encoder.features.emplace_back();
    feature.is_categorical = feature.had_missing = true;
    feature.levels_are_numbers = levels_are_numbers;
    for (const std::string& level : levels) feature.levels.insert(level);
    encoder.statistics.push_back(statistics);
  }
  return encoder;
}

}  // namespace

void bind_encoder(py::module_& module) {
  py::class_<TargetEncoder>(module, "TargetEncoder")
      .def_static("fit", fit, py::arg("table"), py::arg("targets"), py::arg("weights"),
                  py::arg("prior"), py::arg("prior_weight"), py::arg("has_time"), py::arg("seed"))
      .def("transform", transform, py::arg("table"))
      .def_readonly("prior", &TargetEncoder::prior)
      .def("to_state", to_state)
      .def_static("from_state", from_state);
}

}  // namespace tabbyboost

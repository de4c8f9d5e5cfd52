#include "data/feature.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace tabbyboost {

Feature derived_feature(std::string name, Derivation derivation) {
  Feature feature;
  feature.name = std::move(name);
  feature.derivation = std::move(derivation);
  return feature;
}

Feature without_values(const Feature& input) {
  Feature bare;
  bare.name = input.name;
  bare.is_categorical = input.is_categorical;
  bare.is_ignored = input.is_ignored;
  bare.is_hashed = input.is_hashed;
  bare.reading = input.reading;
  return bare;
}

std::span<const Feature> inputs_of(std::span<const Feature> features) {
  const auto is_input = [](const Feature& feature) { return !feature.is_derived(); };
  return {features.begin(), std::ranges::partition_point(features, is_input)};
}

std::size_t count_without_formulas(std::span<const Feature> features) {
  return static_cast<std::size_t>(std::ranges::find_if(features, &Feature::is_formula) -
                                  features.begin());
}

std::vector<FeatureIndex> sources_of(std::span<const Feature> features, FeatureIndex index) {
  return features[index].is_derived() ? features[index].derivation.inputs : std::vector{index};
}

void check_columns(const Table& table, std::span<const Feature> features) {
  if (table.columns.size() != features.size()) {
    throw std::invalid_argument("the table has " + std::to_string(table.columns.size()) +
                                " columns instead of " + std::to_string(features.size()));
  }
  for (std::size_t index = 0; index < features.size(); ++index) {
    const Column& column = table.columns[index];
    if ((column.is_coded() || column.is_text()) && !features[index].is_categorical &&
        !features[index].reading.is_scored() && features[index].is_read()) {
      throw std::invalid_argument("column '" + features[index].name + "' must be numeric");
    }
  }
}

}  // namespace tabbyboost

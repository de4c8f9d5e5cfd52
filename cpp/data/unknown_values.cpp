#include "data/unknown_values.h"

#include <array>
#include <cmath>

#include "data/categories.h"

namespace tabbyboost {
namespace {

UnknownValues survey(const Column& column, std::size_t row_count, const Feature& feature) {
  constexpr std::size_t kBlockRows = 1024;
  UnknownValues found;
  CategoryReader reader(column, feature);
  std::array<CategoryId, kBlockRows> ids;
  std::array<double, kBlockRows> numbers;
  for (std::size_t block = 0; block < ceil_div(row_count, kBlockRows); ++block) {
    const Range rows = nth_block(block, kBlockRows, row_count);
    if (feature.is_categorical) {
      reader.read({rows}, ids.data());
    } else {
      read_numbers(column, {rows}, 0, numbers.data());
    }
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const bool is_unknown =
          feature.is_categorical ? feature.is_unknown(ids[i]) : std::isnan(numbers[i]);
      if (is_unknown && found.count++ == 0) found.first_row = rows.begin + i;
    }
  }
  if (found.count > 0 && feature.is_categorical) {
    Feature alone;
    learn_categories(column, {{found.first_row, found.first_row + 1}}, alone, ids.data());
    if (ids[0] != kMissingCategory) found.first_level = alone.levels.level(ids[0]);
  }
  return found;
}

}  // namespace

std::vector<UnknownValues> find_unknown_values(const Table& table,
                                               std::span<const Feature> features, bool numeric,
                                               bool categorical) {
  features = inputs_of(features);
  check_columns(table, features);
  std::vector<UnknownValues> all;
  for (FeatureIndex index = 0; index < features.size(); ++index) {
    const Feature& feature = features[index];
    const bool is_wanted = feature.is_categorical ? categorical : numeric && !feature.had_missing;
    if (!is_wanted || !feature.is_read() || feature.reading.is_scored()) continue;
    UnknownValues found = survey(table.columns[index], table.rows, feature);
    found.feature = index;
    if (found.count > 0) all.push_back(std::move(found));
  }
  return all;
}

std::vector<UnknownValues> find_missing(const Table& table,
                                        const std::vector<FeatureIndex>& columns) {
  std::vector<Feature> features(table.columns.size());
  for (Feature& feature : features) feature.is_categorical = true;
  for (const FeatureIndex index : columns) features.at(index).is_categorical = false;
  return find_unknown_values(table, features, true, false);
}

}  // namespace tabbyboost

#include "data/feature.h"

#include <stdexcept>

namespace tabbyboost {

void check_columns(const Table& table, std::span<const Feature> features) {
  if (table.columns.size() != features.size()) {
    throw std::invalid_argument("the table has " + std::to_string(table.columns.size()) +
                                " columns instead of " + std::to_string(features.size()));
  }
  for (std::size_t index = 0; index < features.size(); ++index) {
    const Column& column = table.columns[index];
    if ((column.is_coded() || column.is_text()) && !features[index].is_categorical) {
      throw std::invalid_argument("column '" + features[index].name + "' must be numeric");
    }
  }
}

}  // namespace tabbyboost

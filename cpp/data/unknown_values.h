// Values that training never met: new categories, and missing values in columns that had none.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "data/column.h"
#include "data/feature.h"

namespace tabbyboost {

struct UnknownValues {
  FeatureIndex feature = 0;
  std::size_t count = 0;
  std::size_t first_row = 0;
  std::optional<std::string> first_level = {};  ///< Nothing for a missing value.
};

/// One entry for each feature, of the kinds asked for, that has such values in the table.
std::vector<UnknownValues> find_unknown_values(const Table& table,
                                               std::span<const Feature> features, bool numeric,
                                               bool categorical);

/// The same for the missing values in these numeric columns, whatever any model knows.
std::vector<UnknownValues> find_missing(const Table& table,
                                        const std::vector<FeatureIndex>& columns);

}  // namespace tabbyboost

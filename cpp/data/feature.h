// What training learns about a column, and prediction needs in order to read it the same way.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "data/column.h"
#include "data/dictionary.h"

namespace tabbyboost {

using FeatureIndex = std::uint32_t;

inline constexpr std::size_t kMaxFeatures = 1'000'000;
inline constexpr std::size_t kMaxLevelBytes = 1'000'000;

struct Feature {
  std::string name;
  bool is_categorical = false;
  bool is_ignored = false;   ///< Then the column is never read.
  bool had_missing = false;  ///< In training.
  double origin = 0;         ///< Numeric: subtracted from each value before it meets a border.
  Dictionary levels = {};
  bool levels_are_numbers = false;  ///< Then text that spells a number is read as that number.

  /// The id that a missing value gets. If training met none, but met a level such as "" or "nan",
  /// it is that level's id, since that is how a missing value looks once it is written as text.
  CategoryId missing_id() const {
    const CategoryId id = had_missing ? kMissingCategory : levels.find_value("");
    return id == levels.unseen() ? kMissingCategory : id;
  }
  bool is_unknown(CategoryId id) const {
    return id == levels.unseen() || (id == kMissingCategory && !had_missing);
  }
};

/// Throws std::invalid_argument unless the table's columns can be read as these features.
void check_columns(const Table& table, std::span<const Feature> features);

}  // namespace tabbyboost

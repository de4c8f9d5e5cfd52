// Category identity: from a column of any type to the ids of a feature's dictionary.
// A level is its text, and a number's text is its plain spelling.
#pragma once

#include <string_view>
#include <vector>

#include "data/column.h"
#include "data/feature.h"
#include "data/spelling.h"
#include "support/key_index.h"

namespace tabbyboost {

/// The id of a level that arrives as text, where the feature may have been learned from numbers.
CategoryId find_level(const Feature& feature, std::string_view text);

/// The same for a value of any kind.
CategoryId find_category(const Feature& feature, Cell cell);

/// Writes the ids of `rows`, adding new levels to the feature in order of first appearance. That
/// order does not depend on how the caller's container happens to number them. If the feature
/// already has `levels_are_numbers`, text is read as numbers where it spells them.
void learn_categories(const Column& column, RowSelection rows, Feature& feature, CategoryId* ids);

/// The ids of the values met so far, so that each one's text is looked up once.
struct CategoryMemo {
  KeyIndex numbers;
  std::vector<CategoryId> by_number;
  const Column* levels = nullptr;  ///< Those that `by_code` is for.
  std::vector<CategoryId> by_code;
};

/// Reads a column as the ids of a finished dictionary. One thread uses one reader.
class CategoryReader {
 public:
  CategoryReader(const Column& column, const Feature& feature)
      : column_(&column), feature_(&feature), missing_id_(feature.missing_id()) {}

  void read(RowSelection rows, CategoryId* ids);

 private:
  const Column* column_;
  const Feature* feature_;
  CategoryId missing_id_;
  CategoryMemo memo_;
};

}  // namespace tabbyboost

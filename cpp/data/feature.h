// What training learns about a column, and prediction needs in order to read it the same way.
#pragma once

#include <cstdint>
#include <string>

#include "data/dictionary.h"

namespace tabbyboost {

using FeatureIndex = std::uint32_t;

struct Feature {
  std::string name;
  bool is_categorical = false;
  double origin = 0;  ///< Numeric: subtracted from each value before it meets a border.
  Dictionary levels;
  bool levels_are_numbers = false;  ///< Then text that spells a number is read as that number.
};

}  // namespace tabbyboost

// Numbers as people and spreadsheets write them. docs/input.md lists the spellings.
#pragma once

#include <optional>
#include <string_view>

#include "data/parse_number.h"

namespace tabbyboost {

/// A number, and how it was written.
struct Amount {
  ParsedNumber value;
  std::string_view unit = {};  ///< Its currency sign or "%", as a part of the text; or nothing.
  bool unit_leads = false;     ///< Whether that comes before the digits.
  bool has_decimal_mark = false;
  /// Whether a comma or a point, whichever is not the decimal mark, separates thousands.
  bool has_thousands_mark = false;
  bool has_leading_zero = false;  ///< As the codes 007 and 01.2 have.
  bool is_plain = false;          ///< Whether `parse_number` reads the same value from the text.
};

/// The amount that the UTF-8 text spells with this `decimal_mark`, which is '.' or ','. There is
/// none if it spells no number, or is blank or "nan". A percentage is read as its hundredth.
std::optional<Amount> parse_amount(std::string_view text, char decimal_mark);

}  // namespace tabbyboost

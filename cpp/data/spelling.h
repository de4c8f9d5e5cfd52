// The plain spelling of a value, by which equal values are one category.
//
// A number's is its shortest exact text, with no fraction if it is whole, so 4, 4.0 and "4" agree.
#pragma once

#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

#include "data/cell.h"
#include "data/parse_number.h"

namespace tabbyboost {

/// What a missing value becomes when a column is turned into text.
inline constexpr std::array<std::string_view, 5> kMissingSpellings = {"", "nan", "NaN", "None",
                                                                      "<NA>"};
inline constexpr std::array<std::string_view, 6> kBooleanSpellings = {"True",  "true",  "TRUE",
                                                                      "False", "false", "FALSE"};

template <class Number>
std::string spell(Number number) {
  std::array<char, std::numeric_limits<double>::max_exponent10 + 8> text;
  char* const last = text.data() + text.size();
  if constexpr (std::is_floating_point_v<Number>) {
    if (number == 0) return "0";
    if (std::trunc(number) == number) {
      return {text.data(),
              std::to_chars(text.data(), last, number, std::chars_format::fixed, 0).ptr};
    }
  }
  return {text.data(), std::to_chars(text.data(), last, number).ptr};
}

/// The spelling of a number, or of a time's nanoseconds.
std::string spell(Cell cell);

Cell cell_of(ParsedNumber number);

/// The start of some text in quotes, as valid UTF-8, for a message.
std::string quote(std::string_view text);

bool spells_boolean(std::string_view text);

/// The plain spelling of a number, a boolean (as 0 or 1) or a missing value (as empty text).
/// Nothing if `text` spells none of those, or is already a plain number.
std::optional<std::string> respell(std::string_view text);

}  // namespace tabbyboost

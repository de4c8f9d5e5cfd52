// Numbers from text. Python and the C library both come here, so they read a cell alike.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <variant>

namespace tabbyboost {

/// A whole number is exact if it fits in 64 bits, and unsigned only if it is too large for int64.
using ParsedNumber = std::variant<std::int64_t, std::uint64_t, double>;

inline double to_double(ParsedNumber number) {
  return std::visit([](auto value) { return static_cast<double>(value); }, number);
}

/// The number that the UTF-8 text spells, in any locale, or nothing if it spells none.
///
/// After an optional sign comes a whole number, a decimal with an optional exponent, or nan, inf or
/// infinity in any case. A decimal beyond the range of doubles becomes infinity or 0. Whitespace
/// may surround it, and blank text is NaN. As in Python, spaces and digits may be any of Unicode's.
/// Underscores, hexadecimal and "nan(...)" are refused.
std::optional<ParsedNumber> parse_number(std::string_view text);

/// What a cell of a numeric column means: the same, or true or false in any case, as 1 or 0.
std::optional<ParsedNumber> parse_numeric_cell(std::string_view text);

/// For settings and for the spelling of levels: the same as `parse_number`, but only for a finite
/// number in ASCII.
std::optional<double> parse_finite(std::string_view text);

}  // namespace tabbyboost

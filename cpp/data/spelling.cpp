#include "data/spelling.h"

#include <algorithm>

#include "data/parse_number.h"

namespace tabbyboost {

bool spells_boolean(std::string_view text) {
  return std::ranges::find(kBooleanSpellings, text) != kBooleanSpellings.end();
}

std::optional<std::string> respell(std::string_view text) {
  if (std::ranges::find(kMissingSpellings, text) != kMissingSpellings.end()) return "";
  if (spells_boolean(text)) return text.size() == 4 ? "1" : "0";
  const auto is_digit = [](char letter) { return letter >= '0' && letter <= '9'; };
  if (text[0] != '0' && std::ranges::all_of(text, is_digit)) return {};
  if (text.find_first_not_of("0123456789+-.eE \t") != text.npos) return {};
  const std::optional<ParsedNumber> number = parse_number(text);
  if (!number || !std::isfinite(to_double(*number))) return {};
  const auto* whole = std::get_if<std::int64_t>(&*number);
  std::string plain = whole != nullptr ? spell(*whole) : spell(to_double(*number));
  if (plain == text) return {};
  return plain;
}

}  // namespace tabbyboost

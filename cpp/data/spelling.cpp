#include "data/spelling.h"

#include <algorithm>

#include "data/unicode.h"

namespace tabbyboost {

std::string spell(Cell cell) {
  if (cell.kind == CellKind::kNumber) return spell(cell.number);
  if (cell.kind == CellKind::kInteger) return spell(cell.integer);
  std::string digits;
  for (WideInteger rest = cell.whole(); digits.empty() || rest != 0; rest /= 10)
    digits += static_cast<char>('0' + std::abs(static_cast<int>(rest % 10)));
  if (cell.whole() < 0) digits += '-';
  return {digits.rbegin(), digits.rend()};
}

Cell cell_of(ParsedNumber number) {
  if (const auto* integer = std::get_if<std::int64_t>(&number)) return integer_cell(*integer);
  if (const auto* integer = std::get_if<std::uint64_t>(&number)) return unsigned_cell(*integer);
  return number_cell(to_double(number));
}

std::string quote(std::string_view text) {
  constexpr std::size_t kMostBytes = 60;
  std::string quoted = "'";
  while (!text.empty() && quoted.size() <= kMostBytes) {
    const std::string_view before = text;
    const bool is_shown = take_character(text).value_or(0) >= ' ';
    quoted += is_shown ? before.substr(0, before.size() - text.size()) : "?";
  }
  return quoted + (text.empty() ? "'" : "...'");
}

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

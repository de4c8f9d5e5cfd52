// An amount is rewritten in its plain spelling, and `parse_number` reads that, so that the two give
// the same bits.
#include "data/parse_amount.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>

#include "data/unicode.h"

namespace tabbyboost {
namespace {

/// The currency symbols of Unicode 14, apart from their own block.
constexpr std::u32string_view kCurrencySigns =
    U"$¢£¤¥\u058f\u060b\u07fe\u07ff\u09f2\u09f3\u09fb\u0af1\u0bf9\u0e3f\u17db\ua838\ufdfc\ufe69"
    U"\uff04\uffe0\uffe1\uffe5\uffe6\U00011fdd\U00011fde\U00011fdf\U00011fe0\U0001e2ff\U0001ecb0";
/// A name comes before any that is the start of it.
constexpr std::string_view kCurrencyNames[] = {
    "USD", "EUR", "GBP", "CHF", "JPY", "CNY", "INR", "CAD", "AUD", "NZD", "HKD", "SGD",
    "SEK", "NOK", "DKK", "PLN", "CZK", "HUF", "RUB", "TRY", "BRL", "MXN", "ZAR", "KRW",
    "US$", "R$",  "A$",  "AU$", "C$",  "CA$", "NZ$", "HK$", "S$",  "MX$", "NT$", "kr.",
    "kr",  "zł",  "Kč",  "Fr.", "Ft",  "Rs.", "Rs",  "円",  "元"};

bool starts_with_digit(std::string_view text) { return !text.empty() && is_digit(text.front()); }

bool take_prefix(std::string_view& text, std::string_view start) {
  if (!text.starts_with(start)) return false;
  text.remove_prefix(start.size());
  return true;
}

bool take_minus(std::string_view& text) {
  return take_prefix(text, "-") || take_prefix(text, "\u2212");
}

/// Takes a currency or a percent sign and returns it, or takes nothing.
std::string_view take_unit(std::string_view& text) {
  if (text.empty()) return {};
  const std::string_view start = text;
  std::string_view rest = text;
  const char32_t first = take_character(rest).value_or(0);
  if (first == '%' || (first >= 0x20a0 && first <= 0x20c0) ||
      kCurrencySigns.find(first) != kCurrencySigns.npos) {
    text = rest;
  } else if (first >= 'A') {
    for (const std::string_view name : kCurrencyNames) {
      if (name.front() == text.front() && take_prefix(text, name)) break;
    }
  }
  return start.substr(0, start.size() - text.size());
}

/// What stands around the digits.
struct Affixes {
  std::string_view unit;
  char sign = 0;  ///< '+', '-', '(' until the bracket is closed and then ')', or 0.

  /// Takes a sign and a unit, in either order, as far as there has been none yet.
  void take_from(std::string_view& text, bool is_before) {
    for (; !text.empty() && !is_digit(text.front()); text = trim(text)) {
      if (!sign && take_minus(text)) {
        sign = '-';
      } else if (!sign && is_before && take_prefix(text, "+")) {
        sign = '+';
      } else if (!sign && is_before && take_prefix(text, "(")) {
        sign = '(';
      } else if (sign == '(' && !is_before && take_prefix(text, ")")) {
        sign = ')';
      } else {
        if (!unit.empty()) return;
        unit = take_unit(text);
        if (unit.empty()) return;
      }
    }
  }
};

/// Takes a separator of thousands that a digit follows, and returns its kind; or returns 0.
char take_separator(std::string_view& text, char decimal_mark) {
  if (text.empty() || text.front() == decimal_mark) return 0;
  std::string_view rest = text;
  const char32_t character = take_character(rest).value_or(0);
  if (!starts_with_digit(rest)) return 0;
  char kind = 0;
  if (character == ',' || character == '.') kind = text.front();
  if (character == '\'' || character == 0x2019) kind = '\'';
  if (character == ' ' || character == 0xa0 || (character >= 0x2000 && character <= 0x200a) ||
      character == 0x202f || character == 0x205f || character == 0x3000)
    kind = ' ';
  if (kind) text = rest;
  return kind;
}

/// Moves digits from `text` to `end`, and counts them.
std::size_t move_digits(std::string_view& text, char*& end) {
  std::size_t count = 0;
  for (; starts_with_digit(text); text.remove_prefix(1), ++count) *end++ = text.front();
  return count;
}

/// Moves the digits before the decimal mark, and tells whether they are grouped correctly.
bool move_whole_part(std::string_view& text, char decimal_mark, char*& end, Amount& amount) {
  const bool starts_with_zero = text.starts_with('0');
  std::size_t size = move_digits(text, end);
  amount.has_leading_zero = starts_with_zero && size > 1;
  const char kind = size > 0 ? take_separator(text, decimal_mark) : '\0';
  if (!kind) return true;
  amount.has_thousands_mark = kind == ',' || kind == '.';
  bool is_in_threes = size <= 3;
  bool is_indian = size <= 2 && kind == ',';  // 1.23.456 is a version, and 12 34 567 a telephone.
  size = move_digits(text, end);
  while (const char next = take_separator(text, decimal_mark)) {
    if (next != kind) return false;
    is_in_threes &= size == 3;
    is_indian &= size == 2;
    size = move_digits(text, end);
  }
  return !starts_with_zero && size == 3 && (is_in_threes || is_indian);
}

/// Moves an exponent if there is one. The E of 5EUR is none.
void move_exponent(std::string_view& text, char*& end) {
  std::string_view rest = text;
  if (!take_prefix(rest, "e") && !take_prefix(rest, "E")) return;
  const bool is_negative = !take_prefix(rest, "+") && take_minus(rest);
  if (!starts_with_digit(rest)) return;
  *end++ = 'e';
  if (is_negative) *end++ = '-';
  move_digits(rest, end);
  text = rest;
}

/// What has no ASCII digits: the zero of accounts, infinity, or a number in another script.
std::optional<Amount> read_without_digits(std::string_view text, const Affixes& affixes,
                                          char decimal_mark, Amount amount) {
  if (!affixes.unit.empty()) {
    if (!text.empty() || affixes.sign != '-') return {};
    amount.value = std::int64_t{0};
    return amount;
  }
  amount.has_decimal_mark = text.find('.') != text.npos;
  if (text.empty() || text.front() == '-' || text.front() == '+' || affixes.sign == '(') return {};
  if (amount.has_decimal_mark && decimal_mark != '.') return {};
  std::optional<ParsedNumber> value = parse_number(text);
  if (!value || std::isnan(to_double(*value))) return {};
  if (affixes.sign == '-') value = parse_number(std::string("-").append(text));
  if (!value) return {};
  amount.value = *value;
  return amount;
}

std::optional<Amount> read_amount(std::string_view padded, char decimal_mark) {
  std::string_view text = trim(padded);
  Amount amount;
  Affixes affixes;
  affixes.take_from(text, true);
  if (affixes.unit == "%") return {};
  amount.unit = affixes.unit;
  // The dash of "- €" stands for the digits.
  amount.unit_leads =
      !amount.unit.empty() && !(text.empty() && trim(padded).ends_with(amount.unit));
  if (!starts_with_digit(text.substr(text.starts_with(decimal_mark) ? 1 : 0)))
    return read_without_digits(text, affixes, decimal_mark, amount);

  // The digits follow room for a sign, and for the zeros that make 5% into .05.
  constexpr std::size_t kRoom = 3;
  char usual[64];
  std::string long_text(text.size() + kRoom < sizeof usual ? 0 : text.size() + kRoom + 1, '\0');
  char* start = (long_text.empty() ? usual : long_text.data()) + kRoom;
  char* end = start;
  if (!move_whole_part(text, decimal_mark, end, amount)) return {};
  char* const point = end;
  amount.has_decimal_mark = take_prefix(text, {&decimal_mark, 1});
  if (amount.has_decimal_mark) {
    *end++ = '.';
    if (move_digits(text, end) == 0) take_prefix(text, "-");  // The price 5,- is not negative.
  }
  move_exponent(text, end);
  if (!text.empty()) text = trim(text);
  affixes.take_from(text, false);
  if (!text.empty() || affixes.sign == '(') return {};

  amount.unit = affixes.unit;
  if (amount.unit == "%") {
    if (!amount.has_decimal_mark) {
      std::copy_backward(point, end, end + 1);
      *point = '.';
      ++end;
    }
    *--start = '0';
    *--start = '0';
    std::rotate(point - 2, point, point + 1);
  }
  if (affixes.sign == '-' || affixes.sign == ')') *--start = '-';
  const std::optional<ParsedNumber> value = parse_number({start, end});
  if (!value) return {};
  amount.value = *value;
  amount.is_plain = std::string_view(start, end) == padded;  // This spares reading it twice.
  return amount;
}

}  // namespace

std::optional<Amount> parse_amount(std::string_view text, char decimal_mark) {
  std::optional<Amount> amount = read_amount(text, decimal_mark);
  if (amount && !amount->is_plain && amount->unit.empty())
    amount->is_plain = parse_number(text) == amount->value;
  return amount;
}

}  // namespace tabbyboost

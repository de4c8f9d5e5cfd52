#include "data/parse_number.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <string>

#include "data/unicode.h"

namespace tabbyboost {
namespace {

constexpr std::string_view kAsciiSpaces = " \t\n\v\f\r\x1c\x1d\x1e\x1f";
constexpr char32_t kOtherSpaces[] = {0x85,   0xa0,   0x1680, 0x2000, 0x2001, 0x2002, 0x2003,
                                     0x2004, 0x2005, 0x2006, 0x2007, 0x2008, 0x2009, 0x200a,
                                     0x2028, 0x2029, 0x202f, 0x205f, 0x3000};
/// The zero of each other run of ten decimal digits in Unicode 14.
constexpr char32_t kOtherZeros[] = {
    0x660,   0x6f0,   0x7c0,   0x966,   0x9e6,   0xa66,   0xae6,   0xb66,   0xbe6,   0xc66,
    0xce6,   0xd66,   0xde6,   0xe50,   0xed0,   0xf20,   0x1040,  0x1090,  0x17e0,  0x1810,
    0x1946,  0x19d0,  0x1a80,  0x1a90,  0x1b50,  0x1bb0,  0x1c40,  0x1c50,  0xa620,  0xa8d0,
    0xa900,  0xa9d0,  0xa9f0,  0xaa50,  0xabf0,  0xff10,  0x104a0, 0x10d30, 0x11066, 0x110f0,
    0x11136, 0x111d0, 0x112f0, 0x11450, 0x114d0, 0x11650, 0x116c0, 0x11730, 0x118e0, 0x11950,
    0x11c50, 0x11d50, 0x11da0, 0x16a60, 0x16ac0, 0x16b50, 0x1d7ce, 0x1d7d8, 0x1d7e2, 0x1d7ec,
    0x1d7f6, 0x1e140, 0x1e2f0, 0x1e950, 0x1fbf0};
constexpr double kNotANumber = std::numeric_limits<double>::quiet_NaN();

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text,
                             [](char byte) { return static_cast<std::uint8_t>(byte) < 0x80; });
}

/// Replaces Unicode's other spaces and digits by ASCII's. Any other such character gives nothing.
std::optional<std::string> to_ascii(std::string_view text) {
  std::string ascii;
  while (!text.empty()) {
    const std::optional<char32_t> taken = take_character(text);
    if (!taken) return {};
    const char32_t character = *taken;
    if (character < 0x80) {
      ascii += static_cast<char>(character);
    } else if (std::ranges::binary_search(kOtherSpaces, character)) {
      ascii += ' ';
    } else {
      const char32_t* next_zero = std::ranges::upper_bound(kOtherZeros, character);
      if (next_zero == std::begin(kOtherZeros) || character - next_zero[-1] > 9) return {};
      ascii += static_cast<char>('0' + (character - next_zero[-1]));
    }
  }
  return ascii;
}

/// `word` is in lower case, and `text` may be in any.
bool spells_word(std::string_view text, std::string_view word) {
  return std::ranges::equal(text, word,
                            [](char letter, char wanted) { return (letter | 0x20) == wanted; });
}

/// Takes a sign, if there is one, and tells whether it is a minus.
bool take_sign(std::string_view& text) {
  const bool is_negative = text.starts_with('-');
  if (is_negative || text.starts_with('+')) text.remove_prefix(1);
  return is_negative;
}

std::string_view take_digits(std::string_view& text) {
  std::size_t count = 0;
  while (count < text.size() && text[count] >= '0' && text[count] <= '9') ++count;
  const std::string_view digits = text.substr(0, count);
  text.remove_prefix(count);
  return digits;
}

/// Nothing if there are no digits, or if they do not fit in 64 bits.
std::optional<std::uint64_t> read_digits(std::string_view digits) {
  std::uint64_t value = 0;
  const auto result = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  return result.ec == std::errc{} ? std::optional(value) : std::nullopt;
}

/// Doubles hold whole numbers up to 2^53 and powers of ten up to 10^22 exactly, so one product or
/// quotient of those is rounded correctly (Clinger, 1990). Other decimals give nothing.
std::optional<double> read_short_decimal(std::string_view whole, std::string_view fraction,
                                         std::int64_t exponent) {
  static constexpr double kPowers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                       1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                       1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
  if (std::abs(exponent) >= std::ssize(kPowers)) return {};
  std::int64_t digits = 0;
  for (const std::string_view part : {whole, fraction}) {
    for (const char digit : part) {
      digits = digits * 10 + (digit - '0');
      if (digits > std::int64_t{1} << 53) return {};
    }
  }
  const auto size = static_cast<double>(digits);
  return exponent < 0 ? size / kPowers[-exponent] : size * kPowers[exponent];
}

/// The decimal that starts with the digits `whole`, and goes on with `rest`.
std::optional<double> read_decimal(std::string_view whole, std::string_view rest) {
  std::string_view fraction;
  if (rest.starts_with('.')) {
    rest.remove_prefix(1);
    fraction = take_digits(rest);
  }
  std::int64_t exponent = 0;
  if (rest.starts_with('e') || rest.starts_with('E')) {
    rest.remove_prefix(1);
    const bool is_negative = take_sign(rest);
    const std::string_view digits = take_digits(rest);
    if (digits.empty()) return {};
    constexpr std::uint64_t kHugeExponent = 1'000'000'000;  // Any larger one means the same.
    exponent = static_cast<std::int64_t>(
        std::min(read_digits(digits).value_or(kHugeExponent), kHugeExponent));
    if (is_negative) exponent = -exponent;
  }
  if (!rest.empty() || (whole.empty() && fraction.empty())) return {};
  exponent -= std::ssize(fraction);
  if (const auto size = read_short_decimal(whole, fraction, exponent)) return size;

  // strtod rounds correctly, but expects the locale's decimal point, so the point is moved into the
  // exponent. from_chars would need no such care, but libc++ has long lacked it for doubles.
  std::string plain(whole);
  plain.append(fraction).append("e").append(std::to_string(exponent));
  return std::strtod(plain.c_str(), nullptr);
}

std::optional<ParsedNumber> parse_text(std::string_view text, bool takes_booleans) {
  if (!is_ascii(text)) {
    const std::optional<std::string> ascii = to_ascii(text);
    return ascii ? parse_text(*ascii, takes_booleans) : std::nullopt;
  }
  const std::size_t first = text.find_first_not_of(kAsciiSpaces);
  if (first == text.npos) return kNotANumber;
  text = text.substr(first, text.find_last_not_of(kAsciiSpaces) + 1 - first);
  if (takes_booleans && spells_word(text, "true")) return std::int64_t{1};
  if (takes_booleans && spells_word(text, "false")) return std::int64_t{0};

  const bool is_negative = take_sign(text);
  if (spells_word(text, "nan")) return kNotANumber;
  if (spells_word(text, "inf") || spells_word(text, "infinity"))
    return is_negative ? -HUGE_VAL : HUGE_VAL;
  const std::string_view whole = take_digits(text);
  if (const auto size = text.empty() ? read_digits(whole) : std::nullopt) {
    constexpr std::uint64_t kSignBit = std::uint64_t{1} << 63;
    if (!is_negative && *size >= kSignBit) return *size;
    if (*size <= kSignBit) return static_cast<std::int64_t>(is_negative ? 0 - *size : *size);
  }
  const std::optional<double> size = read_decimal(whole, text);
  if (!size) return {};
  return is_negative ? -*size : *size;
}

}  // namespace

std::optional<ParsedNumber> parse_number(std::string_view text) { return parse_text(text, false); }

std::optional<ParsedNumber> parse_numeric_cell(std::string_view text) {
  return parse_text(text, true);
}

std::optional<double> parse_finite(std::string_view text) {
  const std::optional<ParsedNumber> number = is_ascii(text) ? parse_number(text) : std::nullopt;
  if (!number || !std::isfinite(to_double(*number))) return {};
  return to_double(*number);
}

}  // namespace tabbyboost

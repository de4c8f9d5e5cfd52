// Which texts are numbers, and exactly which numbers they are.
#include <bit>
#include <cmath>
#include <limits>
#include <string>

#include "check.h"
#include "data/parse_number.h"
#include "data/spelling.h"
#include "support/random.h"

using namespace tabbyboost;
using namespace std::string_view_literals;

namespace {

bool reads(std::string_view text, ParsedNumber number) {
  return parse_number(text) == number && parse_numeric_cell(text) == number;
}

void whole_numbers_are_exact() {
  for (const char* text :
       {"12", "+12", "0012", " \t12\r\n", "\u00a012\u3000", "\uff11\uff12", "\u0661\u0662"})
    CHECK(reads(text, std::int64_t{12}));
  CHECK(reads("-0", std::int64_t{0}));
  CHECK(reads("9223372036854775807", std::numeric_limits<std::int64_t>::max()));
  CHECK(reads("-9223372036854775808", std::numeric_limits<std::int64_t>::min()));
  CHECK(reads("9223372036854775808", std::uint64_t{1} << 63));
  CHECK(reads("18446744073709551615", std::numeric_limits<std::uint64_t>::max()));
  CHECK(reads("18446744073709551616", 0x1p64));
  CHECK(reads("-9223372036854775809", -0x1p63));
}

void decimals_are_rounded_correctly() {
  for (const char* text : {"0.5", ".5", "+5e-1", "5.E-1", "0.005e+2"}) CHECK(reads(text, 0.5));
  CHECK(reads("12.", 12.0));
  CHECK(reads("9007199254740993.0000000000000000000001", 0x1p53 + 2));
  CHECK(reads("5e-324", std::numeric_limits<double>::denorm_min()));
  for (const char* text : {"1e-999", "0e999", "1e-99999999999999999999999"})
    CHECK(reads(text, 0.0));
  for (const char* text : {"1e999", "1e99999999999999999999999", "inf", "+INF", "Infinity"})
    CHECK(reads(text, HUGE_VAL));
  for (const char* text : {"-1e999", "-inf", " -iNfInItY "}) CHECK(reads(text, -HUGE_VAL));
  CHECK(std::signbit(parse_finite("-0.0").value_or(0)));

  Random random(1);
  for (int trial = 0; trial < 10000; ++trial) {
    const auto number = std::bit_cast<double>(random.next());
    CHECK(!std::isfinite(number) || parse_finite(spell(number)) == number);
  }
}

void missing_values_are_nan() {
  for (const char* text : {"", " \t", "\u00a0", "nan", "-nan", "+NaN", " NAN "}) {
    CHECK(std::isnan(to_double(parse_number(text).value_or(0.0))));
    CHECK(!parse_finite(text));
  }
}

void only_cells_take_booleans() {
  for (const char* text : {"true", "TRUE", " tRue "})
    CHECK(!parse_number(text) && parse_numeric_cell(text) == ParsedNumber(std::int64_t{1}));
  CHECK(!parse_number("False") && parse_numeric_cell("False") == ParsedNumber(std::int64_t{0}));
}

void other_text_is_refused() {
  for (const char* text : {"1_000",    "0x10",   "nan(1)",  "n a n", "t+rue", "-true",    "inf+",
                           "infinit",  "+",      ".",       "e5",    "1e",    "1e+",      "1e1.5",
                           "1.2.3",    "--1",    "- 1",     "1 2",   "1,5",   "1f",       "None",
                           "1\u00a02", "\u00b2", "\u22121", "1\xc2", "\xa0",  "\xc0\xb1", "\xff"})
    CHECK(!parse_number(text) && !parse_numeric_cell(text) && !parse_finite(text));
  CHECK(!parse_number("1\0"sv));
  CHECK(!parse_finite("inf") && !parse_finite("1e999") && !parse_finite("\u00a01"));
}

}  // namespace

int main() {
  whole_numbers_are_exact();
  decimals_are_rounded_correctly();
  missing_values_are_nan();
  only_cells_take_booleans();
  other_text_is_refused();
}

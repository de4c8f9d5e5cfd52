// Which texts are amounts, exactly which numbers they are, and how they were written.
#include <cmath>
#include <cstdlib>
#include <string>
#include <vector>

#include "check.h"
#include "data/parse_amount.h"
#include "support/random.h"

using namespace tabbyboost;

namespace {

Amount read(std::string_view text, char decimal_mark = '.') {
  return parse_amount(text, decimal_mark).value_or(Amount{std::nan("")});
}

bool reads(std::string_view text, ParsedNumber number, char decimal_mark = '.') {
  return read(text, decimal_mark).value == number;
}

void thousands_are_separated() {
  for (const char* text : {"1234567", "1,234,567", "12,34,567", "1 234 567", "1'234'567",
                           "1’234’567", "1\u00a0234\u202f567", " +1,234,567\t"})
    CHECK(reads(text, std::int64_t{1234567}));
  CHECK(reads("1.234", std::int64_t{1234}, ',') && reads("1,234", 1.234, ','));
  CHECK(reads("1.234,5", 1234.5, ',') && reads(",5", 0.5, ','));
  CHECK(reads("9,007,199,254,740,993", std::int64_t{9007199254740993}));
  CHECK(reads("9,223,372,036,854,775,808", std::uint64_t{1} << 63));
}

void signs_and_currencies_come_in_any_order() {
  for (const char* text : {"-5", "\u22125", "5-", "(5)", "($5)", "$(5)", "$ (5)", "-$5", "$-5",
                           "(5 €)", "(5) €", "-5€", "5- EUR", "5 kr-", "USD -5", "-5EUR"})
    CHECK(reads(text, std::int64_t{-5}));
  for (const std::string unit : {"$", "€", "£", "¥", "₹", "₩", "₽", "฿", "R$", "US$", "kr", "zł",
                                 "Kč", "Fr.", "EUR", "CHF"}) {
    for (const std::string gap : {"", " ", "\u00a0"}) {
      const std::string before = std::string(unit).append(gap).append("1,234.5");
      const std::string after = std::string("1,234.5").append(gap).append(unit);
      CHECK(reads(before, 1234.5) && read(before).unit == unit && read(before).unit_leads);
      CHECK(reads(after, 1234.5) && read(after).unit == unit && !read(after).unit_leads);
    }
  }
  CHECK(reads(" $ -  ", std::int64_t{0}) && read("$ -").unit_leads);
  CHECK(reads("- €", std::int64_t{0}) && !read("- €").unit_leads);
  CHECK(reads("Fr. 5.-", 5.0) && reads("5,- €", 5.0, ','));
}

void percentages_and_exponents_are_exact() {
  CHECK(reads("12.3%", 0.123) && reads("12,3 %", 0.123, ',') && reads(".7%", 0.007));
  CHECK(reads("5%", 0.05) && reads("(5%)", -0.05) && reads("1,200%", 12.0) && reads("5e1%", 0.5));
  CHECK(reads("1.5e3", 1500.0) && reads("1,5E+03", 1500.0, ',') && reads("15E-1 EUR", 1.5));
  CHECK(reads("inf", HUGE_VAL) && reads("\u2212Infinity", -HUGE_VAL, ','));
  for (std::size_t zeros = 50; zeros < 70; ++zeros)
    CHECK(reads("-" + std::string(zeros, '0') + "5%", -0.05));
}

void the_spelling_is_described() {
  for (const char* text : {"12", "-1.5", " +1E+3 ", "007", "-inf", "-\uff11\uff12"})
    CHECK(read(text).is_plain && parse_number(text) == read(text).value);
  for (const char* text : {"1,000", "$1", "0%", "(1)", "1-", "\u22121"})
    CHECK(!read(text).is_plain);
  CHECK(read("12", ',').is_plain && !read("1.000", ',').is_plain && !read("1,5", ',').is_plain);
  CHECK(read("1.5").has_decimal_mark && !read("1,500").has_decimal_mark);
  CHECK(read("1,500").has_thousands_mark && !read("1 500").has_thousands_mark);
  CHECK(read("007").has_leading_zero && read("01.2").has_leading_zero);
  CHECK(!read("0").has_leading_zero && !read("0.5").has_leading_zero);
}

void other_text_is_refused() {
  for (const char* text : {"",
                           " ",
                           "nan",
                           "-",
                           ".",
                           "$",
                           "%",
                           "-%",
                           "%5",
                           "A12",
                           "12kg",
                           "1-2",
                           "1.2.3",
                           "555 1234",
                           "+1 555 123 4567",
                           "0 123",
                           "1234 567",
                           "12 34 567",
                           "1 234'567",
                           "1,234,56",
                           "123,45,678",
                           "1,23,456,789",
                           "1.23.456",
                           "--5",
                           "-5-",
                           "(-5)",
                           "(5",
                           "5)",
                           "()",
                           "5+",
                           "$5€",
                           "$5%",
                           "$$5",
                           "$inf",
                           "--inf",
                           "1e",
                           "1e+",
                           "usd 5",
                           "true",
                           "5\xff",
                           "\xe2\x82"})
    CHECK(!parse_amount(text, '.') && !parse_amount(text, ','));
  for (const char* text : {"1,5", "0,123", ",123", "1,234,", "1.234,5"})
    CHECK(!parse_amount(text, '.'));
}

/// The digits and exponents lie on both sides of the limits of `parse_number`'s short path.
void values_agree_with_strtod() {
  Random random(1);
  for (int trial = 0; trial < 20000; ++trial) {
    const std::uint64_t bits = random.next();
    std::string digits =
        std::to_string(trial % 8 ? bits >> random.below(64) : (1ULL << 53) + bits % 3);
    const std::size_t point = 1 + random.below(digits.size());
    const int exponent = static_cast<int>(random.below(61)) - 30;
    digits.insert(point, ".").append("e");
    const std::string plain = digits + std::to_string(exponent);
    const double expected = std::strtod(plain.c_str(), nullptr);
    CHECK(parse_number(plain) == ParsedNumber(expected));
    for (std::size_t place = point; place > 3; place -= 3) digits.insert(place - 3, ",");
    CHECK(reads("($" + digits + std::to_string(exponent) + ")", -expected));
    CHECK(reads(digits + std::to_string(exponent + 2) + "%", expected));
  }
}

/// Sanitizers see any access past the end.
void any_plain_number_is_an_amount() {
  const std::string_view pieces[] = {"0", "1", "234", ".", ",", " ",   "-",   "+",
                                     "e", "(", ")",   "%", "€", "inf", "\xe2"};
  Random random(2);
  for (int trial = 0; trial < 50000; ++trial) {
    std::string text;
    for (std::size_t count = random.below(7); count > 0; --count)
      text += pieces[random.below(std::size(pieces))];
    const std::vector<char> exact(text.begin(), text.end());
    const Amount amount = read({exact.data(), exact.size()});
    const ParsedNumber number = parse_number(text).value_or(std::nan(""));
    const double* decimal = std::get_if<double>(&number);
    CHECK(amount.is_plain == !(decimal && std::isnan(*decimal)));
    CHECK(!amount.is_plain || amount.value == number);
  }
}

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): a variant of numbers always has a value.
int main() {
  thousands_are_separated();
  signs_and_currencies_come_in_any_order();
  percentages_and_exponents_are_exact();
  the_spelling_is_described();
  other_text_is_refused();
  values_agree_with_strtod();
  any_plain_number_is_an_amount();
}

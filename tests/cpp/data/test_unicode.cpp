// Which texts fold to the same text, and what is trimmed.
#include <string>

#include "check.h"
#include "data/unicode.h"

using namespace tabbyboost;
using namespace std::string_view_literals;

namespace {

bool folds(std::string_view text, std::string_view expected) {
  std::string once = "stale", twice;
  fold_text(text, once);
  fold_text(once, twice);
  return once == expected && twice == expected;
}

void characters_are_decoded() {
  std::string_view text = "a\u00e9\u20ac\U0010ffff";
  for (const char32_t character : U"a\u00e9\u20ac\U0010ffff"sv)
    CHECK(take_character(text) == character);
  CHECK(text.empty());
}

void malformed_bytes_are_kept() {
  for (const std::string_view text : {"\x80", "\xc2", "\xc2z", "\xc0\xa0", "\xe0\x80\xa0",
                                      "\xe2\x80", "\xed\xa0\x80", "\xf4\x90\x80\x80", "\xff"}) {
    std::string_view rest = text;
    CHECK(!take_character(rest) && rest == text.substr(1));
    CHECK(trim(text) == text && folds(text, text));
  }
  CHECK(folds(" CAF\xc9  X", "caf\xc9 x"));
}

void padding_is_trimmed() {
  for (const char* text : {"a  B", " \ta  B\r\n", "\ufeff\u00a0a  B\u200b \u3000\U000e0100"})
    CHECK(trim(text) == "a  B");
  for (const char* text : {"", " ", "\u00a0\u200e"}) CHECK(trim(text).empty() && folds(text, ""));
  for (const char* text : {"\u00e0", "\x01", "a \xa0", "a\u00a0\xa0"}) CHECK(trim(text) == text);
}

void case_is_folded() {
  CHECK(folds("@AZ[`az{ THE Quick Brown FOX", "@az[`az{ the quick brown fox"));
  CHECK(folds("Stra\u00dfe \u1e9e \ufb03 \u212a", "strasse ss ffi k"));
  CHECK(folds("\u03a3\u03c2 \u0416 \U00010400", "\u03c3\u03c3 \u0436 \U00010428"));
  CHECK(folds("\u0130\u0131", "i\u0307\u0131"));
}

void spaces_are_squeezed() {
  for (const char* text : {"a b", " a b ", "a  b", "a\tb", "a\r\n\x1f b\n", "a\u00a0b",
                           "a \u2003 b", "a \u200b b", "\ufeff a\u00ad b\ufe0f \u200f"})
    CHECK(folds(text, "a b"));
  CHECK(folds("a\0\x01z"sv, "a\0\x01z"sv));
}

void accents_are_decomposed() {
  for (const char* text : {"\u00c5", "\u212b", "A\u030a"}) CHECK(folds(text, "a\u030a"));
  CHECK(folds("\uac00\ud7a3", "\u1100\u1161\u1112\u1175\u11c2"));
  CHECK(folds("\u304c\U0002fa1d", "\u304b\u3099\U0002a600"));
  CHECK(folds("\u00b2\uff21", "\u00b2\uff41"));  // Compatibility forms stay distinct.
}

void marks_are_ordered() {
  for (const char* text : {"\u1ead", "\u00e2\u0323", "a\u0302\u0323", "a\u0302\u200d\u0323"})
    CHECK(folds(text, "a\u0323\u0302"));
  CHECK(folds("a\u0301\u0323\u0300z\u0323", "a\u0323\u0301\u0300z\u0323"));
  CHECK(folds("\u1fb3\u0301", "\u03b1\u0301\u03b9"));

  std::string mixed, below, above;  // So many that a quadratic sort would not finish.
  for (int pair = 0; pair < 200'000; ++pair) {
    mixed += "\u0301\u0323";
    below += "\u0323";
    above += "\u0301";
  }
  CHECK(folds(mixed, below + above));
}

}  // namespace

int main() {
  characters_are_decoded();
  malformed_bytes_are_kept();
  padding_is_trimmed();
  case_is_folded();
  spaces_are_squeezed();
  accents_are_decomposed();
  marks_are_ordered();
}

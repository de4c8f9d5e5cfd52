// Where text is cut into words.
#include <string>

#include "check.h"
#include "data/words.h"

using namespace tabbyboost;

namespace {

/// The words, each followed by a bar. The splitter is shared, as it is between a column's cells.
std::string words_of(std::string_view text) {
  static WordSplitter splitter;
  std::string joined;
  for (const std::string_view word : splitter.split(text)) joined.append(word).append("|");
  return joined;
}

void words_are_runs_of_letters_and_digits() {
  CHECK(words_of(" The B2B e-mail,\tsent_at 3.50") == "the|b2b|e|mail|sent|at|3|50|");
  CHECK(words_of("«Да»—ΝΑΙ m² co\u00adop") == "да|ναι|m²|coop|");
  CHECK(words_of("हिन्दी भाषा") == "हिन्दी|भाषा|");
  CHECK(words_of("\uac00\uac00 a") == "\u1100\u1161\u1100\u1161|a|");
  for (const char* text : {"", " ", "...", "'", "\u200b"}) CHECK(words_of(text).empty());
}

void apostrophes_join_letters() {
  CHECK(words_of("Don't don\u2019t rock'n'roll on") == "dont|dont|rocknroll|on|");
  CHECK(words_of("caf\u00e9's l'\u00e9t\u00e9") == "cafe\u0301s|le\u0301te\u0301|");
  CHECK(words_of("'a' 90's a'1 a''b a'東'b c'") == "a|90|s|a|1|a|b|a|東|b|c|");
}

void some_characters_stand_alone() {
  CHECK(words_of("Hi!!? $5 10% #a b@c 3€£") == "hi|!|!|?|$|5|10|%|#|a|b|@|c|3|€|£|");
  CHECK(words_of("a東京タワー。b12") == "a|東|京|タ|ワ|ー|b12|");
  CHECK(words_of("ok😀😀\u2764\ufe0fx") == "ok|😀|😀|\u2764|x|");
}

void marks_go_with_the_character_before() {
  CHECK(words_of("\u304c\u304b") == "\u304b\u3099|\u304b|");
  CHECK(words_of("ที่นี่๑๒") == "ที่|นี่|๑๒|");
  CHECK(words_of("\u0301a\u2260b \u0301") == "a|b|");
}

void malformed_bytes_separate_words() {
  CHECK(words_of("caf\xe9s x\xed\xa0\x80y z\xe2\x80") == "caf|s|x|y|z|");
}

void long_texts_are_split_alike() {
  for (const std::string_view piece : {"a ", "ab ", "!", "it's 東, "}) {
    std::string text, expected;
    for (int copy = 0; copy < 3000; ++copy) {
      text += piece;
      expected += words_of(piece);
    }
    CHECK(words_of(text) == expected);
  }
  const std::string word(5000, 'a');
  CHECK(words_of(word) == word + "|");
}

}  // namespace

int main() {
  words_are_runs_of_letters_and_digits();
  apostrophes_join_letters();
  some_characters_stand_alone();
  marks_go_with_the_character_before();
  malformed_bytes_separate_words();
  long_texts_are_split_alike();
}

// The entry point for libFuzzer to all that reads a cell of text.
#include <string>

#include "check.h"
#include "data/parse_amount.h"
#include "data/parse_time.h"
#include "data/unicode.h"
#include "data/words.h"

using namespace tabbyboost;

namespace {

bool is_utf8(std::string_view text) {
  while (!text.empty()) {
    if (!take_character(text)) return false;
  }
  return true;
}

std::string folded(std::string_view text) {
  std::string result;
  fold_text(text, result);
  return result;
}

void check_folding(std::string_view text) {
  const std::string once = folded(text);
  const std::string_view trimmed = trim(text);
  CHECK(trim(trimmed) == trimmed && folded(trimmed) == once);
  CHECK(once.find("  ") == once.npos);
  // Dropping an invisible character can join malformed bytes into a character that is not folded.
  if (is_utf8(text)) CHECK(is_utf8(once) && folded(once) == once && trim(once) == once);
}

void check_words(std::string_view text) {
  static WordSplitter splitter, second_splitter;
  const bool is_well_formed = is_utf8(text);
  for (const std::string_view word : splitter.split(text)) {
    CHECK(!word.empty() && is_utf8(word));
    if (!is_well_formed) continue;
    const auto again = second_splitter.split(word);
    CHECK(again.size() == 1 && again[0] == word);
  }
}

void check_time(const std::optional<Time>& time) {
  if (!time) return;
  CHECK(!time->is_missing());
  CHECK(time->nanoseconds >= 0 && time->nanoseconds < kNanosecondsPerSecond);
}

void check_times(std::string_view text) {
  using enum DateOrder;
  for (const DateOrder order : {kYearFirstOnly, kDayFirst, kMonthFirst})
    check_time(parse_date(text, order));
  const std::optional<Time> duration = parse_duration(text);
  check_time(duration);
  CHECK(!duration || duration->offset == kNoZone);
}

void check_amounts(std::string_view text) {
  for (const char decimal_mark : {'.', ','}) {
    const std::optional<Amount> amount = parse_amount(text, decimal_mark);
    if (!amount) continue;
    CHECK(text.find(amount->unit) != text.npos);
    if (amount->is_plain) CHECK(parse_number(text) == amount->value);
  }
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer chose the name.
extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  const std::string_view text(bytes, size);
  check_folding(text);
  check_words(text);
  check_times(text);
  check_amounts(text);
  return 0;
}

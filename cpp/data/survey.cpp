#include "data/survey.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "data/parse_amount.h"
#include "data/parse_time.h"
#include "data/read_cell.h"
#include "data/spelling.h"
#include "data/unicode.h"
#include "data/words.h"
#include "support/key_index.h"

namespace tabbyboost {
namespace {

constexpr std::size_t kSampleSize = 2000;
constexpr std::uint32_t kIsAnyNumber = kIsPlainNumber | kIsPointAmount | kIsCommaAmount;
constexpr std::uint32_t kIsAnyDate = kIsYearFirstDate | kIsDayFirstDate | kIsMonthFirstDate;

/// The traits of one value.
struct Look {
  std::uint32_t traits = 0;
  std::string_view unit = {};
  std::array<Time, 2> times = {kMissingTime, kMissingTime};  ///< Day first, and month first.

  std::int32_t offset() const { return times[times[0].is_missing() ? 1 : 0].offset; }
  void note(bool holds, std::uint32_t trait) { traits |= holds ? trait : 0; }
  void note_size(double number) {
    note(!std::isfinite(number) || std::trunc(number) == number, kIsWhole);
    note((traits & kIsWhole) != 0 && std::abs(number) >= 100 && std::abs(number) < 1000,
         kHasThreeDigits);
  }
};

Look look_at_amount(std::string_view text) {
  Look look;
  const std::optional<Amount> point = parse_amount(text, '.');
  const std::optional<Amount> comma = parse_amount(text, ',');
  const std::optional<ParsedNumber> plain = parse_number(text);
  look.note(plain.has_value(), kIsPlainNumber);
  look.note(point || plain, kIsPointAmount);
  look.note(comma.has_value(), kIsCommaAmount);
  look.note(point && point->has_thousands_mark, kHasThousandsComma);
  look.note(comma && comma->has_thousands_mark, kHasThousandsPoint);
  if (const std::optional<Amount>& amount = point ? point : comma) {
    look.unit = amount->unit;
    look.note(amount->unit_leads, kHasLeadingUnit);
    look.note(amount->has_leading_zero, kHasLeadingZero);
    look.note_size(to_double(amount->value));
    if (amount->has_decimal_mark) look.traits &= ~kHasThreeDigits;
  }
  return look;
}

Look look_at_text(std::string_view text) {
  if (const auto time = parse_date(text, DateOrder::kYearFirstOnly))
    return {kIsAnyDate, {}, {*time, *time}};
  if (spells_missing(text)) return {kIsMissingWord};
  Look look = look_at_amount(text);
  if (look.traits != 0) return look;
  look.times = {parse_date(text, DateOrder::kDayFirst).value_or(kMissingTime),
                parse_date(text, DateOrder::kMonthFirst).value_or(kMissingTime)};
  look.note(!look.times[0].is_missing(), kIsDayFirstDate);
  look.note(!look.times[1].is_missing(), kIsMonthFirstDate);
  // Opening hours, such as 09:00-17:00, would pass for a time with an offset.
  const bool is_range = text.find('-', text.find(':')) != text.npos;
  look.note(look.traits == 0 && !is_range && parse_duration(text), kIsDuration);
  return look;
}

Look look_at(Cell cell) {
  if (cell.kind == CellKind::kText) return look_at_text(cell.text());
  if (cell.kind == CellKind::kDate) return {kIsAnyDate, {}, {cell.time, cell.time}};
  if (cell.kind == CellKind::kDuration) return {kIsDuration};
  Look look{kIsAnyNumber};
  look.note_size(cell_less_origin(cell, 0));
  return look;
}

class Surveyor {
 public:
  void add(Cell cell) {
    const bool is_text = cell.kind == CellKind::kText;
    const std::uint64_t hash = is_text ? hash_text(cell.text()) : 0;
    const std::size_t known = is_text ? texts_.find(hash) : 0;
    const std::size_t place = known != 0 ? group_of_text_[known - 1] : examine(cell);
    ++survey_.groups[place].rows;
    if (!is_text || survey_.sampled == kSampleSize) return;
    if (known == 0) {
      texts_.insert(hash);
      group_of_text_.push_back(place);
    }
    if (survey_.groups[place].traits != kIsMissingWord) sample(trim(cell.text()));
  }

  /// Whether the sample is complete, and has too many words for numbers or dates.
  bool has_found_words() const {
    constexpr std::size_t kMostStrays = 3;
    const auto words = std::ranges::find(survey_.groups, 0U, &ValueGroup::traits);
    return survey_.sampled == kSampleSize && words != survey_.groups.end() &&
           words->examples.size() > kMostStrays && words->rows * 10 > visited();
  }

  Survey finish() && {
    survey_.distinct = texts_.size();
    return std::move(survey_);
  }

 private:
  std::size_t visited() const {
    std::size_t rows = 0;
    for (const ValueGroup& group : survey_.groups) rows += group.rows;
    return rows;
  }

  /// Returns the place of the value's group.
  std::size_t examine(Cell cell) {
    const Look look = look_at(cell);
    std::vector<ValueGroup>& groups = survey_.groups;
    auto group = std::ranges::find_if(groups, [&](const ValueGroup& own) {
      return own.traits == look.traits && own.offset == look.offset() && own.unit == look.unit;
    });
    if (group == groups.end())
      group = groups.insert(group, {look.traits, std::string(look.unit), look.offset()});
    for (std::size_t order = 0; order < look.times.size(); ++order) {
      if (look.times[order].is_missing()) continue;
      const auto seconds = static_cast<double>(look.times[order].seconds);
      group->earliest[order] = std::min(group->earliest[order], seconds);
      group->latest[order] = std::max(group->latest[order], seconds);
    }
    if (group->examples.size() < kMostExamples) {
      std::string example =
          cell.kind == CellKind::kText ? std::string(trim(cell.text())) : spell(cell);
      if (std::ranges::find(group->examples, example) == group->examples.end())
        group->examples.push_back(std::move(example));
    }
    return static_cast<std::size_t>(group - groups.begin());
  }

  void sample(std::string_view text) {
    const std::size_t words = splitter_.split(text).size();
    const bool is_list = words > 1 && text.find_first_of(",;|") != text.npos;
    const auto is_ascii = [](char byte) { return static_cast<std::uint8_t>(byte) < 0x80; };
    // An id or an address has parts too, but no spaces between them.
    const bool is_spaced = text.find(' ') != text.npos || !std::ranges::all_of(text, is_ascii);
    ++survey_.sampled;
    survey_.phrases += is_list || (is_spaced && words >= 3) ? 1 : 0;
  }

  Survey survey_;
  KeyIndex texts_;  ///< Those of the sample, by hash, so that a repeated one is parsed once.
  std::vector<std::size_t> group_of_text_;
  WordSplitter splitter_;
};

}  // namespace

bool has_repeated_texts(const Column& column, std::size_t rows) {
  constexpr std::size_t kRowsPerText = 3;
  KeyIndex texts;
  std::size_t present = 0;
  for (std::size_t row = 0; row < rows && kRowsPerText * texts.size() <= rows; ++row) {
    const Cell cell = cell_at(column, row);
    if (cell.kind != CellKind::kText) continue;
    texts.insert(hash_text(cell.text()));
    ++present;
  }
  return present > 0 && kRowsPerText * texts.size() <= present;
}

Survey survey_column(const Column& column, std::size_t rows) {
  Surveyor surveyor;
  // Each round takes evenly spaced rows, so the first values are a fair sample.
  const std::size_t rounds = ceil_div(rows, kSampleSize);
  for (std::size_t round = 0; round < rounds && !surveyor.has_found_words(); ++round) {
    for (std::size_t row = round; row < rows; row += rounds) {
      if (const Cell cell = cell_at(column, row); !cell.is_missing()) surveyor.add(cell);
    }
  }
  return std::move(surveyor).finish();
}

}  // namespace tabbyboost

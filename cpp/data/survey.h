// What a column's values look like: the evidence from which a fit settles how to read it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "data/column.h"

namespace tabbyboost {

/// What can be said of one value, as bits. A word has none of them.
enum Trait : std::uint16_t {
  kIsMissingWord = 1U << 0,
  // The ways in which it can be read. A typed value can be read in all those of its kind.
  kIsPlainNumber = 1U << 1,
  kIsPointAmount = 1U << 2,
  kIsCommaAmount = 1U << 3,
  kIsYearFirstDate = 1U << 4,
  kIsDayFirstDate = 1U << 5,
  kIsMonthFirstDate = 1U << 6,
  kIsDuration = 1U << 7,
  // Of numbers.
  kIsWhole = 1U << 8,
  kHasLeadingZero = 1U << 9,
  kHasThreeDigits = 1U << 10,  ///< A whole number from 100 to 999.
  kHasLeadingUnit = 1U << 11,
  kHasThousandsComma = 1U << 12,  ///< If it has a decimal point.
  kHasThousandsPoint = 1U << 13,  ///< If it has a decimal comma.
};

inline constexpr std::size_t kMostExamples = 21;

/// The values that have the same traits, unit and offset from UTC.
struct ValueGroup {
  std::uint32_t traits = 0;
  std::string unit = {};
  std::int32_t offset = kNoZone;

  std::size_t rows = 0;
  std::vector<std::string> examples = {};  ///< The first few distinct values, without padding.
  // The first and last of the dates in seconds, if they are read day first and month first.
  std::array<double, 2> earliest = {HUGE_VAL, HUGE_VAL};
  std::array<double, 2> latest = {-HUGE_VAL, -HUGE_VAL};
};

struct Survey {
  std::vector<ValueGroup> groups;  ///< Of all rows, unless a sample shows that they hold words.

  // Of a sample of the values that are not missing.
  std::size_t sampled = 0;
  std::size_t distinct = 0;
  std::size_t phrases = 0;  ///< The values of three words or more, and the lists of words.
};

Survey survey_column(const Column& column, std::size_t rows);

/// Whether the average text fills three rows or more, as names and addresses may.
bool has_repeated_texts(const Column& column, std::size_t rows);

}  // namespace tabbyboost

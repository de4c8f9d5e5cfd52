// How an input column's values are read. A fit settles that once, so that prediction never guesses,
// and a value reads the same in any batch, alone, and in the C library.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "data/zone.h"

namespace tabbyboost {

enum class Content : std::uint8_t {
  kUnknown,  ///< As in an imported model. Times then count as their nanoseconds.
  kPlain,    ///< Numbers or categories.
  kBlank,    ///< Nothing but missing values.
  kDates,
  kDurations,
  kText,
  kVectors,
};

inline const char* name_of(Content content) {
  if (content == Content::kDates) return "dates";
  if (content == Content::kDurations) return "durations or times of day";
  if (content == Content::kText) return "free text";
  return content == Content::kVectors ? "vectors" : "numbers or text";
}

/// Under each format, plain numbers and ISO 8601 dates are read too.
enum class Format : std::uint8_t { kPlain, kDecimalPoint, kDecimalComma, kDayFirst, kMonthFirst };

struct Reading {
  Content content = Content::kUnknown;
  /// Whether levels match loosely and words such as "n/a" are missing values. Imported models, and
  /// those in format 1, must read neither so.
  bool is_lenient = false;
  bool is_unused = false;      ///< Whether no tree depends on the column, which is then never read.
  bool may_be_absent = false;  ///< Whether some of the training records lacked its key.

  Format format = Format::kPlain;
  std::string unit = {};              ///< The currency or the percent sign that amounts may have.
  bool has_thousands_points = false;  ///< With a decimal comma, whether "1.234" is 1234.
  std::vector<std::string> strays = {};  ///< Other text that training took for missing values.

  Zone zone = {};
  std::uint32_t days = 0;  ///< From the first training date to the last, rounded up.

  bool is_also_number = false;          ///< Whether a category's levels are whole numbers.
  std::vector<std::string> order = {};  ///< The levels of an ordered category.
  std::uint32_t dimension = 0;          ///< Of vectors.

  bool holds_times() const { return content == Content::kDates || content == Content::kDurations; }
  /// Whether linear scores are learned from the column.
  bool is_scored() const { return content == Content::kText || content == Content::kVectors; }
  bool operator==(const Reading&) const = default;
};

}  // namespace tabbyboost

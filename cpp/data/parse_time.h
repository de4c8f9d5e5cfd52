// Dates, times of day and durations from text. docs/input.md lists the spellings.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "data/times.h"

namespace tabbyboost {

/// How a date such as 01/02/2024 is read.
enum class DateOrder : std::uint8_t { kYearFirstOnly, kDayFirst, kMonthFirst };

/// The date that the UTF-8 text spells, with any time of day and offset, or nothing if it spells
/// none. Dates that start with the year, or that name the month, are read under every `order`.
std::optional<Time> parse_date(std::string_view text, DateOrder order);

/// The same for a duration, or for a time of day. The result has no zone.
std::optional<Time> parse_duration(std::string_view text);

}  // namespace tabbyboost

// Dates, times of day and durations as values. Cython includes this too, so all of it is inline.
#pragma once

#include <chrono>
#include <cstdint>
#include <limits>

namespace tabbyboost {

__extension__ using WideInteger = __int128;

inline constexpr std::int64_t kSecondsPerDay = 86400;
inline constexpr std::int64_t kNanosecondsPerSecond = 1'000'000'000;
inline constexpr std::int64_t kMissingSeconds = std::numeric_limits<std::int64_t>::min();
inline constexpr std::int32_t kNoZone = std::numeric_limits<std::int32_t>::min();

/// A date counts from the start of 1970: in UTC if it has a zone, and otherwise on its own clock. A
/// time of day counts from midnight. Nanoseconds alone would overflow 64 bits in the year 2262.
struct Time {
  std::int64_t seconds;
  std::int32_t nanoseconds;  ///< From 0 to 999,999,999, also where `seconds` is negative.
  std::int32_t offset;       ///< The seconds by which its clock is ahead of UTC, or `kNoZone`.

  bool is_missing() const { return seconds == kMissingSeconds; }
  WideInteger in_nanoseconds() const {
    return WideInteger{seconds} * kNanosecondsPerSecond + nanoseconds;
  }
};

inline constexpr Time kMissingTime = {kMissingSeconds, 0, kNoZone};

/// The seconds from the start of 1970 to the start of this day.
inline std::int64_t seconds_of_day(int year, unsigned month, unsigned day) {
  const std::chrono::sys_days date =
      std::chrono::year(year) / std::chrono::month(month) / std::chrono::day(day);
  return date.time_since_epoch().count() * kSecondsPerDay;
}

}  // namespace tabbyboost

// One value of any kind. Cython includes this too, so all of it is inline.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string_view>

#include "data/times.h"

namespace tabbyboost {

inline constexpr double kMissingNumber = std::numeric_limits<double>::quiet_NaN();

enum class CellKind : std::uint8_t {
  kNumber,
  kInteger,
  kUnsigned,  ///< An integer that is too large for int64.
  kText,
  kDate,
  kDuration,  ///< Or a time of day.
  kVector,
};

/// A missing value is the number NaN. Text and vectors are viewed, not owned.
struct Cell {
  struct View {
    const void* data;
    std::size_t size;
  };

  CellKind kind;
  union {
    double number;
    std::int64_t integer;
    std::uint64_t large_integer;
    Time time;
    View view;
  };

  bool is_missing() const { return kind == CellKind::kNumber && std::isnan(number); }
  bool is_number() const { return kind <= CellKind::kUnsigned; }
  bool is_time() const { return kind == CellKind::kDate || kind == CellKind::kDuration; }
  std::string_view text() const { return {static_cast<const char*>(view.data), view.size}; }
  std::span<const float> vector() const {
    return {static_cast<const float*>(view.data), view.size};
  }
  /// The value of an integer, or the nanoseconds of a time.
  WideInteger whole() const {
    if (is_time()) return time.in_nanoseconds();
    return kind == CellKind::kInteger ? WideInteger{integer} : WideInteger{large_integer};
  }
};

inline Cell number_cell(double number) { return {.kind = CellKind::kNumber, .number = number}; }
inline Cell integer_cell(std::int64_t integer) {
  return {.kind = CellKind::kInteger, .integer = integer};
}
inline Cell unsigned_cell(std::uint64_t integer) {
  return {.kind = integer >> 63 == 0 ? CellKind::kInteger : CellKind::kUnsigned,
          .large_integer = integer};
}
inline Cell text_cell(const char* text, std::size_t size) {
  return {.kind = CellKind::kText, .view = {text, size}};
}
inline Cell vector_cell(const float* values, std::size_t size) {
  return {.kind = CellKind::kVector, .view = {values, size}};
}
inline Cell time_cell(CellKind kind, std::int64_t seconds, std::int32_t nanoseconds,
                      std::int32_t offset) {
  return {.kind = kind, .time = {seconds, nanoseconds, offset}};
}

/// A time with no zone, from a count of units that each have so many nanoseconds.
inline Cell counted_time_cell(CellKind kind, std::int64_t count, std::int64_t unit) {
  if (unit >= kNanosecondsPerSecond) {
    const auto seconds_in_unit = static_cast<std::uint64_t>(unit / kNanosecondsPerSecond);
    const std::uint64_t seconds = static_cast<std::uint64_t>(count) * seconds_in_unit;
    return time_cell(kind, static_cast<std::int64_t>(seconds), 0, kNoZone);
  }
  const std::int64_t per_second = kNanosecondsPerSecond / unit;
  const std::int64_t rest = count % per_second;
  return time_cell(kind, count / per_second - (rest < 0 ? 1 : 0),
                   static_cast<std::int32_t>((rest < 0 ? rest + per_second : rest) * unit),
                   kNoZone);
}

}  // namespace tabbyboost

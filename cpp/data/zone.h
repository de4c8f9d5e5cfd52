// The clock that a column's dates are on.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "data/times.h"

namespace tabbyboost {

enum class ZoneKind : std::uint8_t {
  kUnknown,     ///< Dates are taken with or without a zone.
  kNone,        ///< They have no zone.
  kRules,       ///< They are all in one zone, whose rules are stored, so no database is needed.
  kOwnOffsets,  ///< Each is on the clock that its own offset from UTC names.
};

struct Zone {
  ZoneKind kind = ZoneKind::kUnknown;
  std::vector<std::int64_t> changes = {};  ///< The ascending seconds at which the offset changes.
  /// Under rules, the offset before each change and after the last. Otherwise, any that were met.
  std::vector<std::int32_t> offsets = {};

  /// The seconds by which this clock is ahead of UTC at that time.
  std::int32_t offset_at(Time time) const {
    if (kind == ZoneKind::kOwnOffsets) return time.offset;
    if (kind != ZoneKind::kRules) return 0;
    const auto next = std::ranges::upper_bound(changes, time.seconds);
    return offsets[static_cast<std::size_t>(next - changes.begin())];
  }
  bool is_required() const { return kind == ZoneKind::kRules || kind == ZoneKind::kOwnOffsets; }
  bool operator==(const Zone&) const = default;
};

}  // namespace tabbyboost

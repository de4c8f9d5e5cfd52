// Reading the values that callers give as what their column held in training.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "data/column.h"
#include "data/reading.h"

namespace tabbyboost {

inline constexpr std::size_t kMaxTextBytes = 1'000'000;

/// Whether text is blank, or one of the usual words for a missing value, such as "n/a".
bool spells_missing(std::string_view text);

/// The value with any number or time parsed, unless it is a category. Reading the result changes
/// nothing. Throws std::invalid_argument, naming the `row`, if the column cannot hold the value.
Cell read_cell(const Reading& reading, bool is_categorical, Cell given, std::size_t row);

/// The same for a whole column, which is copied only if it must be parsed.
Column read_column(const Reading& reading, bool is_categorical, const Column& given,
                   std::size_t rows);

/// Whether a date is outside UTC, where training had no zones. It is then taken in UTC.
inline bool has_gained_zone(const Reading& reading, Cell cell) {
  return cell.kind == CellKind::kDate && reading.zone.kind == ZoneKind::kNone &&
         cell.time.offset != kNoZone && cell.time.offset != 0;
}

/// The values of a vector, or of text such as "[0.5, 1]", which are put in `storage`. There are
/// none if the cell holds no vector.
std::span<const float> vector_of(Cell cell, std::vector<float>& storage);

}  // namespace tabbyboost

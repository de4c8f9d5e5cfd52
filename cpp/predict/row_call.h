// How callers hand over one row. Cython includes this too, so it holds plain data alone.
#pragma once

#include <cstddef>
#include <cstdint>

namespace tabbyboost {

enum class CellKind : std::uint8_t { kNumber, kInteger, kText };

/// One value. A missing one is the number NaN. A numeric feature must not get text.
struct Cell {
  CellKind kind;
  double number;
  std::int64_t integer;
  const char* text;
  std::size_t size;
};

inline Cell number_cell(double number) { return {CellKind::kNumber, number, 0, nullptr, 0}; }

// What a row can turn out to hold, as bits.
inline constexpr int kRowHasUnknownCategory = 1;
inline constexpr int kRowHasMissingNumber = 2;
inline constexpr int kRowFailed = 4;

/// `Evaluator::predict_row`, for code that is not linked with the core.
using RowFunction = int (*)(const void* evaluator, const Cell* cells, bool raw, double* result);

}  // namespace tabbyboost

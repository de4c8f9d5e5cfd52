// How callers hand over one row. Cython includes this too, so it holds plain data alone.
#pragma once

#include "data/cell.h"

namespace tabbyboost {

// What a row can turn out to hold, as bits.
inline constexpr int kRowHasUnknownCategory = 1;
inline constexpr int kRowHasMissingNumber = 2;
inline constexpr int kRowGainedZone = 4;
inline constexpr int kRowFailed = 8;

/// `Evaluator::predict_row`, for code that is not linked with the core.
using RowFunction = int (*)(const void* evaluator, const Cell* cells, bool raw, double* result);

}  // namespace tabbyboost

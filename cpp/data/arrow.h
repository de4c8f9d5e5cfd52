// Columns that arrive through Arrow's C stream interface, which pyarrow, polars and pandas share.
#pragma once

#include <optional>

#include "data/column.h"

namespace tabbyboost {

/// Reads an `ArrowArrayStream` to its end, without copying its values. There is no result unless
/// they are integers, floats or text, or a dictionary of those.
std::optional<SizedColumn> read_arrow_stream(void* stream);

}  // namespace tabbyboost
